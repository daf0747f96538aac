"""The entry point: finds the command, and turns users' mistakes into one line."""

import atexit
import gc
import logging
import signal
import sys
from argparse import ArgumentError
from collections.abc import Callable, Sequence

from elba_pl import __version__
from elba_pl.cli import (
    data_commands,
    model_commands,
    results_commands,
    stack_commands,
    talk_commands,
)
from elba_pl.cli.parser import CommandLine
from elba_pl.cli.torchvision_build import torchvision_complaint
from elba_pl.storage.errors import ElbaError

Run = Callable[[CommandLine], int | None]  # it returns the exit status, unless that is always 0

_COMMANDS: dict[tuple[str, ...], Run] = {
    ("data", "generate"): data_commands.generate,
    ("data", "download"): data_commands.download,
    ("data", "check"): data_commands.check,
    ("data", "cut"): data_commands.cut,
    ("data", "goals"): data_commands.goals,
    ("replay",): data_commands.replay,
    ("train",): model_commands.train,
    ("calibrate",): model_commands.calibrate,
    ("eval",): model_commands.evaluate,
    ("experiment",): model_commands.experiment,
    ("compare",): results_commands.compare,
    ("report",): results_commands.report,
    ("tensorboard",): results_commands.tensorboard,
    ("gif",): results_commands.gif,
    ("chat",): talk_commands.chat,
    ("read",): talk_commands.read,
    ("assess",): model_commands.assess,
    ("import-et",): stack_commands.import_et,
    ("fetch", "models"): stack_commands.fetch_models,
    ("fetch", "unity"): stack_commands.fetch_unity,
    ("verify",): stack_commands.verify,
    ("serve",): stack_commands.serve,
    ("bench",): stack_commands.bench,
    ("doctor",): stack_commands.doctor,
}


def main(argv: Sequence[str] | None = None) -> int:
    words = tuple(sys.argv[1:] if argv is None else argv)
    for name, run in _COMMANDS.items():
        if words[: len(name)] == name:
            return _run(run, CommandLine(" ".join(name), run.__doc__, words[len(name) :]))
    if words == ("--version",):
        print(__version__)
        return 0
    wants_help = words[-1:] in (("-h",), ("--help",)) and words[:-1] in ((), ("data",), ("fetch",))
    print(_overview(), file=sys.stdout if wants_help else sys.stderr)
    return 0 if wants_help else 2


def _run(run: Run, command: CommandLine) -> int:
    log = logging.getLogger("elba_pl")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    # Imports, games and records are millions of objects, which Python would search too often.
    gc.set_threshold(50_000, 5, 5)
    atexit.register(gc.freeze)  # nor need it search them on the way out
    try:
        return run(command) or 0
    except Exception as error:
        if (complaint := _complaint(error)) is None:
            raise
        log.error("elba: %s", complaint)
        return 2
    except (KeyboardInterrupt, SystemExit) as stop:
        # Lightning turns Ctrl-C into an exit with status 1.
        if isinstance(stop, KeyboardInterrupt) or isinstance(stop.__context__, KeyboardInterrupt):
            log.error("elba: interrupted. Run the same command to resume.")
            return 128 + signal.SIGINT
        if stop.code is None:  # how Lightning leaves on SIGTERM, which would pass for success
            log.error("elba: terminated. Run the same command to resume.")
            return 128 + signal.SIGTERM
        raise


def _complaint(error: Exception) -> str | None:
    """Return one line for an error that the user can mend, and None for any other."""
    if complaint := torchvision_complaint(error):
        return complaint
    if isinstance(error, ElbaError | ArgumentError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error}. Check the path, its permissions and the free space."
    if isinstance(error, UnicodeEncodeError):
        return f"{error}. Set PYTHONUTF8=1, or a UTF-8 locale."
    return None


def _overview() -> str:
    lines = "\n".join(
        f"  {' '.join(name):<15}{str(run.__doc__).splitlines()[0]}"
        for name, run in _COMMANDS.items()
    )
    return (
        f"usage: elba COMMAND [flags]\n\nEmbodied Learning-By-Asking on TEACh.\n\n{lines}\n\n"
        "`elba COMMAND --help` lists a command's flags."
    )
