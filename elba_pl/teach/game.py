"""Game files: one recorded Commander-Driver game each."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from elba_pl.storage.formats import read_json
from elba_pl.teach.actions import ACTION_NAMES, INTERACTIONS, MOTIONS, TEXT
from elba_pl.teach.objects import SceneObject, Vector
from elba_pl.teach.pose import Pose

Speaker = Literal["Commander", "Driver"]
SPEAKERS: tuple[Speaker, Speaker] = ("Commander", "Driver")  # by `agent_id`
REDOWNLOAD = "Restore the file from its archive."


class DialogueActs(Struct):
    das: list[str | None] = []


class Event(Struct, omit_defaults=True):
    """An entry of `interactions`: anything that either player did."""

    agent_id: Literal[0, 1]
    action_id: int
    time_start: float
    duration: float
    success: int | None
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
        if self.is_utterance and self.utterance is None:
            raise ValueError("a Text event has no utterance")
        if self.is_motion and self.pose is None:
            raise ValueError("a motion has no pose")
        if self.is_interaction and (self.x is None or self.y is None):
            raise ValueError("an interaction has no x and y")

    @property
    def name(self) -> str:
        return ACTION_NAMES[self.action_id]

    @property
    def speaker(self) -> Speaker:
        return SPEAKERS[self.agent_id]

    @property
    def is_utterance(self) -> bool:
        return self.name == TEXT

    @property
    def is_motion(self) -> bool:
        """Whether the Driver tried to move; the Commander's motions steer only a camera."""
        return self.speaker == "Driver" and self.name in MOTIONS

    @property
    def is_interaction(self) -> bool:
        return self.speaker == "Driver" and self.name in INTERACTIONS

    @property
    def is_step(self) -> bool:
        """Whether instances list it among the Driver's actions."""
        return self.speaker == "Driver" and self.success == 1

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
    task_params: list[Any]
    episodes: Annotated[list[_Episode], Meta(min_length=1)]


class _GameFile(Struct):
    tasks: Annotated[list[_Task], Meta(min_length=1, max_length=1)]


class Game(Struct):
    path: Path
    task_id: int
    task_params: list[str]
    room: str
    initial_state: State
    final_state: State
    events: list[Event]

    @property
    def game_id(self) -> str:
        return game_id_of(self.path.name)


def game_id_of(name: str) -> str:
    """The game that a file name or an instance id belongs to."""
    return name.partition(".")[0]


def read_game(path: Path) -> Game:
    (task,) = read_json(path, _GameFile, REDOWNLOAD).tasks
    episode = task.episodes[0]  # five released games list their episode twice
    return Game(
        path,
        task.task_id,
        [str(param) for param in task.task_params],
        episode.world,
        episode.initial_state,
        episode.final_state,
        episode.interactions,
    )
