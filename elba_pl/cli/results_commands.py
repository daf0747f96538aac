"""The commands that show finished results: `elba compare`, `report`, `gif` and `tensorboard`."""

import json
import logging
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import elba_pl
from elba_pl.cli.parser import CommandLine
from elba_pl.contracts.records import NET_SUCCESS
from elba_pl.corpus.corpus import Corpus
from elba_pl.report.results import INDEX_FILE, Results, read_index
from elba_pl.report.run import Run, check_comparable, lost_episodes, read_run
from elba_pl.report.sheet import markdown_table, notes_on
from elba_pl.settings.workspace import RUNS
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_json

log = logging.getLogger(__name__)


def compare(command: CommandLine) -> None:
    """Give the difference in success between two runs, with a paired 95% interval."""
    command.add("run_a", help="A run folder, or several joined by commas, to pool them.")
    command.add("run_b", help="The same for the other side. The difference is B − A.")
    command.add("--json", action="store_true", help="Print JSON instead of a table.")
    command.add("--seed", type=int, default=0, help="Seed of the bootstrap.")
    command.add(
        "--across_simulators", action="store_true", help="Allow runs from different simulators."
    )
    command.add(
        "--without_near_copies",
        type=Path | None,
        metavar="DATA",
        help="Leave out the games that have a near-copy in this dataset folder's train split.",
    )
    arguments = command.read()
    if arguments.seed < 0:
        raise ElbaError(f"--seed is {arguments.seed}. Give 0 or more.")

    sides = {"A": _runs(arguments.run_a), "B": _runs(arguments.run_b)}
    check_comparable(sides["A"], sides["B"], arguments.across_simulators)
    data = arguments.without_near_copies
    copies = _near_copies_among(sides["A"], data) if data else set()
    kept = [each for run in sides["A"] for each in run.episodes if each.game_id not in copies]
    if (games := len({each.game_id for each in kept})) < 2:
        raise ElbaError(
            f"An interval over games needs at least 2, and there are {games}. "
            "Evaluate more instances."
        )
    ids = {each.instance_id for each in kept}
    view = replace(Results.of(sides, baseline="A"), instances=ids, seed=arguments.seed)
    rate_a, rate_b = view.level("A"), view.level("B")
    gain, net = view.paired("B", "A"), view.paired("B", "A", NET_SUCCESS)
    only_b, only_a = view.won_and_lost("B")
    if gain.estimate.is_rough:
        rough = "With %d games, and %d episodes that differ, the interval is likely too narrow."
        log.warning(rough, games, only_a + only_b)
    if lost := sum(lost_episodes(run.metrics) for run in view.all_runs):
        log.warning(
            "%d episodes were lost to the simulator or a crash, and count as recorded.", lost
        )
    is_priced = any(run.price is not None for run in view.all_runs)
    if arguments.json:
        result = {
            "episodes": len(kept),
            "games": games,
            "success_a": rate_a.estimate.value,
            "success_b": rate_b.estimate.value,
            "only_a": only_a,
            "only_b": only_b,
            "success_difference": (only_b - only_a) / len(kept),
            "success_interval": gain.estimate.interval,
            "clear": gain.estimate.is_clear,
            "rough": gain.estimate.is_rough,
            "success_a_interval": rate_a.estimate.interval,
            "success_b_interval": rate_b.estimate.interval,
            "games_left_out": len(copies),
            "agent_a": view.privileges.agent("A"),
            "agent_b": view.privileges.agent("B"),
            "across_agents": gain.is_across_agents,
            "same_code": not view.privileges.other_code(),
        }
        if is_priced:
            result["net_success_difference"], result["net_success_interval"], *_ = net.estimate
        print(json.dumps(result))
        return
    rows = [
        (f"A: {arguments.run_a}", rate_a.value, rate_a.interval, str(only_a)),
        (f"B: {arguments.run_b}", rate_b.value, rate_b.interval, str(only_b)),
        ("B − A", gain.marked, gain.interval, ""),
        *[("B − A, net of the price", net.marked, net.interval, "")] * is_priced,
    ]
    table = markdown_table(("Run", "SR, %", "95% interval", "Sole successes"), rows)
    left_out = f"; {len(copies)} games with a near-copy in train left out" if data else ""
    print(f"{len(kept)} episodes of {games} games{left_out}\n\n{table}\n")
    print(*notes_on([rate_a, rate_b, gain]), view.privileges.in_sentences(), sep="\n")


def _runs(side: str) -> list[Run]:
    if not all(names := side.split(",")):
        raise ElbaError(f"{side!r} has an empty folder name. Give RUN, or RUN,RUN to pool.")
    runs = [read_run(Path(name).expanduser()) for name in names]
    if damage := [run.damage for run in runs if run.damage]:
        raise ElbaError(damage[0])
    return runs


def _near_copies_among(runs: Sequence[Run], data: Path) -> set[str]:
    corpus = Corpus(data)
    found: set[str] = set()
    for run in runs:
        if run.provenance["data_hash"] != corpus.data_hash:
            raise ElbaError(
                f"{data}: its games are not those that {run.root} was evaluated with. Give "
                "--without-near-copies that run's --data."
            )
        found |= corpus.near_copies(run.settings["split"])
    return found & {each.game_id for run in runs for each in run.episodes}


