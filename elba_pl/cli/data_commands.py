"""`elba data …` and `elba replay`"""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from elba_pl.cli.parser import CommandLine
from elba_pl.corpus.cutting import CUT_VERSION
from elba_pl.corpus.parallel import map_games
from elba_pl.corpus.synthetic.sample import generate_sample
from elba_pl.report.summaries import agreement_lines
from elba_pl.settings.base import DataConfig
from elba_pl.settings.workspace import open_corpus
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.storage.atomic import staged
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.archives import FOLDERS, download_teach
from elba_pl.teach.dataset import DIVIDED_SPLITS, DatasetFolder
from elba_pl.teach.game import read_game
from elba_pl.teach.instance import INSTANCE_TYPES, Instance, read_instance, write_cut_instance
from elba_pl.teach.progress import Progress, check_progress
from elba_pl.teach.tasks import task_of

log = logging.getLogger(__name__)

DATA_HELP = "Dataset folder, which holds games/. Default: the synthetic sample."


def generate(command: CommandLine) -> None:
    """Invent rooms and games, in TEACh's file format."""
    command.add("--out", type=Path, required=True, help="A new or empty folder.")
    command.add("--games", type=int, default=DataConfig.sample_games, help="Training games.")
    command.add("--seed", type=int, default=0, help="Seed of the rooms and the games.")
    arguments = command.read()
    generate_sample(arguments.out, arguments.games, arguments.seed)
    log.info("Wrote a synthetic dataset to %s", arguments.out)


def download(command: CommandLine) -> None:
    """Download TEACh's archives and divided lists. A stopped download resumes."""
    command.add("--out", type=Path, required=True, help="The dataset folder.")
    command.add(
        "--archives",
        nargs="+",
        choices=list(FOLDERS),
        default=["games", "instances"],
        help="weights are the released E.T., its ResNet and its detector.",
    )
    command.add("--mirror", type=str | None, help="An address to use in place of TEACh's.")
    command.add(
        "--games_copy",
        type=str | None,
        help="Address of a .tar.gz to take the games from if they are refused. Default: a pinned "
        "copy on GitHub, or none with --mirror.",
    )
    arguments = command.read()
    download_teach(arguments.out, arguments.archives, arguments.mirror, arguments.games_copy)


def check(command: CommandLine) -> int:
    """Read every file, and check each game's task on its recorded states."""
    command.add("--data", type=Path | None, help=DATA_HELP)
    command.add("--json", action="store_true", help="Print a JSON line for each game.")
    arguments = command.read()

    games = solved = bad = 0
    for result in _check_dataset(open_corpus(DataConfig(arguments.data)).folder):
        if isinstance(result, ElbaError):
            log.error("%s", result)
            bad += 1
            continue
        games, solved = games + 1, solved + result.final.success
        if arguments.json:
            print(json.dumps(result._asdict()))
    log.info("%d games read, %d end with their task done; %d bad files.", games, solved, bad)
    return int(bad > 0)


class Verdict(NamedTuple):
    """A game's task, checked on its two recorded states."""

    game_id: str
    initial: Progress
    final: Progress


def _check_dataset(folder: DatasetFolder) -> Iterator[Verdict | ElbaError]:
    """A verdict for each game, and an error for each bad game, instance file or list."""
    yield from map_games(_check_game, [(path,) for path in folder.game_files()], "Checking")
    for split in folder.folders:
        for benchmark in INSTANCE_TYPES:
            for path in folder.instance_files(split, benchmark):
                try:
                    read_instance(path, benchmark)
                except ElbaError as error:
                    yield error
    for half, whole in DIVIDED_SPLITS.items():
        if whole in folder.folders and (folder.root / "divided_split").exists():
            try:
                folder.game_files(half)
                folder.listed_edh_ids(half)
            except ElbaError as error:
                yield error


def _check_game(path: Path) -> Verdict | ElbaError:
    try:
        game = read_game(path)
        task = task_of(game)
    except ElbaError as error:
        return error
    states = (game.initial_state, game.final_state)
    return Verdict(game.game_id, *(check_progress(task, state.objects) for state in states))


def cut(command: CommandLine) -> None:
    """Cut games into EDH and TfD instance files, with goals from the twin."""
    command.add("--data", type=Path | None, help=DATA_HELP)
    command.add("--out", type=Path, required=True, help="Folder for the instance folders.")
    command.add("--unfiltered", action="store_true", help="Keep every candidate span.")
    arguments = command.read()

    corpus, out = open_corpus(DataConfig(arguments.data)), arguments.out
    for benchmark in INSTANCE_TYPES:
        if (target := out / f"{benchmark}_instances").exists():
            raise ElbaError(f"{target}: it exists already. Choose another --out, or move it away.")
    for benchmark in INSTANCE_TYPES:
        with staged(out / f"{benchmark}_instances") as draft:
            for split in corpus.folder.folders:
                instances: list[Instance]
                if arguments.unfiltered and benchmark == "edh":
                    games, left_out = corpus.cut_games(split), 0
                    instances = [each.instance for game in games for each in game.candidates]
                else:
                    found = corpus.cut_instances(split, benchmark)
                    instances, left_out = found.instances, len(found.left_out)
                (draft / split).mkdir(parents=True)
                for instance in instances:
                    path = draft / split / f"{instance.instance_id}.json"
                    write_cut_instance(path, instance, twin=TWIN_VERSION, cut=CUT_VERSION)
                counts = f"{len(instances)} written, {left_out} left out"
                log.info("%s_instances/%s: %s", benchmark, split, counts)


def replay(command: CommandLine) -> None:
    """Replay recorded games, and measure how often the twin does what Unity did."""
    command.add("--data", type=Path | None, help=DATA_HELP)
    command.add("--split", default="divided_val_seen", help="A folder or a divided split.")
    command.add("--out", type=Path | None, help="Default: runs/replay/<split>.")
    command.add(
        "--draw", type=str | None, help="Only draw this GAME:EVENT, as replay.json names it."
    )
    command.add(
        "--reachable",
        type=Path | None,
        help="A folder of AI2-THOR's walkable cells, to score the floor maps. It has a "
        "FloorPlan<n>_0.25.json for each room, with (x, z) pairs under RaablePositions, as "
        "darrrt/alfred_multiagent publishes them.",
    )
    command.add(
        "--fit", type=Path | None, help="Fit the rough twin's refusals, and write them here."
    )
    arguments = command.read()

    from elba_pl.apps.checks.replay import draw, replay_split

    corpus, split = open_corpus(DataConfig(arguments.data)), arguments.split
    out = arguments.out or Path("runs", "replay", split)
    if arguments.draw is not None:
        print(draw(corpus, split, arguments.draw, out))
        return
    report = replay_split(corpus, split, out, arguments.reachable, arguments.fit)
    print(f"The twin against {report['games']} {corpus.kind} games of {split}")
    print(*agreement_lines(report), sep="\n")
    log.info("All of them are in %s. Add --draw GAME:EVENT to see one.", out / "replay.json")


def goals(command: CommandLine) -> None:
    """Compare the instances cut from the games with TEACh's id lists and instance files."""
    command.add("--data", type=Path | None, help=DATA_HELP)
    command.add("--split", type=str | None, help="Default: every folder under games/.")
    command.add(
        "--official",
        type=Path | None,
        help="The folder that holds edh_instances/. Default: --data.",
    )
    command.add("--json", action="store_true", help="Print every detail, as JSON.")
    arguments = command.read()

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
        return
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
