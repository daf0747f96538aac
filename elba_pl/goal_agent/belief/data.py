"""The belief's examples: dialogues and their beginnings with the task, and EDH instances."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from elba_pl.contracts.goals import Condition, TaskCall
from elba_pl.contracts.timeline import Briefing, briefing_of, dialogue_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.live import opening_length
from elba_pl.goal_agent.belief.condition_head import Code, Situations, code_of, padded
from elba_pl.goal_agent.belief.cues import Cues, cues_of
from elba_pl.goal_agent.belief.situation import Situation, situation_of
from elba_pl.goal_agent.belief.slots import choices_of
from elba_pl.goal_agent.belief.task_head import CueBatch
from elba_pl.learning.config import Schedule
from elba_pl.learning.data import TRAIN_SPLIT, ExampleData, sources_of
from elba_pl.oracle.goals import conditions_of
from elba_pl.storage.draws import keyed_random
from elba_pl.teach.game import Game, read_game

_HELD_OUT_SHARE = 0.15


def is_held_out(game_id: str) -> bool:
    """Return whether a training game teaches the condition head only its temperatures.

    Beliefs over conditions are as good on such a game as on a new one.
    """
    return keyed_random("belief", "held out", game_id).random() < _HELD_OUT_SHARE


class TaskExample(NamedTuple):
    cues: Cues
    choices: list[int]


class ConditionExample(NamedTuple):
    situation: Situation
    codes: list[Code]
    is_held_out: bool


class TaskBatch(NamedTuple):
    cues: CueBatch
    choices: Tensor  # (dialogues, choices)


class ConditionBatch(NamedTuple):
    situations: Situations
    goals: Tensor  # (episodes, conditions, 3)
    is_held_out: Tensor  # (episodes,)


class BeliefBatch(NamedTuple):
    tasks: TaskBatch | None
    conditions: ConditionBatch | None


Example = TaskExample | ConditionExample


class BeliefData(ExampleData[Example]):
    def __init__(self, corpora: list[Corpus], schedule: Schedule) -> None:
        """Only the first corpus validates."""
        super().__init__(schedule)
        self.corpora = corpora

    def examples(self, split: str) -> list[Example]:
        found: list[Example] = []
        for corpus in sources_of(split, self.corpora):
            for game in map(read_game, corpus.folder.game_files(split)):
                found += task_examples(game, split)
            for instance in corpus.edh_instances(split):
                goal = conditions_of(instance.state_changes.objects)
                found.append(condition_example(instance.game_id, briefing_of(instance), goal))
        return found

    @staticmethod
    def collate(examples: list[Example]) -> BeliefBatch:
        tasks = conditions = None
        if of_tasks := [each for each in examples if isinstance(each, TaskExample)]:
            cues, choices = zip(*of_tasks, strict=True)
            tasks = TaskBatch(CueBatch.of(cues), torch.tensor(choices))
        if of_conditions := [each for each in examples if isinstance(each, ConditionExample)]:
            situations, goals, held_out = zip(*of_conditions, strict=True)
            conditions = ConditionBatch(
                Situations.of(situations), padded(goals), torch.tensor(held_out)
            )
        return BeliefBatch(tasks, conditions)


def task_examples(game: Game, split: str) -> Iterator[TaskExample]:
    """Yield the whole dialogue; for training twice, and with two of its beginnings."""
    if (choices := choices_of(TaskCall(game.task_id, tuple(game.task_params)))) is None:
        return
    dialogue = dialogue_of(game.events)
    yield (whole := TaskExample(cues_of(dialogue), choices))
    if split == TRAIN_SPLIT:
        yield whole
        length = keyed_random("belief", "beginning", game.game_id).randint(0, len(dialogue))
        opening = opening_length([event for event in game.events if event.is_utterance])
        for beginning in (dialogue[:opening], dialogue[:length]):
            yield TaskExample(cues_of(beginning), choices)


def condition_example(
    game_id: str, briefing: Briefing, goal: Sequence[Condition]
) -> ConditionExample:
    codes = [code for code in map(code_of, goal) if code]
    return ConditionExample(situation_of(briefing), codes, is_held_out(game_id))
