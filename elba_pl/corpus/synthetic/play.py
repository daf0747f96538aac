"""A scripted Commander and the expert play one game, which is logged as TEACh logs it."""

import random
from typing import Any

import msgspec

from elba_pl.corpus.synthetic.phrases import phrase
from elba_pl.corpus.synthetic.rooms import InventedRoom
from elba_pl.corpus.synthetic.scripts import Stage, Writer
from elba_pl.oracle.experts.expert import Expert, with_hands
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Twin
from elba_pl.sim.twin.box import vector
from elba_pl.sim.twin.facts import RoomFacts
from elba_pl.sim.twin.room import BODY_HEIGHT
from elba_pl.teach.actions import ACTION_IDS, ACTION_NAMES, POSE_DELTAS, TEXT, Action
from elba_pl.teach.game import AgentState, DialogueActs, Event, Speaker, State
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
