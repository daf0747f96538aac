"""Validation rollouts while the Actioner trains."""

import logging
from functools import partial
from itertools import chain
from typing import Any

from lightning import Trainer

from elba_pl.agent.executors.config import ExecutorConfig
from elba_pl.contracts.records import BROKEN
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning import ranks
from elba_pl.learning.batches import spread
from elba_pl.learning.data import HELD_OUT, Stage
from elba_pl.learning.module import LearnedModule
from elba_pl.learning.parts import own_part
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.oracle.reference import RecordedPlanner
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.metrics import measure, official_metrics
from elba_pl.rollout.rules import Rules
from elba_pl.rollout.source import open_episodes
from elba_pl.training.architectures.base import ActionerArchitecture
from elba_pl.training.callbacks.board import has_board, show_picture
from elba_pl.training.callbacks.curves import Curves
from elba_pl.training.callbacks.film import film_strip

log = logging.getLogger(__name__)

_SLOTS = 64


class SuccessRateCurves(Curves):
    """Logs SR and GC of the silent agent after each epoch, and shows its first episode.

    The stream Actioner is handed the humans' sub-goals, so its curves leave the Planner out.
    """

    def __init__(self, corpus: Corpus, architecture: ActionerArchitecture[Any]) -> None:
        self.corpus, self.architecture = corpus, architecture

    def measure(self, trainer: Trainer, module: LearnedModule, stage: Stage) -> None:
        split, architecture = HELD_OUT[stage], self.architecture
        instances = spread(self.corpus.edh_instances(split), module.schedule.val_examples)
        actioner = architecture.actioner(module)
        agent = architecture.executor(
            actioner, partial(RecordedPlanner, instances), ExecutorConfig()
        )
        size, max_steps = actioner.config.frame_size, module.config.val_max_steps
        rules = Rules(size, max_steps, masks=architecture.sees_masks)
        episodes = open_episodes(self.corpus, split, own_part(instances), rules)
        engine = Engine(agent, SceneAnswerer(), episodes, _SLOTS)
        with trainer.precision_plugin.forward_context():
            records = engine.run()
        by_id = {record.instance_id: record for record in chain(*ranks.gather(records))}
        for record in (each for each in by_id.values() if each.ended_by in BROKEN):
            log.warning("Warning: %s broke: %s", record.instance_id, record.error_message)
        figures = measure(official_metrics().to(module.device), by_id.values())
        for name, value in figures.items():
            module.log(f"{stage}/{name}", value, prog_bar=name == "sr", sync_dist=True)
        if stage == "val" and has_board(trainer):
            start = self.corpus.twin_at(split, instances[0])
            show_picture(trainer, "episode", film_strip(start, by_id[instances[0].instance_id]))
