"""The goal agent, built from its config and its bundle."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from elba_pl.agent.outside import OutsideConfusion, OutsideContextPolicy, OutsideEvaluator
from elba_pl.assembly.models import (
    DEFAULT_FRAME_SIZE,
    BuiltAgent,
    BundleModels,
    answerer_knows_goal,
    asking_policy,
)
from elba_pl.contracts.agent import RolloutAgent
from elba_pl.contracts.ask_context import ContextPolicy
from elba_pl.contracts.goals import Goal, GoalBelief, GoalPlanner
from elba_pl.contracts.scene import Answerer
from elba_pl.corpus.corpus import Corpus
from elba_pl.goal_agent.asker import AskingParts, Conversation, GoalAskingAgent
from elba_pl.goal_agent.asking import posterior
from elba_pl.goal_agent.asking.chooser import Chooser
from elba_pl.goal_agent.asking.own_words import option_in
from elba_pl.goal_agent.asking.posterior import GoalConfusion, PluggedConfusion
from elba_pl.goal_agent.belief.module import BeliefModule
from elba_pl.goal_agent.belief.planning import BlindPlanner, LearnedGoalPlanner
from elba_pl.goal_agent.config import GoalConfig, GoalTrainConfig
from elba_pl.goal_agent.executor import GoalEpisode, GoalExecutor
from elba_pl.goal_agent.reader.module import ReaderModule
from elba_pl.goal_agent.reader.reading import LearnedReader
from elba_pl.goal_agent.steered_asker import PolicyAsker, SteeredAsker, SteeredConversation
from elba_pl.llm.client import client_for
from elba_pl.llm.reader import LLMReader
from elba_pl.oracle.goals import TrueGoalPlanner
from elba_pl.rollout.rules import Rules
from elba_pl.storage.plugins import missing_methods
from elba_pl.teach.instance import Instance


class GoalModels(BundleModels):
    training = GoalTrainConfig

    def __init__(self, corpus: Corpus | None, config: GoalConfig, memos: Path | None = None):
        super().__init__(corpus, config, memos)
        self._beliefs: dict[int, LearnedGoalPlanner] = {}  # by seed, so that rows share their memo

    def used_by(self, config: GoalConfig) -> list[str]:
        uses = {
            "belief": config.planner is None,
            "reader": config.asks and config.reader == "learned",
        }
        return [name for name, is_used in uses.items() if is_used]

    def build(
        self,
        config: GoalConfig,
        instances: Sequence[Instance] = (),
        answerer: Answerer | None = None,
        is_steered: bool = False,
    ) -> BuiltAgent:
        planner = self._planner(config, instances)
        shown = Rules(DEFAULT_FRAME_SIZE, sees_frames=False, sees_history=False)
        silent = GoalExecutor(planner, partial(GoalEpisode, config))
        built = BuiltAgent(silent, shown).perceiving(config)
        if config.planner == "goal":
            built = built.given("the goal")
        if not config.asks:
            return built
        if config.told_if_wrong:
            built = built.given("whether its guess is right")
        agent = self._asker(config, instances, planner, answerer, is_steered)
        return replace(built, agent=agent, listens=True).answered(config, answerer)

    def build_steered(
        self, config: GoalConfig, instances: Sequence[Instance], answerer: Answerer
    ) -> BuiltAgent:
        return self.build(self.settled(config), instances, answerer, is_steered=True)

    def belief(self, seed: int = 0) -> LearnedGoalPlanner:
        if seed not in self._beliefs:
            module = self.load("belief", BeliefModule)
            memo = self.memo("beliefs", GoalBelief, "belief", seed)
            self._beliefs[seed] = LearnedGoalPlanner(
                module.network, module.config.samples, memo, seed
            )
        return self._beliefs[seed]

    def reader(self) -> LearnedReader:
        """It is literal, since an agent can see for itself which meaning of a word the room has."""
        return LearnedReader(self.load("reader", ReaderModule).network, is_literal=True)

    def _planner(self, config: GoalConfig, instances: Sequence[Instance]) -> GoalPlanner:
        if config.planner == "goal":
            return TrueGoalPlanner(self._true_goals(config, instances))
        return BlindPlanner() if config.planner == "blind" else self.belief(config.seed)

    def _true_goals(
        self, config: GoalConfig, instances: Sequence[Instance]
    ) -> Callable[[str], Goal]:
        corpus, by_id = self.corpus, {each.instance_id: each for each in instances}
        assert corpus is not None, "only an evaluation knows the true goal"
        return cache(lambda name: corpus.goal(config.split, by_id[name]))

    def _asker(
        self,
        config: GoalConfig,
        instances: Sequence[Instance],
        planner: GoalPlanner,
        answerer: Answerer | None,
        is_steered: bool,
    ) -> RolloutAgent:
        steers = config.policy and not missing_methods("--policy", config.policy, ContextPolicy)
        own = OutsideEvaluator(config.evaluator) if config.evaluator else None
        parts = AskingParts(
            planner,
            LLMReader(client_for(config)) if config.reader == "llm" else self.reader(),
            self._confusion(config, instances),
            asking_policy(replace(config, policy=None) if steers else config),
            Chooser(config.choice, 0.0 if config.price else config.word_cost, own),
            answerer_knows_goal(config, answerer),
        )
        steered = partial(SteeredConversation, config, parts)
        if config.policy and steers:
            return PolicyAsker(OutsideContextPolicy(config.policy), option_in, planner, steered)
        if is_steered:
            return SteeredAsker(planner, steered)
        return GoalAskingAgent(planner, partial(Conversation, config, parts))

    def _confusion(
        self, config: GoalConfig, instances: Sequence[Instance]
    ) -> GoalConfusion | PluggedConfusion:
        if config.confusion:
            return PluggedConfusion(OutsideConfusion(config.confusion))
        if config.ask == "gradient":
            return GoalConfusion("goal_gradient", posterior.goal_gradient, config.goal_gradient)
        if config.told_if_wrong:
            is_wrong = partial(posterior.is_wrong, self._true_goals(config, instances))
            return GoalConfusion("is_wrong", is_wrong, 0)
        return GoalConfusion("goal_entropy", posterior.goal_entropy, config.goal_entropy)
