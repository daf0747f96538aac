"""`elba data …` and `elba replay`"""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from elba_pl.cli.parser import command_parser
from elba_pl.settings.base import DataConfig
from elba_pl.settings.workspace import open_corpus
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.archives import FOLDERS, download_teach

log = logging.getLogger(__name__)

DATA_HELP = "Dataset folder, which holds games/. Default: the synthetic sample."


def generate(argv: Sequence[str]) -> int:
    """Invent rooms and games, in TEACh's file format."""
    parser = command_parser("data generate", generate.__doc__)
    parser.add_argument("--out", type=Path, required=True, help="A new or empty folder.")
    parser.add_argument(
        "--games", type=int, default=DataConfig.sample_games, help="Training games."
    )
    parser.add_argument("--seed", type=int, default=0, help="Seed of the rooms and the games.")
    arguments = parser.parse_args(argv)

    from elba_pl.corpus.synthetic.sample import generate_sample

    generate_sample(arguments.out, arguments.games, arguments.seed)
    log.info("Wrote a synthetic dataset to %s", arguments.out)
    return 0


def download(argv: Sequence[str]) -> int:
    """Download TEACh's archives and divided lists. A stopped download resumes."""
    parser = command_parser("data download", download.__doc__)
    parser.add_argument("--out", type=Path, required=True, help="The dataset folder.")
    parser.add_argument(
        "--archives",
        nargs="+",
        choices=list(FOLDERS),
        default=["games", "instances"],
        help="weights are the released E.T., its ResNet and its detector.",
    )
    parser.add_argument("--mirror", type=str | None, help="An address to use in place of TEACh's.")
    parser.add_argument(
        "--games-copy",
        type=str | None,
        help="Address of a .tar.gz to take the games from if they are refused. Default: a pinned "
        "copy on GitHub, or none with --mirror.",
    )
    arguments = parser.parse_args(argv)
    download_teach(arguments.out, arguments.archives, arguments.mirror, arguments.games_copy)
    return 0


def check(argv: Sequence[str]) -> int:
    """Read every file, and check each game's task on its recorded states."""
    parser = command_parser("data check", check.__doc__)
    parser.add_argument("--data", type=Path | None, help=DATA_HELP)
    parser.add_argument("--json", action="store_true", help="Print a JSON line for each game.")
    arguments = parser.parse_args(argv)

    from elba_pl.apps.data_tools import check_dataset

    games = solved = bad = 0
    for result in check_dataset(open_corpus(DataConfig(arguments.data)).folder):
        if isinstance(result, ElbaError):
            log.error("%s", result)
            bad += 1
            continue
        games, solved = games + 1, solved + result.final.success
        if arguments.json:
            print(json.dumps(result._asdict()))
    log.info("%d games read, %d end with their task done; %d bad files.", games, solved, bad)
    return int(bad > 0)


def cut(argv: Sequence[str]) -> int:
    """Cut games into EDH and TfD instance files, with goals from the twin."""
    parser = command_parser("data cut", cut.__doc__)
    parser.add_argument("--data", type=Path | None, help=DATA_HELP)
    parser.add_argument("--out", type=Path, required=True, help="Folder for the instance folders.")
    parser.add_argument("--unfiltered", action="store_true", help="Keep every candidate span.")
    arguments = parser.parse_args(argv)

    from elba_pl.apps.data_tools import write_instances

    for line in write_instances(
        open_corpus(DataConfig(arguments.data)), arguments.out, arguments.unfiltered
    ):
        log.info("%s", line)
    return 0


_SHOWN = 8  # kinds of disagreement, for each measure


