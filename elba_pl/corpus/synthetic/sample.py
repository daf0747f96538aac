"""A whole synthetic dataset folder, with seen and unseen rooms and the divided lists."""

import random
from pathlib import Path
from typing import Any

import msgspec

from elba_pl.corpus.parallel import map_games
from elba_pl.corpus.synthetic.rooms import InventedRoom, RoomKind, invent_room
from elba_pl.corpus.synthetic.scripts import Stage, Writer, phrase
from elba_pl.oracle.experts.expert import Expert, with_hands
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import TWIN_VERSION, Twin
from elba_pl.sim.twin.box import vector
from elba_pl.sim.twin.floor import RoomFacts
from elba_pl.sim.twin.room import BODY_HEIGHT
from elba_pl.storage.atomic import staged
from elba_pl.storage.cache import cache_root, cached_path
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import write_versioned
from elba_pl.storage.hashing import hash_value, keyed_random
from elba_pl.teach.actions import ACTION_IDS, ACTION_NAMES, POSE_DELTAS, TEXT, Action
from elba_pl.teach.dataset import DIVIDED_SPLITS, SYNTHETIC_MARKER
from elba_pl.teach.game import AgentState, DialogueActs, Event, Speaker, State, game_id_of
from elba_pl.teach.objects import SceneObject, index_by_id
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import build_task

# How often each thing happens, at each instruction.
_RUNS_ON, _ASKS_NEXT, _HINTS, _ASKS_WHERE = 0.3, 0.5, 0.2, 0.3


def play_game(
    game_id: str, room: InventedRoom, task_name: str, rng: random.Random
) -> dict[str, Any] | None:
    """A game file's content, or None if the expert could not finish the task."""
    initial = room.initial_state(rng)
    script = Writer(initial.objects, rng).script(task_name)
    players = _Players(Twin(initial, RoomFacts(burner_of_knob=room.burner_of_knob)), rng)
    players.say("Driver", phrase(rng, "greet"), "RequestForInstruction")
    players.say("Commander", script.request, "Instruction")
    stages = _run_together(script.stages, rng)
    if not all(players.perform(stage, is_first=i == 0) for i, stage in enumerate(stages)):
        return None
    players.say("Commander", phrase(rng, "thanks"), "Greetings/Salutations")
    task, twin = build_task(script.task_name, script.task_params), players.twin
    if not check_progress(task, twin.objects).success:
        return None
    x, z = twin.pose.xz
    driver = AgentState(
        vector((x, BODY_HEIGHT, z)), vector((0, twin.pose.yaw, 0)), twin.pose.horizon
    )
    episode = {
        "episode_id": game_id,
        "world": room.name,
        "world_type": None,
        "commander_embodied": "False",
        "initial_state": _saved(initial, 0),
        "interactions": players.events,
        "final_state": _saved(
            State([initial.agents[0], driver], twin.objects), len(players.events)
        ),
    }
    actions = [{"action_id": key, "action_name": name} for key, name in ACTION_NAMES.items()]
    played = {"task_params": script.task_params, "desc": script.request, "episodes": [episode]}
    return {
        "version": "2.0",
        "task_type": "synthetic",
        "comments": "Invented by elba_pl. Not part of TEACh.",
        "definitions": {"actions": actions},
        "tasks": [msgspec.to_builtins(task) | played],
    }


def _run_together(stages: list[Stage], rng: random.Random) -> list[Stage]:
    """Now and then the Commander gives the next instruction in the same breath."""
    joined = stages[:1]
    for stage in stages[1:]:
        if rng.random() < _RUNS_ON:
            instruction, steps = joined.pop()
            both = f"{instruction.rstrip('.')}, then {stage.instruction.lower()}"
            stage = Stage(both, steps + stage.steps)
        joined.append(stage)
    return joined


def _saved(state: State, time: float) -> dict[str, Any]:
    return {"time_start": time, **msgspec.to_builtins(state), "custom_object_metadata": {}}


class _Players:
    def __init__(self, twin: Twin, rng: random.Random) -> None:
        self.twin = twin
        self.events: list[Event] = []
        self._driver = Driver(self.twin)
        self._rng = rng

    def say(self, speaker: Speaker, text: str, act: str) -> None:
        acts = DialogueActs([act, "", ""])
        self._log(speaker, TEXT, utterance=text, corrected_utterance=text, da_metadata=acts)

    def perform(self, stage: Stage, is_first: bool) -> bool:
        if not is_first and self._rng.random() < _ASKS_NEXT:
            self.say("Driver", phrase(self._rng, "what_next"), "RequestForInstruction")
        self.say("Commander", stage.instruction, "Instruction")
        self._locate(index_by_id(self.twin.objects).get(stage.steps[0][1]))
        held = self.twin.held
        expert = Expert(with_hands(stage.steps, held["objectId"] if held else None))
        while (move := expert.next_move(self.twin)).action != Action.STOP:
            self._driver.step(move.action, move.point)
            if move.point and expert.current:
                x, y = move.point
                self._log("Driver", move.action, x=x, y=y, oid=expert.current.target)
            else:
                (x, z), pose = self.twin.pose.xz, self.twin.pose
                logged = [z, -x, BODY_HEIGHT, 0, pose.horizon, -pose.yaw]
                delta = list(POSE_DELTAS[move.action])
                self._log("Driver", move.action, pose_delta=delta, pose=logged)
        return not expert.given_up

    def _locate(self, wanted: SceneObject | None) -> None:
        """Say where an item is, unasked or on request; about half the time nobody does."""
        if not (wanted and wanted["pickupable"] and wanted["parentReceptacles"]):
            return
        where, draw = (wanted["objectId"], wanted["parentReceptacles"][0]), self._rng.random()
        if draw < _HINTS:
            self.say("Commander", phrase(self._rng, "hint", *where), "InformationOnObjectDetails")
        elif draw < _HINTS + _ASKS_WHERE:
            question = phrase(self._rng, "where", *where)
            self.say("Driver", question, "RequestForObjectLocationAndOtherDetails")
            self.say("Commander", phrase(self._rng, "there", *where), "InformationOnObjectDetails")

    def _log(self, speaker: Speaker, name: str, **details: Any) -> None:
        time = float(len(self.events) + 1)
        self.events.append(
            Event(1 if speaker == "Driver" else 0, ACTION_IDS[name], time, 1, 1, **details)
        )


