"""`elba report`"""

from collections.abc import Sequence
from pathlib import Path

from elba_pl.cli.parser import command_parser, underscored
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
