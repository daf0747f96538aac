"""`elba tensorboard`"""

import subprocess
import sys
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

import elba_pl
from elba_pl.cli.parser import command_parser
from elba_pl.settings.workspace import RUNS

_CURVES = "tensorboard"
_SHIPPED = Path(elba_pl.__file__).parent / "weights"


def tensorboard(argv: Sequence[str]) -> int:
    """Show the curves under a folder, and the shipped weights', under short names."""
    parser = command_parser("tensorboard", f"{tensorboard.__doc__} Later flags are TensorBoard's.")
    parser.add_argument("folder", type=Path, nargs="?", default=RUNS, help="A bundle, or runs.")
    own = list(takewhile(lambda word: word == "--help" or not word.startswith("--"), argv))
    folder = parser.parse_args(own).folder
    with TemporaryDirectory() as links:
        for name, logs in named_curves(folder).items():
            Path(links, name).symlink_to(logs.absolute())
        flags = ["--logdir", links, "--load_fast=false", *argv[len(own) :]]
        return subprocess.run([sys.executable, "-m", "tensorboard.main", *flags]).returncode


def named_curves(folder: Path) -> dict[str, Path]:
    """Return each folder of events by a short name. TensorBoard sorts them, so they are numbered.

    The user's trainings come first, then evaluations, then the shipped weights' trainings.
    """
    named: dict[str, list[Path]] = {}
    for logs in sorted({file.parent for file in folder.absolute().rglob("*tfevents*")}):
        named.setdefault(_name(logs), []).append(logs)
    for logs in sorted(_SHIPPED.rglob(_CURVES)):
        named.setdefault(f"3 shipped {logs.parent.name}", []).append(logs)
    return {
        f"{name}{_what_differs(logs, group)}": logs
        for name, group in named.items()
        for logs in group
    }


def _name(logs: Path) -> str:
    owner = logs.parent
    if logs.name == _CURVES and (owner / "config.json").exists():
        return f"1 your {owner.name}"
    if owner.name == _CURVES:  # a row of an experiment
        return f"2 {logs.name}"
    return f"2 run {(owner if logs.name == _CURVES else logs).name}"


def _what_differs(logs: Path, group: Sequence[Path]) -> str:
    """Return the parts of a path that set it apart from the others of its name."""
    own = [part for part in logs.parts if not all(part in other.parts for other in group)]
    return f" ({', '.join(part.removeprefix('divided_') for part in own)})" if own else ""
