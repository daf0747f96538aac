"""Validation rollouts while the Actioner trains."""

import logging
from functools import partial
from itertools import chain

from lightning import Callback, LightningModule, Trainer

from elba_pl.actioner.et.module import ActionerModule
from elba_pl.actioner.stream.module import StreamModule
from elba_pl.agent.executors.config import IN_TRAINING
from elba_pl.agent.executors.et import ETExecutor
from elba_pl.agent.executors.stream import StreamExecutor
from elba_pl.contracts.agent import RolloutAgent
from elba_pl.contracts.records import BROKEN
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning import ranks
from elba_pl.learning.batches import spread
from elba_pl.learning.data import VAL_SPLIT
from elba_pl.learning.parts import own_part
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.oracle.reference import RecordedPlanner
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.metrics import measure, official_metrics
from elba_pl.rollout.rules import Rules
from elba_pl.rollout.source import open_episodes
from elba_pl.training.callbacks.board import show_picture
from elba_pl.training.callbacks.film import film_strip

log = logging.getLogger(__name__)

_SLOTS = 64


class SuccessRateCurves(Callback):
    """Logs SR and GC of the silent agent after each epoch, and shows its first episode.

    The stream Actioner is handed the humans' sub-goals, so its curves leave the Planner out.
    """

    def __init__(self, corpus: Corpus, max_traj_steps: int) -> None:
        self.corpus = corpus
        self.max_traj_steps = max_traj_steps

    def on_validation_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, ActionerModule | StreamModule)
        instances = spread(self.corpus.edh_instances(VAL_SPLIT), pl_module.schedule.val_examples)
        make_planner = partial(RecordedPlanner, instances)
        agent: RolloutAgent
        if isinstance(pl_module, StreamModule):
            agent = StreamExecutor(pl_module.actioner, make_planner, IN_TRAINING)
        else:
            agent = ETExecutor(pl_module.actioner, make_planner, IN_TRAINING)
        size, masks = pl_module.actioner.config.frame_size, isinstance(agent, StreamExecutor)
        rules = Rules(size, self.max_traj_steps, masks=masks)
        episodes = open_episodes(self.corpus, VAL_SPLIT, own_part(instances), rules)
        engine = Engine(agent, SceneAnswerer(), episodes, _SLOTS)
        with trainer.precision_plugin.forward_context():
            records = engine.run()
        by_id = {record.instance_id: record for record in chain(*ranks.gather(records))}
        for record in (each for each in by_id.values() if each.ended_by in BROKEN):
            log.warning("Warning: %s broke: %s", record.instance_id, record.error_message)
        figures = measure(official_metrics().to(pl_module.device), by_id.values())
        for name, value in figures.items():
            pl_module.log(f"val/{name}", value, prog_bar=name == "sr", sync_dist=True)
        if ranks.is_first():
            start = self.corpus.twin_at(VAL_SPLIT, instances[0])
            show_picture(trainer, "episode", film_strip(start, by_id[instances[0].instance_id]))
