"""The commands that show finished results: `elba report`, `gif` and `tensorboard`."""

import subprocess
import sys
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

import elba_pl
from elba_pl.cli.parser import command_parser, underscored
from elba_pl.settings.workspace import RUNS
from elba_pl.storage.errors import ElbaError


def report(argv: Sequence[str]) -> int:
    """Write one HTML page of tables, figures and episodes, from experiments or runs."""
    parser = command_parser("report", report.__doc__)
    parser.add_argument(
        "folder", type=Path, help="An experiment's folder, a run folder, or a folder of several."
    )
    parser.add_argument("--out", type=Path | None, help="Its folder. Default: FOLDER/report.")
    parser.add_argument(
        "--data",
        type=Path | None,
        help="The dataset folder, to replay episodes from. Default: where the runs found it.",
    )
    parser.add_argument(
        "--episodes",
        type=str,
        nargs="+",
        default=[],
        help="How many episodes are replayed, on the page and for each row (up to 4; 0 for none). "
        "Or the instance ids to replay on the page.",
    )
    parser.add_argument(
        "--row",
        help="The row that the viewer shows beside its baseline. Default: the first that asks, "
        "with a clear gain if any has one.",
    )
    parser.add_argument(
        "--baseline",
        help="For runs outside experiments: the run folder that gains are measured from, which "
        "may be an experiment's. Default: the first of the same agent that does not ask.",
    )
    arguments = parser.parse_args(underscored(argv))
    folder, episodes = arguments.folder.expanduser(), _episodes(arguments.episodes)

    from elba_pl.report.page import write_report

    out = arguments.out or folder / "report"
    print(write_report(folder, out, arguments.data, episodes, arguments.row, arguments.baseline))
    return 0


def _episodes(words: list[str]) -> list[str] | int | None:
    if len(words) != 1 or not words[0].removeprefix("-").isdecimal():
        return words or None
    if (count := int(words[0])) < 0:
        raise ElbaError(f"--episodes is {count}. Give 0 or more, or instance ids.")
    return count


def gif(argv: Sequence[str]) -> int:
    """Replay one episode of a run in the twin, and write it as a captioned GIF."""
    parser = command_parser("gif", gif.__doc__)
    parser.add_argument("run", type=Path, help="A folder that `elba eval` or `elba chat` wrote.")
    parser.add_argument(
        "--episode", type=str, help="Its instance_id. A run of one episode needs none."
    )
    parser.add_argument("--out", type=Path, required=True, help="The GIF file.")
    parser.add_argument(
        "--data", type=Path | None, help="The run's dataset folder, if it has moved since."
    )
    arguments = parser.parse_args(underscored(argv))
    if arguments.out.suffix.lower() != ".gif" or arguments.out.is_dir():
        raise ElbaError(f"--out is {arguments.out}. Name a file that ends in .gif.")

    from elba_pl.report.viewer.gif import write_gif

    write_gif(arguments.run, arguments.data, arguments.episode, arguments.out)
    print(f"{arguments.out}: {arguments.out.stat().st_size // 1000} kB")
    return 0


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
