"""The belief's examples, and its LightningModule."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from elba_pl.contracts.goals import TaskCall
from elba_pl.contracts.timeline import briefing_of, dialogue_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.cutting import opening_length
from elba_pl.goal_agent.belief.condition_head import (
    END,
    Choices,
    Code,
    Situation,
    Situations,
    code_of,
    padded,
    situation_of,
)
from elba_pl.goal_agent.belief.cues import Cues, cues_of
from elba_pl.goal_agent.belief.planning import BeliefNetwork
from elba_pl.goal_agent.belief.slots import choices_of
from elba_pl.goal_agent.belief.task_head import CueBatch
from elba_pl.goal_agent.config import BeliefConfig
from elba_pl.learning.data import TRAIN_SPLIT, CorpusData
from elba_pl.learning.module import Figures, LearnedModule, as_config
from elba_pl.oracle.goals import conditions_of
from elba_pl.storage.hashing import keyed_random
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


class BeliefData(CorpusData[Example]):
    def examples_in(self, corpus: Corpus, split: str) -> Iterator[Example]:
        for game in map(read_game, corpus.folder.game_files(split)):
            yield from task_examples(game, split)
        for instance in corpus.edh_instances(split):
            goal = conditions_of(instance.state_changes.objects)
            codes = [code for code in map(code_of, goal) if code]
            situation = situation_of(briefing_of(instance))
            yield ConditionExample(situation, codes, is_held_out(instance.game_id))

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


_TASK_RATE = 2  # times the learning rate: a log-linear model takes larger steps


class BeliefModule(LearnedModule):
    network: BeliefNetwork

    def __init__(self, config: BeliefConfig | dict[str, Any]) -> None:
        super().__init__(as_config(config, BeliefConfig))
        self.network = BeliefNetwork(self.config.model)

    def parameter_groups(self) -> list[dict[str, Any]]:
        head, rate = self.network.conditions, self.schedule.learning_rate
        decayed = [each for each in head.parameters() if each is not head.log_sharpness]
        plain = [head.log_sharpness, *self.network.tasks.parameters()]
        return [{"params": decayed}, {"params": plain, "lr": rate * _TASK_RATE, "weight_decay": 0}]

    def loss(self, batch: BeliefBatch) -> Tensor:
        total, count = torch.zeros((), device=self.device), 0
        if batch.tasks:
            count += (size := len(batch.tasks.choices))
            penalty = self.config.cue_penalty * self.network.tasks.penalty()
            total = total + size * penalty - self._task_likelihoods(batch.tasks).sum()
        if batch.conditions:
            count += len(batch.conditions.goals)
            total = total + self._condition_loss(batch.conditions)
        return self.weighted(total / count, count)

    def measure(self, batch: BeliefBatch) -> Figures:
        figures: Figures = {}
        if batch.tasks:
            likelihoods = self._task_likelihoods(batch.tasks)
            figures["task_loss"] = -likelihoods.mean(), len(likelihoods)
        if batch.conditions:
            head, size = self.network.conditions, len(batch.conditions.goals)
            losses = [
                nn.functional.nll_loss(head.pooled(logits, index), chosen, reduction="sum")
                for index, (logits, chosen, _) in enumerate(self._choices(batch.conditions))
            ]
            figures["condition_loss"] = torch.stack(losses).sum() / size, size
        count = sum(size for _, size in figures.values())
        total = torch.stack([mean * size for mean, size in figures.values()]).sum()
        return figures | {"loss": (total / count, count)}

    def _task_likelihoods(self, batch: TaskBatch) -> Tensor:
        head = self.network.tasks
        return head.choices(head(batch.cues)).likelihood(batch.choices)

    def _choices(self, batch: ConditionBatch) -> list[Choices]:
        """In training, a goal's conditions come in a new order each time."""
        head, goals = self.network.conditions, batch.goals
        if self.training:
            ranks = torch.rand(goals.shape[:2], device=goals.device) + (goals[..., 0] == END)
            goals = goals.take_along_dim(ranks.argsort(1)[..., None], 1)
        return head.logits(head(batch.situations), batch.situations.classes, goals)

    def _condition_loss(self, batch: ConditionBatch) -> Tensor:
        """The temperatures learn from the held-out games, and the members from the rest."""
        head, losses = self.network.conditions, []
        for logits, chosen, episodes in self._choices(batch):
            own = logits.log_softmax(-1).mean(0)
            each = nn.functional.nll_loss(own, chosen, reduction="none")
            losses.append((each * ~batch.is_held_out[episodes]).sum())
        was_training = head.training
        with torch.no_grad():  # without dropout, as the head will be used
            head.eval()
            unseen = self._choices(batch)
            head.train(was_training)
        for index, (logits, chosen, episodes) in enumerate(unseen):
            rows = batch.is_held_out[episodes]
            pooled = head.pooled(logits[:, rows], index)
            losses.append(nn.functional.nll_loss(pooled, chosen[rows], reduction="sum"))
        return torch.stack(losses).sum()
