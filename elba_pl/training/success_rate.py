"""Validation rollouts while the Actioner trains."""

import torch
from lightning import Callback, LightningModule, Trainer

from elba_pl.actioner.module import ActionerModule
from elba_pl.actioner.stream.module import StreamModule
from elba_pl.agent.follower import FollowerAgent, Following
from elba_pl.agent.silent import ActionerAgent
from elba_pl.contracts.agent import Agent
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning.batches import spread
from elba_pl.learning.data import VAL_SPLIT
from elba_pl.learning.module import LearnedModule
from elba_pl.oracle.answerer import SceneAnswerer
from elba_pl.oracle.reference import RecordedPlanner
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.episode import Rules
from elba_pl.rollout.metrics import measure, official_metrics
from elba_pl.rollout.source import open_episodes
from elba_pl.teach.instance import EdhInstance
from elba_pl.training.config import PATIENCE

_SLOTS = 64


class SuccessRateCurves(Callback):
    """Logs SR and GC of the silent agent after each epoch.

    The stream Actioner is handed the humans' sub-goals, so its curves leave the Planner out.
    """

    def __init__(self, corpus: Corpus, max_traj_steps: int) -> None:
        self.corpus = corpus
        self.max_traj_steps = max_traj_steps

    def on_validation_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, ActionerModule)
        rules = Rules(pl_module.config.model.frame_size, self.max_traj_steps)
        self._log(trainer, pl_module, ActionerAgent(pl_module.actioner, PATIENCE), rules)

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if isinstance(pl_module, StreamModule):  # it has no validation set but these episodes
            planner = RecordedPlanner(self._instances(pl_module))
            agent = FollowerAgent(pl_module.actioner, planner, Following(replans=0))
            rules = Rules(pl_module.config.stream.frame_size, self.max_traj_steps, masks=True)
            self._log(trainer, pl_module, agent, rules)

    def _instances(self, module: LearnedModule) -> list[EdhInstance]:
        return spread(self.corpus.edh_instances(VAL_SPLIT), module.schedule.val_examples)

    def _log(self, trainer: Trainer, module: LearnedModule, agent: Agent, rules: Rules) -> None:
        episodes = open_episodes(self.corpus, VAL_SPLIT, self._instances(module), rules)
        engine = Engine(agent, SceneAnswerer(), episodes, _SLOTS)
        records = []
        with torch.no_grad(), trainer.precision_plugin.forward_context():
            while not engine.is_done:
                records += engine.tick()
        for name, value in measure(official_metrics(), records).items():
            module.log(f"val/{name}", value, prog_bar=name == "sr")
