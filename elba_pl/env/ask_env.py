"""`ELBA/Ask-v0`: the shipped agent acts, and the learner decides when and what it asks.

This module needs torch, so `elba_pl.twin` registers it by name and does not import it.
"""

import copy
import multiprocessing
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces

from elba_pl.agents import eval_config, named_parts
from elba_pl.assembly.models import open_models
from elba_pl.contracts.agent import Decision, Inquiry, Wait
from elba_pl.contracts.ask_context import ASK_ACTIONS, ASK_FEATURES
from elba_pl.contracts.scene import Answerer
from elba_pl.env.asking import BUDGET, makes_mistakes, paid
from elba_pl.env.checks import checked_flag, checked_integer, checked_sim, checked_weight
from elba_pl.env.episode_env import EpisodeEnv, Fields, InstancePool, Start, Transition
from elba_pl.evaluation.agents import build_answerer
from elba_pl.goal_agent.belief.module import is_held_out
from elba_pl.goal_agent.steered_asker import SteeredAsker
from elba_pl.rollout.rules import Rules
from elba_pl.settings.base import Preset
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.presets import refuse_settings
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.game import game_id_of

_SLOT = 0  # of the agent's
_QUESTION_COST = 0.02
_GYMNASIUMS = ("spec", "action_space", "observation_space", "_np_random", "_np_random_seed")
_NOT_ITS_OWN = {
    **dict.fromkeys(("policy", "interval"), "The learner decides when to ask."),
    "agent": "It plays the goal agent.",
    **dict.fromkeys(("thor", "pointer", "detector"), "It plays in the twin."),
    **dict.fromkeys(("limit", "instances"), "Give instance_ids."),
    **dict.fromkeys(("out", "teach_files"), "It writes no files."),
}


