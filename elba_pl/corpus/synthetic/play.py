"""A scripted Commander and the expert play one game, which is logged as TEACh logs it."""

import random
from typing import Any

import msgspec

from elba_pl.corpus.synthetic.rooms import InventedRoom
from elba_pl.corpus.synthetic.scripts import Stage, Writer
from elba_pl.oracle.expert import approach
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Twin
from elba_pl.sim.twin.box import vector
from elba_pl.sim.twin.room import BODY_HEIGHT, RoomFacts
from elba_pl.teach.actions import ACTION_IDS, ACTION_NAMES, POSE_DELTAS, TEXT, Action
from elba_pl.teach.game import AgentState, DialogueActs, Event, Speaker, State
from elba_pl.teach.lexicon import base_type, preposition, words
from elba_pl.teach.objects import SceneObject, index_by_id
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import build_task

_WHAT_NEXT = ("What next?", "Done. What should I do now?", "ok, and then?", "Anything else?")


def play_game(game_id: str, room: InventedRoom, chance: random.Random) -> dict[str, Any] | None:
    """A game file's content, or None if the expert could not finish the task."""
    initial = room.initial_state(chance)
    script = Writer(initial.objects, chance).script(room.is_kitchen)
    players = _Players(initial, chance)
    players.say("Driver", "What should I do today?", "RequestForInstruction")
    players.say("Commander", script.request, "Instruction")
    if not all(players.perform(stage, is_first=i == 0) for i, stage in enumerate(script.stages)):
        return None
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


def _saved(state: State, time: float) -> dict[str, Any]:
    return {"time_start": time, **msgspec.to_builtins(state), "custom_object_metadata": {}}


class _Players:
    def __init__(self, initial: State, chance: random.Random) -> None:
        self.twin = Twin(initial, RoomFacts())
        self.events: list[Event] = []
        self._driver = Driver(self.twin)
        self._chance = chance

    def say(self, speaker: Speaker, text: str, act: str) -> None:
        acts = DialogueActs([act, "", ""])
        self._log(speaker, TEXT, utterance=text, corrected_utterance=text, da_metadata=acts)

    def perform(self, stage: Stage, is_first: bool) -> bool:
        if not is_first and self._chance.random() < 0.6:
            self.say("Driver", self._chance.choice(_WHAT_NEXT), "RequestForInstruction")
        self.say("Commander", stage.instruction, "Instruction")
        wanted = stage.uses[0][1]
        if (holder := self._holder(wanted)) and self._chance.random() < 0.5:
            name, kind = words(base_type(wanted)), base_type(holder["objectId"])
            self.say("Driver", f"Where is the {name}?", "RequestForObjectLocationAndOtherDetails")
            self.say(
                "Commander",
                f"It is {preposition(kind)} the {words(kind)}.",
                "InformationOnObjectDetails",
            )
        return all(self._use(action, object_id) for action, object_id in stage.uses)

    def _holder(self, object_id: str) -> SceneObject | None:
        index = index_by_id(self.twin.objects)
        return next((index[p] for p in index[object_id]["parentReceptacles"] or ()), None)

    def _use(self, action: Action, object_id: str) -> bool:
        holder = self._holder(object_id)
        is_shut_in = holder is not None and holder["openable"] and not holder["isOpen"]
        if holder and is_shut_in and not self._use(Action.OPEN, holder["objectId"]):
            return False
        way = approach(self.twin, action, index_by_id(self.twin.objects)[object_id])
        if way is None:
            return False
        motions, point = way
        for motion in motions:
            self._driver.step(motion)
            (x, z), pose = self.twin.pose.xz, self.twin.pose
            logged_pose = [z, -x, BODY_HEIGHT, 0, pose.horizon, -pose.yaw]
            self._log("Driver", motion, pose_delta=list(POSE_DELTAS[motion]), pose=logged_pose)
        self._log("Driver", action, x=point[0], y=point[1], oid=object_id)
        return self._driver.step(action, point)

    def _log(self, speaker: Speaker, name: str, **details: Any) -> None:
        time = float(len(self.events) + 1)
        self.events.append(
            Event(1 if speaker == "Driver" else 0, ACTION_IDS[name], time, 1, 1, **details)
        )
