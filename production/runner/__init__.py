"""The step runner. It judges a step by the files it leaves, never by its exit status alone.

pipeline = Pipeline(folder, "film", (Step("mix", builtin="mix", outputs=("mix.wav",), gates=(Gate("sound"),)),))
report = yield from run(pipeline, Toolbox(builtins={"mix": Builtin(mix)}))
"""

from .model import Gate, Pipeline, Step
from .pipeline_file import dumps, load
from .schedule import run
from .toolbox import Builtin, Call, GateCall, GateKind, Toolbox

__all__ = ["Builtin", "Call", "Gate", "GateCall", "GateKind", "Pipeline", "Step", "Toolbox", "dumps", "load", "run"]
