"""The goal Evaluator's examples: what each of several questions did for the true goal."""

from collections.abc import Iterator
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
import torch
from tqdm import tqdm

from elba_pl.contracts.goals import GoalPlanner
from elba_pl.contracts.readings import Reader
from elba_pl.contracts.timeline import briefing_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.goal_agent.asking.chooser import Chooser, features
from elba_pl.goal_agent.asking.posterior import Posterior
from elba_pl.goal_agent.asking.proposals import proposals
from elba_pl.goal_agent.asking.prospects import Numbers, chance_of_success
from elba_pl.goal_agent.asking.understanding import Understanding
from elba_pl.goal_agent.belief.data import is_held_out
from elba_pl.goal_agent.config import GoalAskingConfig
from elba_pl.goal_agent.evaluator.config import GoalEvaluatorConfig
from elba_pl.goal_agent.evaluator.conversations import Rehearsal, RememberingReader
from elba_pl.goal_agent.evaluator.module import Trials
from elba_pl.learning.batches import spread
from elba_pl.learning.data import TRAIN_SPLIT, ExampleData
from elba_pl.oracle.answerers.config import AnswererConfig
from elba_pl.storage.draws import keyed_random
from elba_pl.teach.instance import Instance

_BUDGETS = (1, 2, 3, 3, 3, 5)
_CLOSED_SHARE = 0.3
_LIVE_ONE_IN = 8  # conversations; the rest are about EDH instances


class Moment(NamedTuple):
    features: Numbers  # (candidates, FEATURES)
    gains: Numbers  # (candidates,)


class GoalGainData(ExampleData[Moment]):
    """Conversations are on the training games that the belief over conditions did not learn from.

    Args:
        corpus: The games.
        config: The Evaluator's settings.
        planner: The belief.
        reader: Reads the Commander's answers, which are in its usual wording.
    """

    def __init__(
        self, corpus: Corpus, config: GoalEvaluatorConfig, planner: GoalPlanner, reader: Reader
    ) -> None:
        super().__init__(config.schedule)
        self._corpus, self._config = corpus, config
        self._planner, self._reader = planner, RememberingReader(reader)

    def examples(self, split: str) -> list[Moment]:
        is_training = split == TRAIN_SPLIT
        count = self._config.conversations if is_training else self.schedule.val_examples // 3 + 1
        chosen: list[Instance] = []
        for benchmark, share in (("edh", count), ("live", count // _LIVE_ONE_IN + 1)):
            found = self._corpus.instances(split, benchmark, None).instances  # type: ignore[arg-type]
            chosen += spread([e for e in found if not is_training or is_held_out(e.game_id)], share)
        bar = tqdm(chosen, f"Conversations on {split}", leave=False, disable=None)
        return [moment for instance in bar for moment in self._moments(split, instance)]

    @staticmethod
    def collate(examples: list[Moment]) -> Trials:
        return Trials(*(torch.from_numpy(np.stack(each)) for each in zip(*examples, strict=True)))

    def _moments(self, split: str, instance: Instance) -> Iterator[Moment]:
        """Follow the computed gain, and at each moment also try its runner-up and random others."""
        rng, asking = keyed_random(self.schedule.seed, instance.instance_id), GoalAskingConfig()
        briefing = briefing_of(instance)
        (belief,) = self._planner.beliefs([briefing])
        is_closed = rng.random() < _CLOSED_SHARE
        start = Rehearsal(
            self._corpus.goal(split, instance),
            Understanding(Posterior(self._planner, briefing, belief, asking.answer_error)),
            self._reader,
            AnswererConfig(answerer="goal", questions="closed" if is_closed else "open"),
            rng.choice(_BUDGETS),
        )
        for now in start.played(Chooser("gain", asking), asking.goal_entropy):
            if not now.may_ask:
                return
            options = [each for each in proposals(now.prospects) if each not in now.settled]
            if not options:
                continue
            rows = features(now.prospects, options, list(map(now.prospects.outlook, options)))
            best, *rest = np.argsort(-rows[:, 0], kind="stable").tolist()
            order = [best, *rest[:1], *rng.sample(rest[1:], len(rest[1:]))]
            tried = list(islice(cycle(order), self._config.tried))
            waiting = _success(now, 0 if now.is_idle else now.questions - is_closed)
            after = {i: _success(now.after(options[i]), now.questions - 1) for i in set(tried)}
            yield Moment(rows[tried], np.array([after[i] - waiting for i in tried], np.float32))


def _success(moment: Rehearsal, questions: int) -> float:
    """Return the chance of meeting the true goal by acting now, and then asking so many more."""
    is_closed = moment.commander.questions == "closed"
    left = questions if moment.understanding.is_guessing else 0
    return float(chance_of_success(np.array(moment.acted().missing), left, is_closed))