def replay(argv: Sequence[str]) -> int:
    """Replay recorded games, and measure how often the twin does what Unity did."""
    parser = command_parser("replay", replay.__doc__)
    parser.add_argument("--data", type=Path | None, help=DATA_HELP)
    parser.add_argument("--split", default="divided_val_seen", help="A folder or a divided split.")
    parser.add_argument("--out", type=Path | None, help="Default: runs/replay/<split>.")
    parser.add_argument(
        "--draw", type=str | None, help="Only draw this GAME:EVENT, as replay.json names it."
    )
    parser.add_argument(
        "--reachable",
        type=Path | None,
        help="A folder of AI2-THOR's walkable cells, to score the floor maps. It has a "
        "FloorPlan<n>_0.25.json for each room, with (x, z) pairs under RaablePositions, as "
        "darrrt/alfred_multiagent publishes them.",
    )
    parser.add_argument(
        "--fit", type=Path | None, help="Fit the rough twin's refusals, and write them here."
    )
    arguments = parser.parse_args(argv)

    from elba_pl.apps.checks.replay import draw, replay_split

    corpus, split = open_corpus(DataConfig(arguments.data)), arguments.split
    out = arguments.out or Path("runs", "replay", split)
    if arguments.draw is not None:
        print(draw(corpus, split, arguments.draw, out))
        return 0
    report = replay_split(corpus, split, out, arguments.reachable, arguments.fit)
    print(f"The twin against {report['games']} {corpus.kind} games of {split}")
    print(*agreement_lines(report), sep="\n")
    log.info("All of them are in %s. Add --draw GAME:EVENT to see one.", out / "replay.json")
    return 0


def agreement_lines(report: dict[str, Any]) -> list[str]:
    lines = []
    for measure, trials in report["trials"].items():
        share = "no trials" if report[measure] is None else f"{report[measure]:.4f} of {trials}"
        lines.append(f"\n{measure}: {share}")
        for kind in [k for k in report["disagreements"] if k["measure"] == measure][:_SHOWN]:
            what = f"{kind['action']} {kind['object_type']}".strip()
            lines.append(f"{kind['count']:7}  {what:<24}{kind['cause']:<30}{kind['events'][0]}")
    if rates := report.get("failure_rates"):
        lines.append(f"\n{'Attempts that fail':<40}{'Unity':>8}{'twin':>8}{'rough':>8}")
        for name, (count, *shares) in rates.items():
            lines.append(f"{count:7}  {name:<31}" + "".join(f"{each:8.1%}" for each in shares))
    if floors := report.get("floor_map"):
        scores = f"precision {floors['precision']:.3f}, recall {floors['recall']:.3f}"
        lines.append(f"\nfloor_map: {scores}, in {floors['rooms']} rooms")
    return lines


def goals(argv: Sequence[str]) -> int:
    """Compare the instances cut from the games with TEACh's id lists and instance files."""
    parser = command_parser("data goals", goals.__doc__)
    parser.add_argument("--data", type=Path | None, help=DATA_HELP)
    parser.add_argument("--split", type=str | None, help="Default: every folder under games/.")
    parser.add_argument(
        "--official",
        type=Path | None,
        help="The folder that holds edh_instances/. Default: --data.",
    )
    parser.add_argument("--json", action="store_true", help="Print every detail, as JSON.")
    arguments = parser.parse_args(argv)

    from elba_pl.apps.checks.replay import compare_goals, score_filter

    corpus = open_corpus(DataConfig(arguments.data))
    official = arguments.official or corpus.folder.root
    splits = [arguments.split] if arguments.split else corpus.folder.folders
    files = [each for split in splits for each in compare_goals(corpus, split, official)]
    lists = [score for split in splits if (score := score_filter(corpus, split))]
    if not files and (arguments.official or not lists):
        raise ElbaError(
            f"{official}: no edh_instances/<split>/ for these games. Unpack TEACh's instance "
            "archive there, or name its folder with --official."
        )
    if arguments.json:
        print(msgspec.json.encode({"filter": lists, "instances": files}).decode())
        return 0
    for score in lists:
        print(
            f"{score.split}: the filter has precision {score.precision:.3f} and recall "
            f"{score.recall:.3f} on {score.listed} listed ids, of which {len(score.left_out)} "
            "are left out"
        )
    claims = {
        "same_timeline": "have the same span, dialogue, actions and sub-goals",
        "same_goal": "have the same goal",
        "same_unfiltered_goal": "have the same goal, if the cut one is not filtered",
        "replay_meets_official": "have their stored goal met by a guided replay in the twin",
    }
    for key, claim in claims.items() if files else ():
        print(f"{sum(getattr(each, key) for each in files)} of {len(files)} instance files {claim}")
    return 0
