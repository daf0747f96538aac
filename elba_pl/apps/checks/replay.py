"""The twin against the recorded games, and cut instances against TEACh's own.

`replay.json` has `format_version`, `games`, the shares (null without trials), their `trials`, and
`disagreements` by measure, action, object type and cause. Each lists its events as `GAME:EVENT`.
`failure_rates` has, for each kind of attempt, their number and the shares that fail in Unity, in
the twin and in the rough twin.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, get_args

import numpy as np
from msgspec import Struct, field, yaml
from PIL import Image, ImageDraw, ImageFont

from elba_pl.corpus.atlas import facts_of, survey_rooms
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.fidelity import Measure, Tally, failure_rates, fit_refusals, replay_game
from elba_pl.corpus.parallel import map_games
from elba_pl.corpus.replay import open_twin
from elba_pl.report.viewer.film import Album, FilmedDriver
from elba_pl.report.viewer.gif import MapPainter
from elba_pl.report.viewer.room_map import footprint, room_map
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import TWIN_VERSION, Twin
from elba_pl.sim.twin.body import Body
from elba_pl.sim.twin.box import Box
from elba_pl.sim.twin.floor import RoomFacts
from elba_pl.sim.twin.rough import fitted_refusals
from elba_pl.storage.atomic import staged, write_bytes
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_json, write_versioned
from elba_pl.teach.game import Event, Game, game_id_of, read_game
from elba_pl.teach.instance import Changes, EdhInstance, read_instance
from elba_pl.teach.objects import SceneObject, index_by_id
from elba_pl.teach.pose import GRID, Pose
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import edh_task, state_changes

log = logging.getLogger(__name__)


class _Reachable(Struct):
    positions: list[tuple[float, float]] = field(name="RaablePositions")  # sic


def replay_split(
    corpus: Corpus, split: str, out: Path, reachable: Path | None = None, fit: Path | None = None
) -> dict[str, Any]:
    """Write and return `replay.json`. Refusals that are fitted to these games go to `fit`."""
    files = corpus.folder.game_files(split)
    floors = {"floor_map": _score_floors(corpus, split, reachable)} if reachable else {}
    out.mkdir(parents=True, exist_ok=True)
    tallies = list(map_games(replay_game, _unaware(corpus, files), f"Replaying {split}"))
    attempts = [each.attempts for each in tallies]
    refusals = fit_refusals(attempts) if fit else fitted_refusals()
    if fit:
        write_bytes(fit, yaml.encode(refusals))
    provenance = {
        "sim": "twin",
        "twin_version": TWIN_VERSION,
        "split": split,
        "data_kind": corpus.kind,
        "data_hash": corpus.data_hash,
    }
    report = {"provenance": provenance, **floors, **summarise(tallies)}
    report["failure_rates"] = failure_rates(attempts, refusals)
    write_versioned(out / "replay.json", "replay", report)
    return report


def summarise(tallies: Iterable[Tally]) -> dict[str, Any]:
    """The shares, their counts, and the disagreements. A share of no trials is None."""
    games = list(tallies)
    trials: Counter[Measure] = sum((game.trials for game in games), Counter())
    wrong = [trial for game in games for trial in game.disagreements]
    misses = Counter(trial.measure for trial in wrong)
    kinds: dict[tuple[str, str, str, str | None], list[str]] = defaultdict(list)
    for t in wrong:
        kinds[t.measure, t.action, t.object_type, t.cause].append(f"{t.game_id}:{t.event}")
    keys = ("measure", "action", "object_type", "cause")
    return {
        "games": len(games),
        **{m: 1 - misses[m] / trials[m] if trials[m] else None for m in get_args(Measure)},
        "trials": {measure: trials[measure] for measure in get_args(Measure)},
        "disagreements": [
            {**dict(zip(keys, kind, strict=True)), "count": len(events), "events": events}
            for kind, events in sorted(kinds.items(), key=lambda item: -len(item[1]))
        ],
    }


def draw(corpus: Corpus, split: str, name: str, out: Path) -> Path:
    """Draw the event that `replay.json` calls `name`, and return the picture's path."""
    game_id, _, number = name.partition(":")
    files = [p for p in corpus.folder.game_files(split) if game_id_of(p.name) == game_id]
    if not files or not number.isdecimal():
        raise ElbaError(
            f"--draw {name}: give GAME:EVENT for a game of {split}, as replay.json does."
        )
    game, index = read_game(files[0]), int(number)
    if index > len(game.events):
        raise ElbaError(
            f"--draw {name}: {game.path} has {len(game.events)} events. Give one of them."
        )
    ((_, facts),) = _unaware(corpus, files)
    found = [t for t in replay_game(game.path, facts).disagreements if t.event == index]
    verdict = "; ".join(f"{t.action} {t.object_type}: {t.cause}" for t in found)
    picture = draw_event(game, facts, index, f"{name} in {game.room}. {verdict or 'They agree'}.")
    with staged(target := out / f"{game_id}-{index}.png") as draft:
        picture.save(draft, "PNG")
    return target


