"""The goal agent, built from its config and its bundle."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from elba_pl.agent.outside import OutsideConfusion, OutsideContextPolicy, OutsideEvaluator
from elba_pl.assembly.built import DEFAULT_FRAME_SIZE, BuiltAgent, answerer_knows_goal
from elba_pl.assembly.models import BundleModels, asking_policy
from elba_pl.contracts.ask_context import ContextPolicy
from elba_pl.contracts.goals import Goal, GoalBelief, GoalPlanner, Reader
from elba_pl.contracts.scene import Answerer
from elba_pl.corpus.corpus import Corpus
from elba_pl.goal_agent.asker import AskingRules, GoalAskingAgent
from elba_pl.goal_agent.asking.chooser import Chooser
from elba_pl.goal_agent.asking.own_words import option_in
from elba_pl.goal_agent.asking.posterior import GoalConfusion, PluggedConfusion, ToldConfusion
from elba_pl.goal_agent.asking.stakes import Stakes
from elba_pl.goal_agent.belief.module import BeliefModule
from elba_pl.goal_agent.belief.planning import BlindPlanner, LearnedGoalPlanner
from elba_pl.goal_agent.config import GoalConfig, GoalTrainConfig
from elba_pl.goal_agent.executor import GoalExecutor
from elba_pl.goal_agent.reader.module import ReaderModule
from elba_pl.goal_agent.reader.reading import LearnedReader
from elba_pl.goal_agent.steered_asker import PolicyAsker, SteeredAsker
from elba_pl.llm.client import client_for
from elba_pl.llm.reader import LLMReader
from elba_pl.oracle.goals import TrueGoalPlanner
from elba_pl.rollout.rules import Rules
from elba_pl.storage.plugins import missing_methods
from elba_pl.teach.instance import Instance

_LONG_SEARCH = 1 / 3  # of `search_steps`, after which it may well fail
_ANSWER_ERROR, _PRICED_ERROR = 0.05, 0.01
_UNFORESEEN = 0.03  # of the episodes in which the agent met its belief's goal, those that fail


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
        asker: Callable[..., GoalAskingAgent] = GoalAskingAgent,
    ) -> BuiltAgent:
        """`asker` may be a subclass, which makes the agent that asks."""
        executor = GoalExecutor(self._planner(config, instances), config)
        shown = Rules(DEFAULT_FRAME_SIZE, sees_frames=False, sees_history=False)
        built = BuiltAgent(executor, shown).perceiving(config)
        if config.planner == "goal":
            built = built.given("the goal")
        if not config.asks:
            return built
        if config.told_if_wrong:
            built = built.given("whether its guess is right")
        agent = self._asker(config, instances, executor, answerer, asker)
        return replace(built, agent=agent, listens=True).answered(config, answerer)

    def build_steered(
        self, config: GoalConfig, instances: Sequence[Instance], answerer: Answerer
    ) -> BuiltAgent:
        return self.build(self.settled(config), instances, answerer, SteeredAsker)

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
        executor: GoalExecutor,
        answerer: Answerer | None,
        make: Callable[..., GoalAskingAgent],
    ) -> GoalAskingAgent:
        if config.policy and not missing_methods("--policy", config.policy, ContextPolicy):
            make = partial(PolicyAsker, OutsideContextPolicy(config.policy), option_in)
            config = replace(config, policy=None)
        knows = answerer_knows_goal(config, answerer)
        is_timed = config.ask not in ("entropy", "gradient")
        rules = AskingRules(
            config.budget,
            config.gap,
            # A question that could be about the goal is spent only on a search that may well fail.
            max(config.wait, round(config.search_steps * _LONG_SEARCH) * knows),
            config.answer_error or (_PRICED_ERROR if config.price else _ANSWER_ERROR),
            config.seed,
            _stakes(config),
            knows_goal=knows,
            sees_room=config.answerer == "scene",
            asks_again=config.ask == "always" or not is_timed,
            sure=config.sure,
            hedges=bool(config.price and knows and config.hedge),
            is_timed=is_timed,
        )
        reader: Reader = LLMReader(client_for(config)) if config.reader == "llm" else self.reader()
        own = OutsideEvaluator(config.evaluator) if config.evaluator else None
        chooser = Chooser(config.choice, 0.0 if config.price else config.word_cost, own)
        confusion = self._confusion(config, instances)
        return make(executor, reader, confusion, asking_policy(config), chooser, rules)

    def _confusion(
        self, config: GoalConfig, instances: Sequence[Instance]
    ) -> GoalConfusion | ToldConfusion | PluggedConfusion:
        if config.confusion:
            return PluggedConfusion(OutsideConfusion(config.confusion))
        if config.ask == "gradient":
            return GoalConfusion("gradient", config.goal_gradient)
        if config.told_if_wrong:
            return ToldConfusion(self._true_goals(config, instances))
        return GoalConfusion("entropy", config.goal_entropy)


def _stakes(config: GoalConfig) -> Stakes:
    """The ceiling is confused only when it is wrong, and then knows that something is missing."""
    unforeseen = 1.0 if config.told_if_wrong else _UNFORESEEN if config.price else 0.0
    return Stakes(config.price or 0.0, config.questions == "closed", unforeseen)
