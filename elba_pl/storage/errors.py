"""The error that users can mend, and telling an exception in their code from one of ELBA's own."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache


class ElbaError(ValueError):
    """Bad input. The message names the file or flag, the cause and the remedy."""


class PartError(Exception):
    """A user's part raised an exception, of any class. That exception is its `__cause__`."""


class Terminated(SystemExit):
    """SIGTERM arrived, in whatever code was running."""


def ends_the_job(error: BaseException) -> bool:
    """Whether a signal handler raised this: ours, or submitit's."""
    submitit = sys.modules.get("submitit.core.utils")  # optional, and loaded in any job of its
    is_submitits = submitit is not None and isinstance(error, submitit.UncompletedJobError)
    return is_submitits or isinstance(error, Terminated)


def pass_on_signal(error: BaseException) -> None:
    """Raise what a signal raised, also if it fell in a call of numba's and became a SystemError."""
    while isinstance(error, SystemError) and error.__cause__:
        error = error.__cause__
    if ends_the_job(error) or isinstance(error, KeyboardInterrupt):
        raise error


def described(error: BaseException) -> str:
    """Return an exception's class and message."""
    return str(error) if isinstance(error, PartError) else f"{type(error).__name__}: {error}"


@cache
def warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)


def writable(text: str) -> str:
    """Escape what UTF-8 cannot hold, such as the stray bytes of a file's name."""
    return text.encode(errors="backslashreplace").decode()


@contextmanager
def users_code(*ours: type[Exception]) -> Iterator[None]:
    """Turn what the block raises into a `PartError`, and a call of `sys.exit` too.

    Args:
        *ours: Raised by ELBA's code that the user's code calls. They pass unchanged.
    """
    try:
        yield
    except (Exception, SystemExit) as error:
        pass_on_signal(error)
        if isinstance(error, ours):
            raise
        raise PartError(writable(described(error))) from error
