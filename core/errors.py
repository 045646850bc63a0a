"""The two ways in which work ends without a verdict. A refusal is not one of them: it is a report."""


class StagecheckError(Exception):
    """Its message is one line for the user: what is wrong, and what to do."""

    exit_status = 3


class BadInput(StagecheckError):
    """The user gave something that cannot be used."""

    exit_status = 2


class Failure(StagecheckError):
    """Our own fault, or a worker that died."""


def error_of(exit_status: int, message: str) -> StagecheckError:
    """The error that another process has told of."""
    return (BadInput if exit_status == BadInput.exit_status else Failure)(message)