def _unaware(corpus: Corpus, files: Sequence[Path]) -> list[tuple[Path, RoomFacts]]:
    """Each game with what the dataset's other games show of its room."""
    room_of, names = corpus.atlas.room_of_game, [game_id_of(path.name) for path in files]
    wanted = {room_of[name] for name in names}
    rooms = survey_rooms(
        [path for path in corpus.folder.game_files() if room_of[game_id_of(path.name)] in wanted]
    )
    return [(p, facts_of(rooms[room_of[n]], without=n)) for p, n in zip(files, names, strict=True)]


def _score_floors(corpus: Corpus, split: str, reachable: Path) -> dict[str, float]:
    """Over the cells of all the split's rooms, each as its first game starts."""
    names = [game_id_of(path.name) for path in reversed(corpus.folder.game_files(split))]
    first_games = {corpus.atlas.room_of_game[name]: name for name in names}
    both = mapped = true = 0
    for room, game_id in first_games.items():
        path = reachable / f"{room.removesuffix('_physics')}_0.25.json"
        listed = read_json(path, _Reachable, "`elba replay --help` describes --reachable.")
        cells = {Pose.snapped(x, z, 0, 0).cell for x, z in listed.positions}
        walkable = corpus.open(split, game_id)[1].backend.walkable
        both, mapped, true = both + len(cells & walkable), mapped + len(walkable), true + len(cells)
    return {"rooms": len(first_games), "precision": both / mapped, "recall": both / max(true, 1)}


# Fields that follow from the game alone.
_TIMELINE = (
    "pred_start_idx", "dialog_history", "driver_action_history", "driver_actions_future",
    "history_subgoals", "future_subgoals",
)  # fmt: skip


class FilterScore(Struct):
    """Our filter against the ids that TEACh lists for a split."""

    split: str
    listed: int
    kept: int
    precision: float
    recall: float
    left_out: dict[str, str]  # listed id → why it cannot be evaluated


class GoalComparison(Struct):
    """One official instance against the one that is cut at the same place."""

    instance_id: str
    same_timeline: bool
    same_goal: bool
    same_unfiltered_goal: bool  # files from before December 2022 hold every change
    replay_meets_official: bool
    only_official: list[str]
    only_cut: list[str]


def score_filter(corpus: Corpus, split: str) -> FilterScore | None:
    """None if no list covers the split."""
    if not (listed := corpus.folder.listed_edh_ids(split)):
        return None
    kept = {n for n, c in corpus.candidate_spans(split).items() if c.serves_task and not c.flaw}
    both, left_out = len(kept & listed), corpus.cut_instances(split, "edh").left_out
    precision = both / len(kept) if kept else 0.0
    return FilterScore(split, len(listed), len(kept), precision, both / len(listed), left_out)


