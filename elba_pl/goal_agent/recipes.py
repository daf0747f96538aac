"""For each module of the goal agent, its LightningModule, its data and its curves."""

from collections.abc import Mapping
from typing import Any

from lightning import Callback

from elba_pl.assembly.curves import asking_curves
from elba_pl.goal_agent.belief.module import BeliefData, BeliefModule
from elba_pl.goal_agent.belief.planning import LearnedGoalPlanner
from elba_pl.goal_agent.config import GoalConfig
from elba_pl.goal_agent.evaluator.data import GoalGainData
from elba_pl.goal_agent.evaluator.module import GoalEvaluatorModule
from elba_pl.goal_agent.reader.module import ReaderData, ReaderModule
from elba_pl.goal_agent.reader.reading import LearnedReader
from elba_pl.learning.module import LearnedModule
from elba_pl.oracle.answerers.goal.answerer import GoalAnswerer
from elba_pl.settings.presets import configure
from elba_pl.training.bundle.reference import source_of
from elba_pl.training.job import Job, Recipes, Sources

_MODULES: dict[str, type[LearnedModule]] = {
    "belief": BeliefModule,
    "reader": ReaderModule,
    "goal_evaluator": GoalEvaluatorModule,
}
_CURVE_BUDGET = 3


class GoalRecipes(Recipes):
    minutes = {"belief": 3, "reader": 25, "goal_evaluator": 4}

    def job(self, name: str, config: Any, sources: Sources) -> Job:
        corpus, alfred = sources.corpus, sources.config.alfred
        if name == "belief":
            return Job(BeliefModule(config), BeliefData(sources.corpora(), config.schedule))
        if name == "reader":
            return Job(ReaderModule(config, alfred is not None), ReaderData(corpus, config, alfred))
        module = GoalEvaluatorModule(config)
        # It learns from the bundle's belief and reader, or from the shipped ones.
        belief = source_of(sources.bundle, "belief", sources.config).load("belief", BeliefModule)
        reader = source_of(sources.bundle, "reader", sources.config).load("reader", ReaderModule)
        planner = LearnedGoalPlanner(belief.network, belief.config.samples)
        data = GoalGainData(corpus, config, planner, LearnedReader(reader.network, is_literal=True))
        return Job(module, data)

    def module_class(self, name: str, arguments: Mapping[str, Any]) -> type[LearnedModule]:
        return _MODULES[name]

    def agent_curves(self, name: str, sources: Sources) -> list[Callback]:
        if name != "goal_evaluator":
            return []
        asking = {"weights": sources.bundle.root, "answerer": "goal", "budget": _CURVE_BUDGET}
        config = configure(GoalConfig, sources.config.preset, **asking)
        answerer, episodes = GoalAnswerer(config, config.seed), sources.config.curve_episodes
        return asking_curves(sources.corpus, config, answerer, name, episodes)
