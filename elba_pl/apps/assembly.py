"""From an evaluation's settings to its agent and answerer."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from elba_pl.agent.confusion import ConfusionMeasure, EntropyConfusion, GradientConfusion
from elba_pl.agent.elba import ELBAAgent, Questioner
from elba_pl.agent.floors import RandomAgent, StopAgent
from elba_pl.agent.silent import ActionerAgent
from elba_pl.agent.timing import AskingPolicy, AtRandom, FixedInterval, WhenConfused
from elba_pl.apps.config import EvalConfig
from elba_pl.apps.models import Models
from elba_pl.apps.outside_model import OutsideModel, TeachModel
from elba_pl.contracts.agent import Agent
from elba_pl.contracts.plugins import build_plugin, missing_methods
from elba_pl.contracts.scene import Answerer
from elba_pl.contracts.timeline import Briefing
from elba_pl.corpus.corpus import Corpus
from elba_pl.oracle.answerer import SceneAnswerer
from elba_pl.oracle.expert_agent import ExpertAgent
from elba_pl.oracle.human import HumanAgent
from elba_pl.teach.instance import Instance

_DEFAULT_FRAME_SIZE = 64


class Assembly(NamedTuple):
    agent: Agent
    frame_size: int
    on_queued: Callable[[Sequence[Briefing]], None] | None = None


def build_answerer(config: EvalConfig) -> Answerer:
    if config.answerer == "scene":
        return SceneAnswerer()
    return build_plugin("--answerer", config.answerer, Answerer)


def build_agent(
    config: EvalConfig, corpus: Corpus, models: Models, instances: Sequence[Instance]
) -> Assembly:
    if config.agent != "elba":
        agent = _untrained_agent(config, corpus, instances)
        return Assembly(agent, getattr(agent, "frame_size", _DEFAULT_FRAME_SIZE))
    return build_elba(config, models)


def build_elba(config: EvalConfig, models: Models) -> Assembly:
    body, frame_size = (
        ActionerAgent(models.actioner, config.patience),
        models.actioner.config.frame_size,
    )
    if not config.asks:
        return Assembly(body, frame_size)
    questioner = Questioner(models.proposer(config), models.ranker, config.top_k, config.seed)
    asker = ELBAAgent(body, _confusion(config), _policy(config), questioner)
    return Assembly(asker, frame_size, questioner.prepare)


def ground_truth_used(config: EvalConfig) -> list[str]:
    """What reaches the agent beyond dialogue, frames and its own actions."""
    if config.agent == "human":
        return ["recorded future"]
    if config.agent == "expert":
        return ["recorded sub-goals", "the whole scene"]
    if config.agent in ("stop", "random") or is_teach_model(config):
        return []
    may_ask = config.asks or config.agent != "elba"
    used = {
        "instance masks, for pointing": not config.detector_file,
        "the scene, through answers": may_ask,
    }
    return [truth for truth, is_used in used.items() if is_used]


def is_teach_model(config: EvalConfig) -> bool:
    """Whether the agent is a class for TEACh's runner, which points for itself and cannot ask."""
    return "agent" in config.plugins and not missing_methods("--agent", config.agent, TeachModel)


def _untrained_agent(config: EvalConfig, corpus: Corpus, instances: Sequence[Instance]) -> Agent:
    if config.agent == "stop":
        return StopAgent()
    if config.agent == "random":
        return RandomAgent(config.seed)
    if config.agent == "human":
        return HumanAgent(instances)
    if config.agent == "expert":
        return ExpertAgent(instances, partial(corpus.twin_at, config.split))
    if is_teach_model(config):
        return OutsideModel(config.agent, instances)
    return build_plugin("--agent", config.agent, Agent)


def _confusion(config: EvalConfig) -> ConfusionMeasure:
    if config.confusion:
        return build_plugin("--confusion", config.confusion, ConfusionMeasure)
    if config.ask == "gradient":
        return GradientConfusion(config.gradient_threshold)
    return EntropyConfusion(config.action_threshold, config.object_threshold)


def _policy(config: EvalConfig) -> AskingPolicy:
    if config.policy:
        return build_plugin("--policy", config.policy, AskingPolicy)
    if config.ask == "fixed":
        return FixedInterval(config.interval)
    return AtRandom(config.interval, config.seed) if config.ask == "random" else WhenConfused()