def compare_goals(corpus: Corpus, split: str, official: Path) -> list[GoalComparison]:
    """`official` is the folder that holds `edh_instances/`."""
    if not (files := corpus.folder.instance_files(split, "edh", official)):
        return []
    candidates = corpus.candidate_spans(split)
    comparisons = []
    for path in files:
        if path.stem not in candidates:
            raise ElbaError(
                f"{path}: its game has no such span. Use instances and games of one release."
            )
        theirs = read_instance(path, "edh")
        assert isinstance(theirs, EdhInstance)
        comparisons.append(_compare(corpus, split, theirs, candidates[path.stem].instance))
    return comparisons


def _compare(corpus: Corpus, split: str, theirs: EdhInstance, ours: EdhInstance) -> GoalComparison:
    _, driver = corpus.open(split, theirs.game_id)
    for event in theirs.interactions:
        driver.follow(event)
    stored = theirs.state_changes.objects
    official, cut = _conditions(stored), _conditions(ours.state_changes.objects)
    every_change = state_changes(ours.init_state_diff.objects, ours.final_state_diff.objects)
    return GoalComparison(
        theirs.instance_id,
        all(getattr(theirs, field) == getattr(ours, field) for field in _TIMELINE),
        official == cut,
        official == _conditions(every_change),
        check_progress(edh_task(stored), driver.backend.objects).success,
        sorted((official - cut).elements()),
        sorted((cut - official).elements()),
    )


def _conditions(changes: Changes) -> Counter[str]:
    """A goal as the check sees it: `Mug isDirty=False`, once for each object that is needed."""

    def spelled(value: Any) -> Any:
        return bool(value) if isinstance(value, int) else value

    conditions: Counter[str] = Counter()
    for component in edh_task(changes).components.values():
        wanted = (f"{k}={spelled(v)}" for k, v in component.conditions.items() if k != "objectType")
        conditions[" ".join([component.wanted, *wanted])] += int(component.determiner)
    return conditions


_SIZE, _CAPTION = 600, 52  # pixels
_RECORDED, _TRIED = (0, 220, 0), (255, 0, 200)
_KEY = "Green: the object that Unity acted on, where the twin has it. Pink: the click or the step."


def draw_event(game: Game, facts: RoomFacts, index: int, caption: str) -> Image.Image:
    """The twin just before an event; at the end, if `index` is past the last."""
    twin = open_twin(game, facts)
    for past in game.events[:index]:
        Driver(twin).follow(past)
    event = game.events[index] if index < len(game.events) else None
    target = index_by_id(twin.objects).get(event.oid or "") if event else None
    picture = Image.new("RGB", (2 * _SIZE, _SIZE + _CAPTION), "white")
    picture.paste(_view(twin, event, target), (0, _CAPTION))
    picture.paste(_plan(twin, event, target), (_SIZE, _CAPTION))
    font = ImageFont.load_default(16)
    ImageDraw.Draw(picture).multiline_text((8, 6), f"{caption}\n{_KEY}", "black", font)
    return picture


def _view(twin: Twin, event: Event | None, target: SceneObject | None) -> Image.Image:
    view = Image.fromarray(twin.render(_SIZE).frame)
    pen = ImageDraw.Draw(view)
    if target:
        corners = twin.camera.project(Body.of(target).corners) * _SIZE
        for a, b in combinations(range(8), 2):
            if (a ^ b).bit_count() == 1 and np.isfinite(corners[[a, b]]).all():  # one edge
                pen.line([*corners[a].tolist(), *corners[b].tolist()], _RECORDED)
    if event and event.x is not None and event.y is not None:
        pen.circle((event.x * _SIZE, event.y * _SIZE), 6, outline=_TRIED, width=2)
    return view


def _plan(twin: Twin, event: Event | None, target: SceneObject | None) -> Image.Image:
    painter = MapPainter(room_map(twin), [], (_SIZE, _SIZE))
    if target:
        painter.outline(footprint(Box.of(target)), _RECORDED)
    if event and event.is_motion:
        x, z = twin.pose.after(event.name).xz
        painter.outline(footprint(Box.around((x, 0, z), (GRID, 0, GRID))), _TRIED)
    return painter.paint(FilmedDriver(twin, None, Album(_SIZE)).moments, [], are_many=False)