class AskEnv(EpisodeEnv):
    """A step runs the agent up to its next `AskContext`. The reward is success less the costs.

    Args:
        data: The dataset folder. Default: the synthetic sample.
        split: The split whose instances are played.
        benchmark: `edh`, `tfd` or `live`.
        render_mode: `rgb_array`, for `render` to return a large frame.
        instance_ids: Play only these.
        held_out: Play only the training games that the belief did not learn from. On the others
            it is surer, and more often right, than on a new game.
        question_cost: Taken from the reward for each question. Default: 0.02, or none if
            `settings` have a `price`.
        preset: Gives the defaults of `settings`.
        settings: The agent's and the answerer's, as `elba_pl.evaluate` names them.
    """

    def __init__(
        self,
        data: str | Path | None = None,
        split: str = "train",
        benchmark: str = "edh",
        *,
        render_mode: str | None = None,
        instance_ids: Iterable[str] | None = None,
        held_out: bool = False,
        question_cost: float | None = None,
        preset: Preset = "cpu",
        **settings: Any,
    ) -> None:
        is_priced = settings.get("price") is not None
        if question_cost is None:
            question_cost = 0.0 if is_priced else _QUESTION_COST
        self._cost = checked_weight("question_cost", question_cost)
        refuse_settings("Ask-v0", settings, _NOT_ITS_OWN)
        if settings.get("ask", "entropy") not in ("entropy", "gradient"):
            raise ElbaError("In Ask-v0, ask names only the confusion. Give entropy or gradient.")
        settings["sim"] = checked_sim(settings.get("sim", "twin"))
        if multiprocessing.parent_process():  # a forked worker would hang in its parent's threads
            torch.set_num_threads(1)
        pool = InstancePool(data, split, benchmark, instance_ids)
        if checked_flag("held_out", held_out):
            pool = InstancePool(data, split, benchmark, _held_out_ids(pool))
        own: Fields = {"instance_ids": pool.ids, "question_cost": question_cost, "preset": preset}
        self._afresh = partial(type(self), pool.data, split, benchmark, **own, **settings)
        budget = None if is_priced else BUDGET
        settings = {"answerer": "goal", "budget": budget, "ask": "entropy"} | settings
        settings |= {"data": pool.data, "split": split, "benchmark": pool.benchmark}
        with named_parts(settings) as parts:
            config = eval_config({"preset": preset} | settings | parts)
            rules = self._build_agent(config, pool)
        super().__init__(pool, rules, render_mode)
        self._config = config
        self.observation_space = spaces.Box(-1, 1, (len(ASK_FEATURES),), np.float32)
        self.action_space = spaces.Discrete(len(ASK_ACTIONS))

    def _begin(self, start: Start) -> tuple[Any, Fields]:
        self._start = start
        self._actions: list[int] = []
        self._agent.end(_SLOT)
        self._agent.begin({_SLOT: self._episode.briefing})
        self._look()
        return self._offer()

    def _act(self, action: Any) -> Transition:
        index = checked_integer("The action", action, 0, len(ASK_ACTIONS) - 1)
        self._actions.append(index)
        so_far = partial(paid, self._episode, self._cost, self._config.price)
        before = so_far()
        self._run(self._agent.steer(_SLOT, ASK_ACTIONS[index]))
        return self._transition(before - so_far())

    def __deepcopy__(self, memo: dict[int, Any]) -> "AskEnv":
        """A skill in progress is a generator, which cannot be copied. So play up to here again."""
        other = self._afresh(render_mode=self.render_mode)
        vars(other).update({name: copy.deepcopy(getattr(self, name), memo) for name in _GYMNASIUMS})
        if self._has_begun:
            other._open(self._start)
            for action in self._actions:
                other.step(action)
        return other

    def _build_agent(self, config: EvalConfig, pool: InstancePool) -> Rules:
        """Build the agent and the answerer as an evaluation does, and return its rules."""
        corpus, instances = pool.corpus, list(pool.instances.values())
        if not config.asks:
            raise ElbaError("In Ask-v0 the agent must be able to ask. Give a budget above 0.")
        models = open_models(corpus, config)
        self._answerer = build_answerer(config, corpus, instances)
        built = models.build_steered(config, instances, self._answerer)
        self._agent: SteeredAsker = built.agent
        rules: Rules = built.rules(config)
        return rules

    def _look(self) -> Decision:
        return self._agent.act({_SLOT: self._episode.observe()})[_SLOT]

    def _run(self, decision: Decision) -> None:
        """Carry out decisions until the agent waits for the learner, or the episode is over."""
        episode = self._episode
        while not (episode.ending or self._agent.waiting):
            if isinstance(decision, Inquiry):
                answers = episode.answer(decision, self._episodes_answerer())
                decision = self._agent.resume({_SLOT: answers})[_SLOT]
                continue
            if not isinstance(decision, Wait):
                episode.take(decision)
            if not episode.ending:
                decision = self._look()

    def _episodes_answerer(self) -> Answerer:
        if not makes_mistakes(self._config):
            return self._answerer
        config = replace(self._config, seed=self._start.seed)
        return build_answerer(config, self._pool.corpus, list(self._pool.instances.values()))

    def _offer(self) -> tuple[Any, Fields]:
        context = self._agent.waiting[_SLOT]
        offered = [context.proposals.get(kind or "") for kind in ASK_ACTIONS]
        return context.features(), {
            "instance_id": context.episode_id,
            "action_mask": np.array([True, *map(bool, offered[1:])], np.int8),
            "questions": tuple(each.text if each else "" for each in offered),
        }

    def _transition(self, reward: float) -> Transition:
        agent, episode = self._agent, self._episode
        if not episode.ending:
            observation, info = self._offer()
            return observation, reward, False, False, info
        observation = agent.context(_SLOT).features()
        _, reward, _, _, info = self._ended(observation, reward, episode.conclude(agent, _SLOT))
        # TEACh's limits are the acting agent's, not the learner's: nothing is left to bootstrap.
        return observation, reward, True, False, info


def _held_out_ids(pool: InstancePool) -> list[str]:
    names = [name for name in pool.ids if is_held_out(game_id_of(name))]
    if pool.split != "train" or not names:
        raise ElbaError(f"These instances of {pool.split} have no held-out game. Drop held_out.")
    return names
