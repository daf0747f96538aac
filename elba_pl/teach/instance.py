"""EDH and TfD instance files."""

from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from elba_pl.storage.formats import FORMAT_VERSIONS, check_version
from elba_pl.storage.reading import check_limit
from elba_pl.teach import files
from elba_pl.teach.actions import ACTION_INDICES, ACTION_NAMES, INTERACTIONS
from elba_pl.teach.game import Event, Speaker, check_events, game_id_of
from elba_pl.teach.objects import GOAL_PROPERTIES

Benchmark = Literal["edh", "tfd", "live"]  # live is our own, and has no files
Changes = dict[str, dict[str, Any]]  # object id → property → new value


class ActionRecord(Struct, gc=False):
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

    @property
    def history(self) -> list[Event]:
        return []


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


class _Stamped(Struct):
    cut_by_elba: dict[str, int] | None = None


def read_instance(path: Path, benchmark: Benchmark) -> Instance:
    instance = files.read_teach_file(path, INSTANCE_TYPES[benchmark])
    instance.instance_id = path.stem
    with files.blaming(path):
        _check_timeline(instance)
        if isinstance(instance, EdhInstance):
            _check_edh(instance)
    return instance


def write_cut_instance(path: Path, instance: Instance, **versions: int) -> None:
    """TEACh's format, and one more key, so that the file never passes for one of TEACh's."""
    stamp = _Stamped({"format_version": FORMAT_VERSIONS["instance"], **versions})
    fields = msgspec.structs.asdict(stamp) | msgspec.structs.asdict(instance)
    path.write_bytes(msgspec.json.encode(fields))


def is_cut_file(path: Path) -> bool:
    if (stamp := files.read_teach_file(path, _Stamped).cut_by_elba) is not None:
        check_version(path, "instance", stamp.get("format_version"))
    return stamp is not None


def _check_timeline(instance: Instance) -> None:
    if instance.game_id != game_id_of(instance.instance_id):
        raise ValueError(f"its game_id is {instance.game_id!r}, unlike the file's name")
    for dialogue in (instance.dialog_history, instance.dialog_history_cleaned):
        files.check_dialogue([text for _, text in dialogue])
    records = instance.driver_action_history + instance.driver_actions_future
    check_limit(len(records), files.MAX_EVENTS, "events")
    for record in records:
        if record.action_name != ACTION_NAMES.get(record.action_id):
            raise ValueError(f"action_id {record.action_id} is not {record.action_name!r}")
        if record.is_interaction and (record.x is None or record.y is None):
            raise ValueError("an interaction has no x and y")


def _check_edh(instance: EdhInstance) -> None:
    check_events(instance.interactions)
    if not 0 <= instance.pred_start_idx <= len(instance.interactions):
        raise ValueError(f"pred_start_idx {instance.pred_start_idx} is outside its interactions")
    for diff in (instance.state_changes, instance.init_state_diff, instance.final_state_diff):
        check_limit(len(diff.objects), files.MAX_OBJECTS, "objects")
        for object_id, changes in diff.objects.items():
            for name in changes.keys() & GOAL_PROPERTIES:
                is_text = name in ("objectType", "simbotLastParentReceptacle")
                if not isinstance(changes[name], (str if is_text else int) | None):
                    raise ValueError(f"{name} of {object_id!r} is {changes[name]!r:.40}")
