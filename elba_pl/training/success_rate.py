"""Validation rollouts while the Actioner trains."""

from lightning import Callback, LightningModule, Trainer

from elba_pl.actioner.module import ActionerModule
from elba_pl.agent.silent import ActionerAgent
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning.batches import spread
from elba_pl.learning.data import VAL_SPLIT
from elba_pl.oracle.answerer import SceneAnswerer
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.episode import Rules
from elba_pl.rollout.metrics import measure, official_metrics
from elba_pl.rollout.source import open_episodes
from elba_pl.training.config import PATIENCE

_SLOTS = 64


class SuccessRateCurves(Callback):
    """Logs SR and GC of the silent agent after each validation."""

    def __init__(self, corpus: Corpus, max_traj_steps: int) -> None:
        self.corpus = corpus
        self.max_traj_steps = max_traj_steps

    def on_validation_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, ActionerModule)
        instances = spread(self.corpus.edh_instances(VAL_SPLIT), pl_module.schedule.val_examples)
        rules = Rules(pl_module.config.model.frame_size, self.max_traj_steps)
        episodes = open_episodes(self.corpus, VAL_SPLIT, instances, rules)
        engine = Engine(
            ActionerAgent(pl_module.actioner, PATIENCE), SceneAnswerer(), episodes, _SLOTS
        )
        records = []
        with trainer.precision_plugin.forward_context():
            while not engine.is_done:
                records += engine.tick()
        for name, value in measure(official_metrics(), records).items():
            pl_module.log(f"val/{name}", value, prog_bar=name == "sr")
