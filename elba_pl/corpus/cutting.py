"""Cutting games into EDH, TfD and live instances, with goals from the twin.

1. A candidate span runs from one utterance to the next, and holds an interaction attempt.
2. The game is replayed in the twin, and the span's state changes become its goal.
3. Changes are kept for the kinds of object that the game's task names, and for the tools that it
   needs: knives, the tap, the coffee machine and what cooks. If nothing else changed, all are
   kept. This stands in for TEACh's own filter, which is unpublished.
4. Where TEACh's id lists cover a split, they decide which spans are instances. Elsewhere a span is
   an instance if step 3 keeps some of its changes.
5. An instance is left out if its goal holds at the start, or if the twin cannot replay it.

In the files of `elba data cut`, state diffs hold only the 15 properties that goals read, and one
more key, `cut_by_elba`, marks each file.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from elba_pl.corpus.replay import StartRecorder
from elba_pl.sim.twin.floor import RoomFacts
from elba_pl.storage.cache import store_value
from elba_pl.teach.actions import ACTION_INDICES
from elba_pl.teach.game import Event, Game, read_game
from elba_pl.teach.instance import ActionRecord, Changes, EdhInstance, StateDiff, TfdInstance
from elba_pl.teach.lexicon import base_type, classes_of, uncut_type
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.progress import check_progress
from elba_pl.teach.subgoals import flat_subgoals
from elba_pl.teach.tasks import Task, edh_task, state_changes, state_diff, task_of

# A condition → what it takes to meet it. TEACh's id lists keep spans that change only these.
_TOOLS = {
    "isDirty": ("Faucet",),
    "simbotIsFilledWithCoffee": ("CoffeeMachine",),
    "isCooked": ("Toaster", "Microwave", "StoveKnob"),
    "simbotIsCooked": ("Microwave", "StoveKnob"),
    "simbotIsBoiled": ("Microwave", "StoveKnob"),
}


def relevant_changes(changes: Changes, task: Task) -> Changes:
    """The changes to kinds of object that the task names, and to the tools that it needs."""
    kinds = set()
    for atom in task.atoms():
        kinds.add(source := uncut_type(atom.wanted))
        kinds.update(tool for condition in atom.conditions for tool in _TOOLS.get(condition, ()))
        if source != atom.wanted:
            kinds.add("Knives")
    return {
        object_id: values
        for object_id, values in changes.items()
        if not kinds.isdisjoint(classes_of(base_type(object_id)))
    }


# Part of every cache key and result. Raise it when spans or goals change.
CUT_VERSION = 2


class CandidateSpan(Struct):
    """A span between two utterances in which the Driver tried an interaction."""

    instance: EdhInstance
    serves_task: bool  # whether it changed an object that the game's task needs
    flaw: str | None  # why it cannot be evaluated


class CutGame(Struct):
    candidates: list[CandidateSpan]
    tfd: TfdInstance


def cut_game(path: Path, facts: RoomFacts, starts_file: Path | None = None) -> CutGame:
    """Cut a game. The same replay gives its `Starts`, which go to `starts_file` if there is one."""
    game = read_game(path)
    task = task_of(game)
    driver = StartRecorder(game, facts)
    events = [
        structs.replace(
            event,
            action_idx=ACTION_INDICES[event.action_id],
            obj_interaction_action=int(event.is_interaction),
        )
        for event in game.events
    ]
    utterances = [index for index, event in enumerate(events) if event.is_utterance]
    candidates: list[CandidateSpan] = []
    replayed = 0
    for spoken, end in pairwise([*utterances, len(events)]):
        start = spoken + 1
        if not any(event.is_interaction for event in events[start:end]):
            continue
        for event in events[replayed:start]:
            driver.follow(event)
        before = [obj.copy() for obj in driver.backend.objects]
        followed = [driver.follow(event) for event in events[start:end]]
        replayed = end
        name = f"{game.game_id}.edh{len(candidates)}"
        candidate = _candidate(
            game, task, name, events[:end], start, before, driver.backend.objects
        )
        if not all(followed):
            candidate.flaw = "the twin cannot replay it"
        candidates.append(candidate)
    if starts_file:
        store_value(starts_file, driver.finish)
    tfd = TfdInstance(instance_id=f"{game.game_id}.tfd", **_timeline(game, events, [], events))
    return CutGame(candidates, tfd)


def _candidate(
    game: Game,
    task: Task,
    name: str,
    events: list[Event],
    start: int,
    before: Sequence[SceneObject],
    after: Sequence[SceneObject],
) -> CandidateSpan:
    earlier, later = (state_diff(game.initial_state.objects, world) for world in (before, after))
    changes = state_changes(earlier, later)
    relevant = relevant_changes(changes, task)
    goal = relevant or changes
    progress = check_progress(edh_task(goal), before)
    timeline = _timeline(game, events[:start], events[:start], events[start:])
    instance = EdhInstance(
        instance_id=name,
        interactions=events,
        pred_start_idx=start,
        history_subgoals=flat_subgoals(timeline["driver_action_history"]),
        future_subgoals=flat_subgoals(timeline["driver_actions_future"]),
        init_state_diff=StateDiff(earlier),
        final_state_diff=StateDiff(later),
        state_changes=StateDiff(goal),
        expected_init_goal_conditions_total=progress.total,
        expected_init_goal_conditions_satisfied=progress.satisfied,
        **timeline,
    )
    flaw = None
    if progress.success:
        flaw = "its goal holds at the start" if goal else "nothing changes in the twin"
    elif not check_progress(edh_task(goal), after).success:
        flaw = "the human's own actions miss its goal"
    return CandidateSpan(instance, bool(relevant), flaw)


def _timeline(
    game: Game, heard: Sequence[Event], history: Sequence[Event], future: Sequence[Event]
) -> dict[str, Any]:
    """The fields that both kinds of instance have."""
    past, ahead = (
        [ActionRecord.of(e) for e in events if e.is_step] for events in (history, future)
    )
    said = [event for event in heard if event.is_utterance]
    return {
        "game_id": game.game_id,
        "dialog_history": [(e.speaker, e.utterance) for e in said],
        "dialog_history_cleaned": [(e.speaker, e.corrected_utterance or e.utterance) for e in said],
        "driver_action_history": past,
        "driver_image_history": [f"driver.frame.{r.time_start}.jpeg" for r in past],
        "driver_actions_future": ahead,
        "driver_images_future": [f"driver.frame.{r.time_start}.jpeg" for r in ahead],
    }


_SMALL_TALK = frozenset(
    """hi hii hello hey hola there good morning afternoon evening day how are you doing i am im m
    fine great well ok okay yes yeah sure thanks thank ready driver robot friend buddy again welcome
    one sec second moment minute just a wait please let me s see check start begin get started
    too and""".split()
)


def live_instance(tfd: TfdInstance, game: Game) -> TfdInstance:
    """Return a game's TfD instance, without what was said after the first instruction."""
    heard = opening_length([event for event in game.events if event.is_utterance])
    return structs.replace(
        tfd,
        instance_id=f"{game.game_id}.live",
        dialog_history=tfd.dialog_history[:heard],
        dialog_history_cleaned=tfd.dialog_history_cleaned[:heard],
    )


def opening_length(utterances: Sequence[Event]) -> int:
    """Return how many utterances lead up to and include the Commander's first instruction.

    That is its first line with the dialogue act `Instruction`. If no line has that act, it is its
    first line that is more than small talk. If there is none of those either, all are heard.
    """
    lines = [
        (count, event)
        for count, event in enumerate(utterances, 1)
        if event.speaker == "Commander" and not _is_small_talk(event.utterance or "")
    ]
    marked = [
        n for n, event in lines if event.da_metadata and "Instruction" in event.da_metadata.das
    ]
    return marked[0] if marked else lines[0][0] if lines else len(utterances)


def _is_small_talk(text: str) -> bool:
    return _SMALL_TALK.issuperset(re.findall(r"[a-z]+", text.lower()))
