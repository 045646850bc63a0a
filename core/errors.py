"""The two ways in which work ends without a verdict. A refusal is not one of them: it is a report."""

import traceback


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


def as_ours(error: Exception) -> StagecheckError:
    """Any error as one with a message for the user and an exit status."""
    if isinstance(error, StagecheckError):
        return error
    if isinstance(error, OSError):
        return Failure(f"{f'{error.filename}: ' if error.filename else ''}{error.strerror or error}.")
    traceback.print_exception(error)
    return Failure(f"Stagecheck failed: {type(error).__name__}: {error}")
