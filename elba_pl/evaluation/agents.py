"""The agents that have no bundle, which are the baselines and a user's own, and the answerers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from elba_pl.agent.baselines import RandomAgent, StopAgent
from elba_pl.assembly.models import DEFAULT_FRAME_SIZE, BuiltAgent, Models
from elba_pl.contracts.scene import Answerer, Scene, sees_goal
from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.outside.agent import OutsideAgent, OutsideModel, TeachModel
from elba_pl.evaluation.outside.answerer import named_answerer
from elba_pl.evaluation.outside.text_agent import OutsideTextAgent
from elba_pl.goal_agent.text.episode import is_text_agent
from elba_pl.learning.batches import spread
from elba_pl.llm.client import client_for
from elba_pl.llm.commander import LLMCommander
from elba_pl.llm.config import LLMConfig
from elba_pl.oracle.answerers.config import AnswererConfig
from elba_pl.oracle.answerers.controls import TamperedAnswerer
from elba_pl.oracle.answerers.goal.scene import commander_scene
from elba_pl.oracle.experts.expert import ExpertAgent, HumanAgent
from elba_pl.perception.config import PerceptionConfig
from elba_pl.rollout.rules import Rules
from elba_pl.settings.evaluation import EvalConfig, OtherConfig, PointingConfig
from elba_pl.settings.presets import configure
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.plugins import missing_methods
from elba_pl.storage.settings import Settings
from elba_pl.teach.instance import Instance

_FOREIGN_ROOMS = 64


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


class OtherAgents(Models):
    def build(
        self,
        config: OtherConfig,
        instances: Sequence[Instance] = (),
        answerer: Answerer | None = None,
    ) -> BuiltAgent:
        if "agent" not in config.plugins:
            return self._baseline(config, instances)
        if is_text_agent(config.agent):
            _refuse(config, PointingConfig, "a text agent's skills click for it")
            texter = OutsideTextAgent(config)
            size, sees_frames = texter.frame_size or DEFAULT_FRAME_SIZE, bool(texter.frame_size)
            shown = Rules(size, sees_frames=sees_frames, sees_history=False)
            return BuiltAgent(texter, shown).perceiving(config).answered(config, answerer)
        if config.answerer != "llm":
            _refuse(config, LLMConfig, "only a text agent is given the language model")
        if missing_methods("--agent", config.agent, TeachModel):
            agent = OutsideAgent(config.agent, DEFAULT_FRAME_SIZE)
            built = BuiltAgent(agent, Rules(agent.frame_size)).pointing(config)
            if agent.perceives:
                return built.perceiving(config).answered(config, answerer)
            _refuse(config, PerceptionConfig, "this agent is shown only frames")
            return built.answered(config, answerer)
        _refuse(config, PerceptionConfig, "this agent is shown only frames")
        _refuse(config, PointingConfig, "a model for TEACh's runner points for itself")
        _refuse(config, AnswererConfig, "a model for TEACh's runner asks nothing")
        model = OutsideModel(config.agent, instances)
        return BuiltAgent(model, Rules(OutsideModel.frame_size), slots=1)

    def _baseline(self, config: OtherConfig, instances: Sequence[Instance]) -> BuiltAgent:
        blind = Rules(DEFAULT_FRAME_SIZE, sees_frames=False, sees_history=False)
        if config.agent == "human":
            return BuiltAgent(HumanAgent(instances), blind, ("recorded future",))
        if config.agent == "expert":
            assert self.corpus is not None
            start = partial(self.corpus.twin_at, config.split)
            expert = ExpertAgent(instances, start, config.seed if config.sim == "rough" else None)
            return BuiltAgent(expert, blind, ("recorded sub-goals", "the whole scene"))
        return BuiltAgent(
            StopAgent() if config.agent == "stop" else RandomAgent(config.seed), blind
        )


def _refuse(config: OtherConfig, group: type[Settings], reason: str) -> None:
    """Refuse the settings that only the user's class shows to be unread."""
    usual = configure(OtherConfig, config.preset)
    for name, value in group.values_in(config).items():
        if value != getattr(usual, name):
            raise ElbaError(f"--{name.replace('_', '-')} is not read: {reason}. Leave it out.")
