"""`elba compare`"""

import json
import logging
from collections.abc import Sequence
from pathlib import Path

from elba_pl.cli.parser import command_parser, underscored
from elba_pl.contracts.records import NET_SUCCESS, SUCCESS
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.near_copies import near_copies
from elba_pl.report.comparison import check_comparable
from elba_pl.report.intervals import difference, estimate
from elba_pl.report.privileges import Privileges
from elba_pl.report.run import Run, lost_episodes, read_run
from elba_pl.report.sheet import Number, notes_on
from elba_pl.report.table import markdown_table
from elba_pl.storage.errors import ElbaError

log = logging.getLogger(__name__)


def compare(argv: Sequence[str]) -> int:
    """Give the difference in success between two runs, with a paired 95% interval."""
    parser = command_parser("compare", compare.__doc__)
    parser.add_argument("run_a", help="A run folder, or several joined by commas, to pool them.")
    parser.add_argument("run_b", help="The same for the other side. The difference is B − A.")
    parser.add_argument("--json", action="store_true", help="Print JSON instead of a table.")
    parser.add_argument("--seed", type=int, default=0, help="Seed of the bootstrap.")
    parser.add_argument(
        "--across_simulators", action="store_true", help="Allow runs from different simulators."
    )
    parser.add_argument(
        "--without_near_copies",
        type=Path | None,
        metavar="DATA",
        help="Leave out the games that have a near-copy in this dataset folder's train split.",
    )
    arguments = parser.parse_args(underscored(argv))
    if arguments.seed < 0:
        raise ElbaError(f"--seed is {arguments.seed}. Give 0 or more.")

    sides = {"A": _runs(arguments.run_a), "B": _runs(arguments.run_b)}
    check_comparable(sides["A"], sides["B"], arguments.across_simulators)
    data = arguments.without_near_copies
    copies = _near_copies_among(sides["A"], data) if data else set()
    a, b = (
        [e for run in runs for e in run.read_records(with_logs=False) if e.game_id not in copies]
        for runs in sides.values()
    )
    if (games := len({each.game_id for each in a})) < 2:
        raise ElbaError(
            f"An interval over games needs at least 2, and there are {games}. "
            "Evaluate more instances."
        )
    rate_a, rate_b = (Number(estimate(side, SUCCESS, arguments.seed), SUCCESS) for side in (a, b))
    privileges = Privileges(sides)
    is_across = privileges.are_across_agents("A", "B")
    change = difference(a, b, SUCCESS, arguments.seed)
    gain = Number(change, SUCCESS, is_difference=True, is_across_agents=is_across)
    won_a, won_b = ({each.instance_id for each in side if each.success} for side in (a, b))
    only_a, only_b = len(won_a - won_b), len(won_b - won_a)
    if gain.estimate.is_rough:
        rough = "With %d games, and %d episodes that differ, the interval is likely too narrow."
        log.warning(rough, games, only_a + only_b)
    if lost := sum(lost_episodes(run.metrics) for runs in sides.values() for run in runs):
        log.warning(
            "%d episodes were lost to the simulator or a crash, and count as recorded.", lost
        )
    is_priced = any(run.price is not None for runs in sides.values() for run in runs)
    net = Number(difference(a, b, NET_SUCCESS, arguments.seed), NET_SUCCESS, True, is_across)
    if arguments.json:
        result = {
            "episodes": len(a),
            "games": games,
            "success_a": rate_a.estimate.value,
            "success_b": rate_b.estimate.value,
            "only_a": only_a,
            "only_b": only_b,
            "success_difference": (only_b - only_a) / len(a),
            "success_interval": gain.estimate.interval,
            "clear": change.is_clear,
            "rough": change.is_rough,
            "success_a_interval": rate_a.estimate.interval,
            "success_b_interval": rate_b.estimate.interval,
            "games_left_out": len(copies),
            "agent_a": privileges.agent("A"),
            "agent_b": privileges.agent("B"),
            "across_agents": is_across,
            "same_code": not privileges.other_code(),
        }
        if is_priced:
            result["net_success_difference"], result["net_success_interval"], *_ = net.estimate
        print(json.dumps(result))
        return 0
    rows = [
        (f"A: {arguments.run_a}", rate_a.value, rate_a.interval, str(only_a)),
        (f"B: {arguments.run_b}", rate_b.value, rate_b.interval, str(only_b)),
        ("B − A", gain.marked, gain.interval, ""),
        *[("B − A, net of the price", net.marked, net.interval, "")] * is_priced,
    ]
    table = markdown_table(("Run", "SR, %", "95% interval", "Sole successes"), rows)
    left_out = f"; {len(copies)} games with a near-copy in train left out" if data else ""
    print(f"{len(a)} episodes of {games} games{left_out}\n\n{table}\n")
    print(*notes_on([rate_a, rate_b, gain]), privileges.in_sentences(), sep="\n")
    return 0


def _runs(side: str) -> list[Run]:
    if not all(names := side.split(",")):
        raise ElbaError(f"{side!r} has an empty folder name. Give RUN, or RUN,RUN to pool.")
    return [read_run(Path(name).expanduser()) for name in names]


def _near_copies_among(runs: Sequence[Run], data: Path) -> set[str]:
    corpus = Corpus(data)
    found: set[str] = set()
    for run in runs:
        if run.provenance["data_hash"] != corpus.data_hash:
            raise ElbaError(
                f"{data}: its games are not those that {run.root} was evaluated with. Give "
                "--without-near-copies that run's --data."
            )
        found |= near_copies(corpus, run.settings["split"])
    return found & {each.game_id for run in runs for each in run.episodes}
