"""An episode as the two files that TEACh's runner writes and its scorer reads.

- `pred_actions__<id>.json` has each `action` and `obj_relative_coord`, with Stop.
- `inference__<id>.json` is a game file: the history, the agent's actions without Stop, and
  `final_state`. There the properties that goals read are the final ones, and others, such as
  `visible`, keep their initial values. An interaction without a point is logged at (-1, -1), and
  one that failed has a null `oid`.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from elba_pl.contracts.scene import Scene
from elba_pl.sim.backend import Point
from elba_pl.sim.driver import Driver
from elba_pl.storage.atomic import write_bytes
from elba_pl.storage.formats import read_json
from elba_pl.teach.actions import ACTION_IDS, MOTIONS, POSE_DELTAS
from elba_pl.teach.files import REDOWNLOAD
from elba_pl.teach.game import Event, GameSetup
from elba_pl.teach.instance import EdhInstance, Instance
from elba_pl.teach.lexicon import source_id
from elba_pl.teach.objects import SceneObject

_NO_POINT = (-1.0, -1.0)  # the pointer found nothing to click


def logged_event(
    earlier: Sequence[Event], driver: Driver, action: str, point: Point | None, done: bool
) -> Event:
    """The action just taken, as a game file would have it. Each takes a second."""
    head = (ACTION_IDS[action], earlier[-1].time_start + 1 if earlier else 0.0, 1, int(done))
    if action in MOTIONS:
        pose = driver.backend.pose
        x, z = pose.xz
        return Event(1, *head, list(POSE_DELTAS[action]), [z, -x, 0, 0, pose.horizon, -pose.yaw])
    x, y = map(float, point or _NO_POINT)
    return Event(1, *head, x=x, y=y, oid=driver.last_target)


def write_teach_files(
    folder: Path,
    instance: Instance,
    game: GameSetup,
    events: Sequence[Event],
    actions: Sequence[tuple[str, Point | None]],
    scene: Scene,
) -> None:
    files = {
        "pred_actions": [{"action": name, "obj_relative_coord": yx} for name, yx in actions],
        "inference": _as_game(instance, game.path, events, scene),
    }
    for prefix, content in files.items():
        write_bytes(folder / f"{prefix}__{instance.instance_id}.json", msgspec.json.encode(content))


def _as_game(
    instance: Instance, path: Path, events: Sequence[Event], scene: Scene
) -> dict[str, Any]:
    """The game's own file, with the episode in place of what the humans went on to do."""
    game = read_json(path, dict[str, Any], REDOWNLOAD)
    (task,) = game["tasks"]
    played = task["episodes"][0]
    task["episodes"] = [played]
    if isinstance(instance, EdhInstance):
        task |= {"task_id": 0, "task_name": "edh_custom", "task_params": [], "task_nparams": 0}
        task |= {"task_anchor_object": None, "desc": "", "components": {}, "relations": []}
    # Objects carry their custom properties. A released game's copy of them holds final values.
    initial = played["initial_state"] | {"custom_object_metadata": {}}
    pose, (camera, driver, *_) = scene.pose, initial["agents"]
    driver = driver | {
        "position": driver["position"] | dict(zip("xz", pose.xz, strict=True)),
        "rotation": driver["rotation"] | {"y": pose.yaw},
        "cameraHorizon": pose.horizon,
    }
    final = {
        "time_start": events[-1].time_start if events else 0,
        "agents": [camera, driver],
        "objects": _in_full(scene.objects, initial["objects"]),
    }
    played |= {
        "initial_state": initial,
        "interactions": [*map(_as_entry, events)],
        "final_state": initial | final,
    }
    return game


def _as_entry(event: Event) -> dict[str, Any]:
    """Return an entry of `interactions`. TEACh's reader needs an `oid` even where it is null."""
    entry: dict[str, Any] = msgspec.to_builtins(event)
    return entry | {"oid": event.oid} if event.is_interaction else entry


def _in_full(objects: Sequence[SceneObject], initial: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Properties that ELBA does not keep, such as `mass` and `visible`, have their first values."""
    first = {
        obj["objectId"]: {key: value for key, value in obj.items() if not key.startswith("simbot")}
        for obj in initial
    }
    return [
        {**(first.get(obj["objectId"]) or first.get(source_id(obj["objectId"]), {})), **obj}
        for obj in objects
    ]
