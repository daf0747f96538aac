"""Game files: one recorded Commander-Driver game each."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from elba_pl.storage.reading import check_limit
from elba_pl.teach import files
from elba_pl.teach.actions import ACTION_IDS, ACTION_NAMES, INTERACTIONS, MOTIONS, TEXT
from elba_pl.teach.files import REDOWNLOAD as REDOWNLOAD
from elba_pl.teach.lexicon import source_id
from elba_pl.teach.objects import SceneObject, Vector, xyz
from elba_pl.teach.pose import Pose

Speaker = Literal["Commander", "Driver"]
SPEAKERS: tuple[Speaker, Speaker] = ("Commander", "Driver")  # by `agent_id`
_DRIVER = SPEAKERS.index("Driver")
_MOTION_IDS = frozenset(ACTION_IDS[name] for name in MOTIONS)
_INTERACTION_IDS = frozenset(ACTION_IDS[name] for name in INTERACTIONS)


class DialogueActs(Struct):
    das: list[str | None] = []


class Event(Struct, omit_defaults=True, gc=False):
    """An entry of `interactions`: anything that either player did."""

    agent_id: Literal[0, 1]
    action_id: int
    time_start: float
    duration: float
    success: Annotated[int, Meta(ge=0, le=1)] | None
    pose_delta: list[float] | None = None
    pose: Annotated[list[float], Meta(min_length=6, max_length=6)] | None = None
    x: float | None = None
    y: float | None = None
    oid: str | None = None
    utterance: str | None = None
    corrected_utterance: str | None = None
    da_metadata: DialogueActs | None = None
    query: str | None = None
    action_idx: int | None = None  # this and the next are in instance files only
    obj_interaction_action: int | None = None

    def __post_init__(self) -> None:
        if self.action_id not in ACTION_NAMES:
            raise ValueError(f"unknown action_id {self.action_id}")
        if self.utterance is None and self.is_utterance:
            raise ValueError("a Text event has no utterance")
        if self.pose is None and self.is_motion:
            raise ValueError("a motion has no pose")
        if (self.x is None or self.y is None) and self.is_interaction:
            raise ValueError("an interaction has no x and y")

    @property
    def name(self) -> str:
        return ACTION_NAMES[self.action_id]

    @property
    def speaker(self) -> Speaker:
        return SPEAKERS[self.agent_id]

    @property
    def is_utterance(self) -> bool:
        return self.action_id == ACTION_IDS[TEXT]

    @property
    def is_motion(self) -> bool:
        """Whether the Driver tried to move; the Commander's motions steer only a camera."""
        return self.agent_id == _DRIVER and self.action_id in _MOTION_IDS

    @property
    def is_interaction(self) -> bool:
        return self.agent_id == _DRIVER and self.action_id in _INTERACTION_IDS

    @property
    def is_step(self) -> bool:
        """Whether instances list it among the Driver's actions."""
        return self.agent_id == _DRIVER and self.success == 1

    @property
    def pose_after(self) -> Pose:
        assert self.pose is not None
        z, minus_x, _, _, horizon, minus_yaw = self.pose
        return Pose.snapped(-minus_x, z, -minus_yaw, horizon)


class AgentState(Struct):
    position: Vector
    rotation: Vector
    cameraHorizon: float = 0.0  # the Commander's camera has none


class State(Struct):
    """A saved world. Its objects already carry their custom properties.

    The file's `custom_object_metadata` is not read: under `initial_state` it holds final values.
    """

    agents: Annotated[list[AgentState], Meta(min_length=2)]
    objects: list[SceneObject]

    @property
    def pose(self) -> Pose:
        driver = self.agents[1]
        position = driver.position
        return Pose.snapped(
            position["x"], position["z"], driver.rotation["y"], driver.cameraHorizon
        )

    @property
    def body_height(self) -> float:
        return self.agents[1].position["y"]


class _Episode(Struct):
    world: str
    initial_state: State
    final_state: State
    interactions: list[Event]


class _Task(Struct):
    task_id: int
    task_params: list[str | int]
    episodes: Annotated[list[_Episode], Meta(min_length=1)]


class _GameFile(Struct):
    tasks: Annotated[list[_Task], Meta(min_length=1, max_length=1)]


class GameSetup(Struct):
    """A game as it began: all that an episode needs of it."""

    path: Path
    task_id: int
    task_params: list[str]
    room: str
    initial_state: State

    @property
    def game_id(self) -> str:
        return game_id_of(self.path.name)


class Game(GameSetup):
    final_state: State
    events: list[Event]


def game_id_of(name: str) -> str:
    """The game that a file name or an instance id belongs to."""
    return name.partition(".")[0]


def read_game(path: Path) -> Game:
    (task,) = files.read_teach_file(path, _GameFile).tasks
    episode = task.episodes[0]  # five released games list their episode twice
    with files.blaming(path):
        check_events(episode.interactions)
        _check_states(episode.initial_state, episode.final_state)
        _check_targets(episode.interactions, episode.initial_state)
    return Game(
        path,
        task.task_id,
        [str(param) for param in task.task_params],
        episode.world,
        episode.initial_state,
        episode.final_state,
        episode.interactions,
    )


def check_events(events: Sequence[Event]) -> None:
    check_limit(len(events), files.MAX_EVENTS, "events")
    files.check_dialogue([e.utterance for e in events if e.utterance is not None])
    files.check_dialogue([e.corrected_utterance for e in events if e.corrected_utterance])
    _check_metres(value for e in events if e.pose and e.is_motion for value in e.pose[:3])


def _check_states(initial: State, final: State) -> None:
    check_limit(max(len(initial.objects), len(final.objects)), files.MAX_OBJECTS, "objects")
    # Loose objects are exempt: in real games some fall through the floor, for kilometres.
    fixed = [o for o in initial.objects if not (o["pickupable"] or o.get("moveable"))]
    boxes = [obj["axisAlignedBoundingBox"] for obj in fixed]
    vectors = [box["center"] for box in boxes] + [box["size"] for box in boxes]
    vectors += [state.agents[1].position for state in (initial, final)]
    _check_metres(value for vector in vectors for value in xyz(vector))


def _check_targets(events: Sequence[Event], initial: State) -> None:
    known = {obj["objectId"] for obj in initial.objects}
    for target in (e.oid for e in events if e.oid and e.success and e.is_interaction):
        if known.isdisjoint((target, source_id(target))):
            raise ValueError(f"the Driver uses {target!r}, which the initial state lacks")


def _check_metres(values: Iterable[float]) -> None:
    largest = max(map(abs, values), default=0)
    check_limit(largest, files.MAX_METRES, "metres, for the Driver or a fixed object")