_SAMPLE_VERSION = 2  # raise it when the same seed gives other games
_KITCHEN: tuple[RoomKind, ...] = ("kitchen",)
# Games take these tasks in turn, and each task its kinds of room.
_TASKS: dict[str, tuple[RoomKind, ...]] = {
    "Coffee": _KITCHEN,
    "Put All X On Y": ("living room", "bedroom", "bathroom", "kitchen"),
    "Clean All X": ("bathroom", "kitchen"),
    "N Slices Of X In Y": _KITCHEN,
    "Put All X In One Y": ("bedroom", "bathroom", "living room"),
    "Water Plant": _KITCHEN,
    "Plate Of Toast": _KITCHEN,
    "Boil X": _KITCHEN,
    "N Cooked Slices Of X In Y": _KITCHEN,
    "Sandwich": _KITCHEN,
    "Salad": _KITCHEN,
    "Breakfast": _KITCHEN,
}
_SEEN_KITCHENS, _OTHER_ROOMS = 7, 2  # the second is for each other kind, and for unseen kitchens
_MOST_TRIES = 50


def sample_folder(games: int) -> Path:
    """The sample that commands use without `--data`."""
    target = cache_root() / f"sample-{hash_value(_SAMPLE_VERSION, TWIN_VERSION, games)}"
    return cached_path(target, lambda draft: _fill(draft, games, seed=0))


def generate_sample(out: Path, games: int, seed: int) -> None:
    """Write `games` training games, and a quarter as many for each validation split."""
    if games < 1:
        raise ElbaError(f"--games {games}: ask for at least one game.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ElbaError(f"{out}: it exists and is not an empty folder. Choose another --out.")
    with staged(out.resolve()) as draft:
        _fill(draft, games, seed)


def _fill(root: Path, games: int, seed: int) -> None:
    sizes = {"train": games} | dict.fromkeys(("valid_seen", "valid_unseen"), max(4, games // 4))
    jobs = []
    for split, size in sizes.items():
        (root / "games" / split).mkdir(parents=True)
        for number in range(size):
            path = root / "games" / split / f"{hash_value(seed, split, number)}.game.json"
            # A seen room is that of the training game with the same number.
            is_unseen = split == "valid_unseen"
            jobs.append((path, *_setting(number if is_unseen else number % games, is_unseen), seed))
    list(map_games(_write_game, jobs, "Inventing games"))

    lists = root / "divided_split" / "games"
    lists.mkdir(parents=True)
    for half, whole in DIVIDED_SPLITS.items():
        names = sorted(path.name for path in (root / "games" / whole).iterdir())
        (lists / f"{half}.txt").write_text("\n".join(names["_test_" in half :: 2]))
    write_versioned(root / SYNTHETIC_MARKER, "synthetic", {"games": games, "seed": seed})


def _setting(number: int, is_unseen: bool) -> tuple[str, RoomKind, str]:
    """A game's task, and the kind and name of its room."""
    turn, task = divmod(number, len(_TASKS))
    task_name, kinds = list(_TASKS.items())[task]
    visit, kind = turn // len(kinds) + task, kinds[turn % len(kinds)]
    if is_unseen:
        return (
            task_name,
            kind,
            f"Unseen {kind} {visit % (_OTHER_ROOMS if kind == 'kitchen' else 1)}",
        )
    rooms = _SEEN_KITCHENS if kind == "kitchen" else _OTHER_ROOMS
    return task_name, kind, f"Seen {kind} {visit % rooms}"


def _write_game(path: Path, task_name: str, kind: RoomKind, name: str, seed: int) -> None:
    room, game_id = invent_room(name, kind, keyed_random(seed, name)), game_id_of(path.name)
    for attempt in range(_MOST_TRIES):
        if game := play_game(game_id, room, task_name, keyed_random(seed, game_id, attempt)):
            path.write_bytes(msgspec.json.encode(game))
            return
    raise AssertionError(f"the expert cannot do {task_name} in {name}")
