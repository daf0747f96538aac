"""From an evaluation's settings to its agent and answerer."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from elba_pl.agent.baselines import RandomAgent, StopAgent
from elba_pl.agent.confusion import ConfusionMeasure, EntropyConfusion, GradientConfusion
from elba_pl.agent.timing import (
    Always,
    AskingPolicy,
    AtRandom,
    AtStart,
    FixedInterval,
    WhenConfused,
)
from elba_pl.contracts.agent import RolloutAgent
from elba_pl.contracts.ask_context import ContextPolicy
from elba_pl.contracts.goals import GoalPlanner
from elba_pl.contracts.scene import GOAL_THROUGH_ANSWERS, Answerer, Scene, knows_goal, sees_goal
from elba_pl.contracts.timeline import Briefing
from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.answerers import named_answerer
from elba_pl.evaluation.config import EvalConfig
from elba_pl.evaluation.models import Models
from elba_pl.evaluation.outside.agent import OutsideAgent
from elba_pl.evaluation.outside.asking import OutsideConfusion, OutsideContextPolicy, OutsidePolicy
from elba_pl.evaluation.outside.text_agent import OutsideTextAgent, is_text_agent
from elba_pl.evaluation.outside_model import OutsideModel, TeachModel
from elba_pl.goal_agent.asker import AskingRules, GoalAskingAgent
from elba_pl.goal_agent.asking.chooser import Chooser
from elba_pl.goal_agent.asking.confusion import GoalConfusion
from elba_pl.goal_agent.asking.generated import GeneratedWording
from elba_pl.goal_agent.executor import GoalExecutor
from elba_pl.goal_agent.steered_asker import PolicyAsker
from elba_pl.learning.batches import spread
from elba_pl.llm.client import client_for
from elba_pl.llm.commander import LLMCommander
from elba_pl.oracle.answerers.controls import TamperedAnswerer
from elba_pl.oracle.answerers.goal.scene import commander_scene
from elba_pl.oracle.experts.expert_agent import ExpertAgent
from elba_pl.oracle.experts.human import HumanAgent
from elba_pl.oracle.goals import TrueGoalPlanner
from elba_pl.paper_agent.agent import ELBAAgent
from elba_pl.paper_agent.executor import Executor
from elba_pl.paper_agent.questioner import Questioner
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.plugins import missing_methods, plugin_class
from elba_pl.teach.instance import Instance
from elba_pl.training.architectures.presets import preset_of
from elba_pl.training.architectures.table import ACTIONERS

_DEFAULT_FRAME_SIZE = 64
_FOREIGN_ROOMS = 64


class BuiltAgent(NamedTuple):
    agent: RolloutAgent
    frame_size: int
    on_queued: Callable[[Sequence[Briefing]], None] | None = None
    sees_masks: bool = False
    sees_percept: bool = False
    sees_frames: bool = True  # False if the percept is all that it needs
    sees_history: bool = True  # False if it is shown no frames of the past


def build_answerer(config: EvalConfig, corpus: Corpus, instances: Sequence[Instance]) -> Answerer:
    if config.answerer == "goal" and config.tamper == "reworded":
        # It has a bank of its own that training never sees.
        return named_answerer(replace(config, wording="held-out"), config.seed)
    is_llm = config.answerer == "llm"
    answerer = LLMCommander(client_for(config)) if is_llm else named_answerer(config, config.seed)
    if config.tamper is None:
        return answerer
    strangers = spread(instances, _FOREIGN_ROOMS) if config.tamper == "foreign" else []
    rooms: list[Scene] = []
    for instance in strangers:
        game, room = corpus.start(config.split, instance)
        rooms.append(commander_scene(room, instance, game) if sees_goal(answerer) else room)
    return TamperedAnswerer(answerer, config.tamper, rooms, config.seed)


def build_agent(
    config: EvalConfig,
    corpus: Corpus,
    models: Models,
    instances: Sequence[Instance],
    answerer: Answerer | None = None,
) -> BuiltAgent:
    if config.agent == "elba":
        return build_elba(config, models, instances, answerer, corpus)
    if is_teach_model(config):
        return BuiltAgent(OutsideModel(config.agent, instances), OutsideModel.frame_size)
    if is_text_agent(config):
        texter = OutsideTextAgent(config)
        size, sees_frames = texter.frame_size or _DEFAULT_FRAME_SIZE, bool(texter.frame_size)
        return BuiltAgent(
            texter, size, sees_percept=True, sees_frames=sees_frames, sees_history=False
        )
    if "agent" in config.plugins:
        agent = OutsideAgent(config.agent, _DEFAULT_FRAME_SIZE)
        return BuiltAgent(agent, agent.frame_size)
    return BuiltAgent(_untrained_agent(config, corpus, instances), _DEFAULT_FRAME_SIZE)


def build_executor(config: EvalConfig, models: Models, instances: Sequence[Instance]) -> Executor:
    """Return the executor of the bundle's Actioner. Alone, it is the silent agent."""
    architecture = models.architecture
    for name in (name for name in architecture.refuses if getattr(config, name)):
        able = [other.title for other in ACTIONERS.values() if name not in other.refuses]
        raise ElbaError(
            f"--{name} needs {' or '.join(able)}, and {models.bundle.root} holds "
            f"{architecture.title.removesuffix('.')}. Pass --preset "
            f"{preset_of(models.bundle.root)} for its own settings."
        )
    make_planner = partial(models.planner, config, instances)
    return architecture.executor(models.actioner, make_planner, config)


