"""EDH and TfD instance files."""

from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, field

from elba_pl.storage.formats import read_json
from elba_pl.teach.actions import ACTION_INDICES, INTERACTIONS
from elba_pl.teach.game import REDOWNLOAD, Event, Speaker

Benchmark = Literal["edh", "tfd"]
Changes = dict[str, dict[str, Any]]  # object id → property → new value


class ActionRecord(Struct):
    """A successful event of the Driver's."""

    action_id: int
    action_idx: int
    action_name: str
    obj_interaction_action: int
    time_start: float
    oid: str | None = None
    x: float | None = None
    y: float | None = None

    @classmethod
    def of(cls, event: Event) -> "ActionRecord":
        return cls(
            event.action_id,
            ACTION_INDICES[event.action_id],
            event.name,
            int(event.is_interaction),
            event.time_start,
            event.oid,
            event.x,
            event.y,
        )

    @property
    def is_interaction(self) -> bool:
        return self.action_name in INTERACTIONS


class StateDiff(Struct):
    objects: Changes
    agents: dict[str, Any] = {}


class TfdInstance(Struct, kw_only=True):
    """A whole game's dialogue, to be carried out from its initial state."""

    game_id: str
    instance_id: str = ""  # absent from official TfD files
    dialog_history: list[tuple[Speaker, str]]
    dialog_history_cleaned: list[tuple[Speaker, str]] = []
    driver_action_history: list[ActionRecord] = []
    driver_image_history: list[str] = []
    driver_actions_future: list[ActionRecord]
    driver_images_future: list[str] = []


class EdhInstance(TfdInstance, kw_only=True):
    """A game cut just after an utterance; `state_changes` is what remains to be done."""

    interactions: list[Event]
    pred_start_idx: int
    history_subgoals: list[str] = []
    future_subgoals: list[str] = []
    init_state_diff: StateDiff = field(default_factory=lambda: StateDiff({}))
    final_state_diff: StateDiff = field(default_factory=lambda: StateDiff({}))
    state_changes: StateDiff
    expected_init_goal_conditions_total: int
    expected_init_goal_conditions_satisfied: int

    @property
    def history(self) -> list[Event]:
        return self.interactions[: self.pred_start_idx]


Instance = EdhInstance | TfdInstance
INSTANCE_TYPES: dict[Benchmark, type[TfdInstance]] = {"edh": EdhInstance, "tfd": TfdInstance}


def read_instance(path: Path, benchmark: Benchmark) -> Instance:
    instance = read_json(path, INSTANCE_TYPES[benchmark], REDOWNLOAD)
    instance.instance_id = path.stem
    return instance
