"""A job: a request that a worker answers."""

import importlib.util
from typing import Any, ClassVar, Generic, TypeVar, get_args

Answer = TypeVar("Answer")


class Job(Generic[Answer]):
    """A frozen dataclass derives from this, with the type of its answer and the function that gives it:

        @dataclass(frozen=True)
        class Reopen(Job[Path], function=".jobs:reopen"):
            blend: Path

    The function takes the job as `job`, and may yield progress. It is named as text, because its module imports `bpy`.
    """

    function: ClassVar[str]
    answer: ClassVar[Any]

    def __init_subclass__(cls, function: str) -> None:
        super().__init_subclass__()
        package = __name__.removesuffix("production.workers.job")  # in Blender, it has the extension's prefix
        cls.function = importlib.util.resolve_name(function, cls.__module__.rpartition(".")[0]).removeprefix(package)
        (cls.answer,) = get_args(cls.__dict__["__orig_bases__"][0])
