"""Cutting games into EDH and TfD instances, with goals from the twin.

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

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from elba_pl.corpus.relevance import relevant_changes
from elba_pl.corpus.starts import StartRecorder
from elba_pl.sim.twin.facts import RoomFacts
from elba_pl.storage.cache import store_value
from elba_pl.teach.actions import ACTION_INDICES
from elba_pl.teach.edh_goal import edh_task, state_changes, state_diff
from elba_pl.teach.game import Event, Game, read_game
from elba_pl.teach.instance import ActionRecord, EdhInstance, StateDiff, TfdInstance
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.progress import check_progress
from elba_pl.teach.subgoals import flat_subgoals
from elba_pl.teach.tasks import Task, task_of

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
