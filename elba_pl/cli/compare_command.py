"""`elba compare`"""

import json
import logging
from collections.abc import Sequence
from pathlib import Path

from elba_pl.cli.parser import command_parser, underscored
from elba_pl.contracts.measures import SUCCESS
from elba_pl.contracts.records import BROKEN, EpisodeRecord
from elba_pl.report.comparison import FinishedRun, check_comparable, pooled, read_run
from elba_pl.report.intervals import (
    FEW_CHANGES,
    FEW_GAMES,
    Estimate,
    PairedDifference,
    estimate,
    paired_difference,
)
from elba_pl.report.privileges import Privileges
from elba_pl.report.table import interval_text, markdown_table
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

    runs_a, runs_b = ([*map(read_run, _folders(s))] for s in (arguments.run_a, arguments.run_b))
    check_comparable(runs_a, runs_b, arguments.across_simulators)
    a, b = pooled(runs_a), pooled(runs_b)
    copies: set[str] = set()
    if data := arguments.without_near_copies:
        copies = _near_copies_among(runs_a, data)
        a, b = ([record for record in side if record.game_id not in copies] for side in (a, b))
    result = paired_difference(a, b, arguments.seed)
    _warn_of_limits(result, [*a, *b])
    rate_a, rate_b = (estimate(side, SUCCESS, arguments.seed) for side in (a, b))
    if arguments.json:
        intervals = {"success_a_interval": rate_a.interval, "success_b_interval": rate_b.interval}
        print(json.dumps(result._asdict() | intervals | {"games_left_out": len(copies)}))
    else:
        left_out = f"; {len(copies)} games with a near-copy in train left out" if data else ""
        print(f"{result.episodes} episodes of {result.games} games{left_out}\n")
        print(_table(result, (arguments.run_a, arguments.run_b), (rate_a, rate_b)))
        sides = {"A": runs_a, "B": runs_b}
        sources = {side: [run.provenance for run in runs] for side, runs in sides.items()}
        print(f"\n{Privileges(sources).in_sentences()}")
    return 0


def _folders(side: str) -> list[Path]:
    if not all(names := side.split(",")):
        raise ElbaError(f"{side!r} has an empty folder name. Give RUN, or RUN,RUN to pool.")
    return [Path(name).expanduser() for name in names]


def _near_copies_among(runs: Sequence[FinishedRun], data: Path) -> set[str]:
    from elba_pl.corpus.corpus import Corpus
    from elba_pl.corpus.near_copies import near_copies

    corpus = Corpus(data)
    found: set[str] = set()
    for run in runs:
        if run.manifest["data_hash"] != corpus.data_hash:
            raise ElbaError(
                f"{data}: its games are not those that {run.root} was evaluated with. Give "
                "--without-near-copies that run's --data."
            )
        found |= near_copies(corpus, run.manifest["settings"]["split"])
    return found & {record.game_id for record in pooled(runs)}


def _warn_of_limits(result: PairedDifference, records: Sequence[EpisodeRecord]) -> None:
    changes = result.only_a + result.only_b
    if result.games < FEW_GAMES or changes < FEW_CHANGES:
        log.warning(
            "With %d games, and %d episodes that differ, the interval is likely too narrow.",
            result.games,
            changes,
        )
    if lost := sum(r.ended_by in BROKEN for r in records):
        log.warning(
            "%d episodes were lost to the simulator or a crash, and count as recorded.", lost
        )


def _table(result: PairedDifference, names: Sequence[str], rates: Sequence[Estimate]) -> str:
    range_a, range_b = (interval_text(rate._replace(is_rough=False), SUCCESS) for rate in rates)
    low, high = result.success_interval
    interval = f"{100 * low:+z.1f} to {100 * high:+z.1f}"
    rows = [
        (f"A: {names[0]}", f"{100 * result.success_a:.1f}", range_a, str(result.only_a)),
        (f"B: {names[1]}", f"{100 * result.success_b:.1f}", range_b, str(result.only_b)),
        ("B − A", f"{100 * result.success_difference:+z.1f}", interval, ""),
    ]
    return markdown_table(("Run", "SR, %", "95% interval", "Sole successes"), rows)