def build_elba(
    config: EvalConfig,
    models: Models,
    instances: Sequence[Instance] = (),
    answerer: Answerer | None = None,
    corpus: Corpus | None = None,
) -> BuiltAgent:
    """Without `instances`, the agent is in someone else's simulator, and nobody answers."""
    if models.follows_goals(config):
        return _build_goal_agent(config, models, instances, answerer, corpus)
    executor = build_executor(config, models, instances)
    size = models.actioner.config.frame_size
    silent = BuiltAgent(executor, size, sees_masks=models.architecture.sees_masks)
    if not config.asks:
        return silent
    questioner = Questioner(
        models.proposer(config, instances),
        models.ranker,
        config,
        config.seed,
        answerer_knows_goal=_is_told_the_goal(config, answerer),
        answerer_sees_room=bool(instances) and "answerer" not in config.plugins,
    )
    asker = ELBAAgent(executor, _confusion(config), _policy(config), questioner)
    return silent._replace(
        agent=asker, on_queued=None if config.cache == "none" else questioner.prepare
    )


def _build_goal_agent(
    config: EvalConfig,
    models: Models,
    instances: Sequence[Instance],
    answerer: Answerer | None,
    corpus: Corpus | None,
) -> BuiltAgent:
    planner: GoalPlanner
    if config.planner == "goal":
        assert corpus is not None, "only an evaluation knows the true goal"
        by_id = {each.instance_id: each for each in instances}
        planner = TrueGoalPlanner(lambda name: corpus.goal(config.split, by_id[name]))
    else:
        planner = models.goal_planner(config)
    executor = GoalExecutor(planner, config)
    return BuiltAgent(
        goal_asker(config, models, executor, answerer) if config.asks else executor,
        _DEFAULT_FRAME_SIZE,
        sees_percept=True,
        sees_frames=False,
    )