def report(command: CommandLine) -> None:
    """Write one HTML page of tables, figures and episodes, from experiments or runs."""
    command.add(
        "folder", type=Path, help="An experiment's folder, a run folder, or a folder of several."
    )
    command.add("--out", type=Path | None, help="Its folder. Default: FOLDER/report.")
    command.add(
        "--data",
        type=Path | None,
        help="The dataset folder, to replay episodes from. Default: where the runs found it.",
    )
    command.add(
        "--episodes",
        type=str,
        nargs="+",
        default=[],
        help="How many episodes are replayed, on the page and for each row (up to 4; 0 for none). "
        "Or the instance ids to replay on the page.",
    )
    command.add(
        "--row",
        help="The row that the viewer shows beside its baseline. Default: the first that asks, "
        "with a clear gain if any has one.",
    )
    command.add(
        "--baseline",
        help="For runs outside experiments: the run folder that gains are measured from, which "
        "may be an experiment's. Default: the first of the same agent that does not ask.",
    )
    arguments = command.read()
    folder, episodes = arguments.folder.expanduser(), _episodes(arguments.episodes)

    from elba_pl.report.page import write_report

    out = arguments.out or folder / "report"
    print(write_report(folder, out, arguments.data, episodes, arguments.row, arguments.baseline))


def _episodes(words: list[str]) -> list[str] | int | None:
    if len(words) != 1 or not words[0].removeprefix("-").isdecimal():
        return words or None
    if (count := int(words[0])) < 0:
        raise ElbaError(f"--episodes is {count}. Give 0 or more, or instance ids.")
    return count


def gif(command: CommandLine) -> None:
    """Replay one episode of a run in the twin, and write it as a captioned GIF."""
    command.add("run", type=Path, help="A folder that `elba eval` or `elba chat` wrote.")
    command.add("--episode", type=str, help="Its instance_id. A run of one episode needs none.")
    command.add("--out", type=Path, required=True, help="The GIF file.")
    command.add("--data", type=Path | None, help="The run's dataset folder, if it has moved since.")
    arguments = command.read()
    if arguments.out.suffix.lower() != ".gif" or arguments.out.is_dir():
        raise ElbaError(f"--out is {arguments.out}. Name a file that ends in .gif.")

    from elba_pl.report.viewer.gif import write_gif

    write_gif(arguments.run, arguments.data, arguments.episode, arguments.out)
    print(f"{arguments.out}: {arguments.out.stat().st_size // 1000} kB")


_CURVES = "tensorboard"
_SHIPPED = Path(elba_pl.__file__).parent / "weights"


def tensorboard(command: CommandLine) -> int:
    """Show the curves under a folder, and the shipped weights', under short names.

    Later flags are TensorBoard's.
    """
    command.add("folder", type=Path, nargs="?", default=RUNS, help="A bundle, or runs.")
    own = list(takewhile(lambda word: word == "--help" or not word.startswith("--"), command.words))
    folder = command.parser.parse_args(own).folder
    with TemporaryDirectory() as links:
        for name, logs in named_curves(folder).items():
            Path(links, name).symlink_to(logs.absolute())
        flags = ["--logdir", links, "--load_fast=false", *command.words[len(own) :]]
        return subprocess.run([sys.executable, "-m", "tensorboard.main", *flags]).returncode


def named_curves(folder: Path) -> dict[str, Path]:
    """Return each folder of events by a short name. TensorBoard sorts them, so they are numbered.

    The user's trainings come first, then evaluations, then the shipped weights' trainings.
    They share charts, so a name also says which games its curves are of.
    """
    named: dict[str, list[Path]] = {}
    events = (file for root in (folder.absolute(), _SHIPPED) for file in root.rglob("*tfevents*"))
    for logs in sorted({file.parent for file in events}):
        named.setdefault(_name(logs), []).append(logs)
    return {
        f"{name}{_what_differs(logs, group)}": logs
        for name, group in named.items()
        for logs in group
    }


def _name(logs: Path) -> str:
    owner = logs.parent
    if logs.name == _CURVES and (owner / "config.json").exists():
        whose = "3 shipped" if owner.is_relative_to(_SHIPPED) else "1 your"
        return f"{whose} {owner.name}{_on_games(owner / 'config.json')}"
    if owner.name == _CURVES:  # a row of an experiment, whose runs all have the same games
        with suppress(ElbaError):
            run = owner.parent / read_index(owner.with_name(INDEX_FILE)).rows[0].runs[0]
            return f"2 {logs.name}{_on_games(run / 'manifest.json')}"
        return f"2 {logs.name}"
    run = owner if logs.name == _CURVES else logs
    return f"2 run {run.name}{_on_games(run / 'manifest.json')}"


def _on_games(file: Path) -> str:
    """Return the games that a recipe or a manifest names. Another program's curves have neither."""
    with suppress(ElbaError, KeyError):
        return f" on {read_json(file, dict[str, Any], '')['data_kind']}"
    return ""


def _what_differs(logs: Path, group: Sequence[Path]) -> str:
    """Return the parts of a path that set it apart from the others of its name."""
    own = [part for part in logs.parts if not all(part in other.parts for other in group)]
    return f" ({', '.join(part.removeprefix('divided_') for part in own)})" if own else ""
