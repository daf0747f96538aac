"""For each module of the goal agent, its LightningModule and its data."""

from collections.abc import Mapping
from typing import Any

from elba_pl.goal_agent.belief.module import BeliefData, BeliefModule
from elba_pl.goal_agent.reader.module import ReaderData, ReaderModule
from elba_pl.learning.module import LearnedModule
from elba_pl.training.job import Job, Recipes, Sources

_MODULES: dict[str, type[LearnedModule]] = {"belief": BeliefModule, "reader": ReaderModule}


class GoalRecipes(Recipes):
    minutes = {"belief": 3, "reader": 55}

    def job(self, name: str, config: Any, sources: Sources) -> Job:
        corpus, alfred = sources.corpus, sources.config.alfred
        if name == "belief":
            return Job(BeliefModule(config), BeliefData(sources.corpora(), config))
        return Job(ReaderModule(config, alfred is not None), ReaderData(corpus, config, alfred))

    def module_class(self, name: str, arguments: Mapping[str, Any]) -> type[LearnedModule]:
        return _MODULES[name]
