"""`elba data …`"""

import json
import logging
from collections.abc import Sequence
from pathlib import Path

from elba_pl.cli.parser import command_parser
from elba_pl.settings.base import DataConfig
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
    from elba_pl.settings.workspace import open_corpus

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
    from elba_pl.settings.workspace import open_corpus

    for line in write_instances(
        open_corpus(DataConfig(arguments.data)), arguments.out, arguments.unfiltered
    ):
        log.info("%s", line)
    return 0