def goal_asker(
    config: EvalConfig,
    models: Models,
    executor: GoalExecutor,
    answerer: Answerer | None,
    make: Callable[..., GoalAskingAgent] = GoalAskingAgent,
) -> GoalAskingAgent:
    """Return the asking agent around an executor. `make` may be a subclass."""
    if config.policy and not missing_methods("--policy", config.policy, ContextPolicy):
        make = partial(PolicyAsker, OutsideContextPolicy(config.policy))
        config = replace(config, policy=None)
    knows = config.answerer in ("goal", "llm") or _is_told_the_goal(config, answerer)
    rules = AskingRules(
        config.budget,
        config.gap,
        # A question that could be about the goal is spent only on a search that may well fail.
        max(config.wait, config.search_steps // 3) if knows else config.wait,
        config.answer_error,
        config.seed,
        is_closed=config.questions == "closed",
        knows_goal=knows,
        sees_room=config.answerer == "scene",
        asks_again=bool(config.policy) or config.ask in ("entropy", "gradient", "always"),
        sure=config.sure,
    )
    confusion = GoalConfusion("entropy", config.goal_entropy)
    if config.ask == "gradient":
        confusion = GoalConfusion("gradient", config.goal_gradient)
    evaluator = models.goal_evaluator.gains if config.evaluates_goal_questions else None
    chooser = Chooser(config.choice, config, evaluator)
    generator, reader = models.generator(config), models.reader_for(config)
    wording = GeneratedWording(generator, config.qa == "combined") if generator else None
    return make(executor, reader, confusion, _policy(config), chooser, rules, wording)


def _is_told_the_goal(config: EvalConfig, answerer: Answerer | None) -> bool:
    """Ask the answerer if it is built, as it may say so in `__init__`; else ask its class."""
    if answerer is not None:
        return knows_goal(answerer)
    if "answerer" in config.plugins:  # such as the chat's, which is built for each episode
        return knows_goal(plugin_class("--answerer", config.answerer))
    return config.answerer == "commander"


def ground_truth_used(
    config: EvalConfig, sees_masks: bool = False, answerer: Answerer | None = None
) -> list[str]:
    """What reaches the agent beyond dialogue, frames and its own actions."""
    if config.agent == "human":
        return ["recorded future"]
    if config.agent == "expert":
        return ["recorded sub-goals", "the whole scene"]
    if config.agent in ("stop", "random") or is_teach_model(config):
        return []
    may_ask = config.asks or config.agent != "elba"
    perceives = config.follow == "goals" or is_text_agent(config)
    seen = "instance masks, depth and the states of objects in view"
    used = {
        seen: perceives and config.perception != "noisy",
        f"{seen}, with noise": perceives and config.perception == "noisy",
        "the goal": config.planner == "goal",
        "instance masks, for pointing": not config.detector_file and not perceives,
        "instance masks of the classes that it has chosen, as input": sees_masks
        and not config.blind,
        "the scene, through answers": may_ask,
        "the goal and the recorded sub-goals, through answers": may_ask
        and _is_told_the_goal(config, answerer),
        GOAL_THROUGH_ANSWERS: may_ask and config.answerer in ("goal", "llm"),
        "recorded sub-goals, as its plan": config.planner == "recorded",
    }
    return [truth for truth, is_used in used.items() if is_used]


def is_teach_model(config: EvalConfig) -> bool:
    """Whether the agent is a class for TEACh's runner, which points for itself and cannot ask."""
    return "agent" in config.plugins and not missing_methods("--agent", config.agent, TeachModel)


def _untrained_agent(
    config: EvalConfig, corpus: Corpus, instances: Sequence[Instance]
) -> RolloutAgent:
    if config.agent == "stop":
        return StopAgent()
    if config.agent == "random":
        return RandomAgent(config.seed)
    if config.agent == "human":
        return HumanAgent(instances)
    assert config.agent == "expert"
    return ExpertAgent(instances, partial(corpus.twin_at, config.split))


def _confusion(config: EvalConfig) -> ConfusionMeasure:
    if config.confusion:
        return OutsideConfusion(config.confusion)
    # Other timings record the entropy too, and need no threshold for it.
    action, obj, gradient = (
        math.inf if value is None else value
        for value in (config.action_threshold, config.object_threshold, config.gradient_threshold)
    )
    return (
        GradientConfusion(gradient) if config.ask == "gradient" else EntropyConfusion(action, obj)
    )


def _policy(config: EvalConfig) -> AskingPolicy:
    if config.policy:
        return OutsidePolicy(config.policy)
    policies: dict[str, AskingPolicy] = {
        "fixed": FixedInterval(config.interval),
        "random": AtRandom(config.interval, config.seed),
        "start": AtStart(),
        "always": Always(),
    }
    return policies.get(config.ask, WhenConfused())
