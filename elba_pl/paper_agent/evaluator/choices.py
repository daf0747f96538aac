"""Examples for the QA Evaluator from a listening E.T.'s play: what each pair was worth to it.

A pair's gain is how much it raises the log-probability of the expert's action and object.
"""

import logging
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from tqdm import tqdm

from elba_pl.contracts.agent import Inquiry
from elba_pl.contracts.questioner import TypedPlan
from elba_pl.contracts.questions import Candidate, open_questions, with_answers
from elba_pl.corpus.corpus import Corpus
from elba_pl.language.questions import WHAT_NEXT
from elba_pl.learning.belief import Belief
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.paper_agent.actioner.listening.module import ListeningModule
from elba_pl.paper_agent.config import PaperConfig
from elba_pl.paper_agent.dagger.play import Round
from elba_pl.paper_agent.dagger.tasks import TaskSampler
from elba_pl.paper_agent.evaluator.module import Choice
from elba_pl.paper_agent.proposer import Proposer, Topic
from elba_pl.storage.cache import cached_value
from elba_pl.storage.hashing import code_hash, hash_value, keyed_random

log = logging.getLogger(__name__)

_SUBGOALS = 3  # of each task. The Generator's questions about them are most of the work
_MAX_STEPS = 40
_HELP_RATES = (0.0, 0.3)
_SYNTHETIC = 0.2  # share of the episodes, beside real games


class _WeighingRound(Round):
    """Before the learner hears anything at a step, tries every candidate on it."""

    def __init__(self, module: ListeningModule, proposer: Proposer, scene: SceneAnswerer) -> None:
        stand_ins = [WHAT_NEXT.question().text]
        super().__init__(module.actioner, _HELP_RATES, _MAX_STEPS, "choices", stand_ins)
        self.choices: list[Choice] = []
        self._proposer, self._scene = proposer, scene

    def hear(self) -> None:
        lessons, episodes, actioner = self.batch.episodes, self.agent.episodes, self.agent.actioner
        slots = [
            s for s in lessons if episodes[s].tracker.current and lessons[s].steps[-1].object > 0
        ]
        topics = [Topic.now(episodes[s].briefing, episodes[s].tracker, True) for s in slots]
        for slot, proposed in zip(slots, self._proposer.candidates(topics), strict=True):
            pairs, state = self._pairs(slot, proposed), episodes[slot].actioner_state
            after = actioner.belief(actioner.try_utterances([state] * len(pairs), pairs))
            before, step = actioner.belief([state]), lessons[slot].steps[-1]
            gains = _fit(after, step.action, step.object) - _fit(before, step.action, step.object)
            self.choices.append(Choice.of(before.hidden[0], pairs, gains.tolist()))
        super().hear()

    def _pairs(self, slot: int, proposed: list[Candidate]) -> list[tuple[str, str]]:
        inquiry = Inquiry(open_questions(proposed), preview=True)
        answered = with_answers(proposed, self.batch.answer({slot: inquiry}, self._scene)[slot])
        keyed_random(slot, len(self.choices), "order").shuffle(answered)
        return [(each.question.text, each.answer.text) for each in answered if each.answer]


def _fit(belief: Belief, action: int, target: int) -> Tensor:
    actions, objects = belief.logits()
    return actions.log_softmax(-1)[:, action] + objects.log_softmax(-1)[:, target]


def played_choices(
    corpora: Sequence[Corpus],
    split: str,
    count: int,
    actioner: ListeningModule,
    models: Any,
    config: PaperConfig,
) -> list[Choice]:
    """Return the choices of `count` episodes. Without a Generator, they have only templates.

    Args:
        corpora: The games, and perhaps the synthetic ones.
        split: Of those games.
        count: Episodes in all.
        actioner: The bundle's.
        models: The `PaperModels` of its bundle.
        config: Says which candidates are proposed.
    """
    used = [name for name in ("actioner", "generator") if models.bundle.has(name)]
    if "generator" not in used:
        log.warning(
            "%s has no Generator, so the Evaluator learns templates only.", models.bundle.root
        )
    made_by = code_hash("paper_agent", "language", "oracle"), models.require(used), config.qa

    @torch.no_grad()
    def play(corpus: Corpus, episodes: int) -> list[Choice]:
        with models.running(used):
            proposer = models.proposer(config, has_generator="generator" in used)
            sampled = TaskSampler(corpus, split, seed=1).tasks(0, episodes)
            tasks = [task._replace(plan=task.plan[:_SUBGOALS]) for task in sampled]
            plans = ((task.briefing, TypedPlan(tuple(task.plan), ())) for task in tasks)
            proposer.candidates([t for each in plans for t in Topic.along(*each, True)])  # at once
            player = _WeighingRound(actioner, proposer, SceneAnswerer(config.colours))
            player.play(tqdm(tasks, f"Playing {split}", leave=False, disable=None))
        return player.choices

    synthetic = round(count * _SYNTHETIC) if len(corpora) > 1 else 0
    return [
        choice
        for corpus, episodes in zip(corpora, (count - synthetic, synthetic), strict=False)
        for choice in cached_value(
            corpus.cache / f"choices-{hash_value(made_by, split, episodes)}.msgpack",
            list[Choice],
            lambda corpus=corpus, episodes=episodes: play(corpus, episodes),  # type: ignore[misc]
        )
    ]
