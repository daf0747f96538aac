"""The whole agent as a LightningModule, which plays episodes under `Trainer.test`."""

import signal
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from types import FrameType
from typing import Any

from lightning import LightningModule
from torch import nn

from elba_pl.agents import eval_config, named_parts
from elba_pl.assembly.models import BuiltAgent, Models, answerer_knows_goal, open_models
from elba_pl.contracts.records import BROKEN, MEASURES, NET_SUCCESS, EpisodeRecord
from elba_pl.contracts.scene import Answerer
from elba_pl.evaluation.agents import build_answerer
from elba_pl.evaluation.episodes import EPISODE_SETTINGS, EpisodeDataModule
from elba_pl.evaluation.outside.text_agent import OutsideTextAgent
from elba_pl.learning import ranks
from elba_pl.llm.client import client_for
from elba_pl.rollout.metrics import RateMetric, UndefinedMetric, official_metrics
from elba_pl.settings.base import Preset
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.presets import amend, refuse_settings, refuse_unread
from elba_pl.storage.errors import ElbaError, Terminated
from elba_pl.storage.plugins import plugin_class
from elba_pl.training.bundle.bundle import SHIPPED

_GIVEN_ELSEWHERE = {
    **dict.fromkeys(EPISODE_SETTINGS, "Give it to the EpisodeDataModule."),
    **dict.fromkeys(("devices", "nodes", "precision"), "The Trainer decides that."),
    **dict.fromkeys(("out", "teach_files"), "It writes no files. elba_pl.evaluate does."),
    "weights": "Give the bundle as the first argument.",
}


class ELBAInferenceModule(LightningModule):
    """Plays an `EpisodeDataModule` under `Trainer.test`. Make one with `from_bundle`.

    It logs `test/sr`, `test/gc`, `test/sr_tlw`, `test/gc_tlw`, `test/questions` (a mean over
    episodes), `test/broken` (how many an exception or the simulator ended), and under a price
    `test/net_success`.

    Args:
        config: The agent's settings.
        models: Its trained modules.
        parts: Settings whose values may be a user's classes or objects.

    Attributes:
        records: The last test's episodes, from all ranks, in the order of their ids.
    """

    def __init__(
        self, config: EvalConfig, models: Models, parts: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__()
        self.records: list[EpisodeRecord] = []
        self.networks = nn.ModuleDict()  # for the Trainer to place on its device
        self.metrics = official_metrics(across_ranks=True)
        questions = RateMetric(MEASURES["consulted"], across_ranks=True)
        self.metrics.add_metrics({"questions": questions})
        if config.price is not None:
            self.metrics.add_metrics({"net_success": RateMetric(NET_SUCCESS, across_ranks=True)})
        self._config, self._models, self._parts = config, models, parts or {}
        self._prepared: tuple[EvalConfig, BuiltAgent, Answerer] | None = None
        self._broken = 0
        self._folder = Path()
        self._on_record: Callable[[EpisodeRecord], None] | None = None

    @classmethod
    def from_bundle(
        cls, folder: str | Path | None = None, *, preset: Preset | None = None, **settings: Any
    ) -> "ELBAInferenceModule":
        """Return the agent that a bundle of weights makes.

        Args:
            folder: What `elba train` or `elba_pl.save` wrote. Default: the shipped weights.
            preset: Gives the settings' defaults. Default: cpu, or cpu-et for a bundle of the
                paper's agent.
            **settings: The agent's settings of `elba_pl.evaluate`, such as `ask="gradient"`.
        """
        refuse_settings("from_bundle", settings, _GIVEN_ELSEWHERE)
        chosen = {name: value for name, value in (("preset", preset), ("weights", folder)) if value}
        with named_parts(settings) as names:
            config = eval_config(chosen | settings | names)
        if folder is None and config.preset not in SHIPPED:
            raise ElbaError(f"The preset {preset} ships no weights. Give a bundle's folder.")
        models = open_models(None, config)
        return cls(models.settled(config), models, {name: settings[name] for name in names})

    def prepare(self, episodes: EpisodeDataModule) -> tuple[EvalConfig, BuiltAgent, Answerer]:
        """Load the episodes, and build the agent for the next test. `setup` does so if need be.

        The config that it returns has the episodes' settings, and the thresholds.
        """
        models, config = self._models, episodes.load(self._config)
        corpus, instances = episodes.corpus, episodes.chosen.instances
        models.corpus = corpus
        answerer = build_answerer(config, corpus, instances)
        for name, spec in config.plugins.items():  # before training, as these find mistakes
            plugin_class(f"--{name}", spec)
        if not answerer_knows_goal(config, answerer):  # of a user's, no config could tell
            as_scene = replace(config, answerer="scene")
            refuse_unread(as_scene, as_scene.unread().keys() - config.unread().keys())
        config = models.settled(config)
        agent = models.build(config, instances, answerer)
        self.networks.update(models.networks)
        self._prepared = config, agent, answerer
        return self._prepared

    def write_to(self, folder: Path, on_record: Callable[[EpisodeRecord], None]) -> None:
        """Hand over each episode as it ends, in place of keeping it in `records`.

        Args:
            folder: Where `teach_files` go.
            on_record: Called on the rank that played the episode.
        """
        self._folder, self._on_record = folder, on_record

    def setup(self, stage: str) -> None:
        """Weights are loaded here, since gradients refuse those made in inference mode."""
        episodes = getattr(self.trainer, "datamodule", None)
        if not isinstance(episodes, EpisodeDataModule):
            raise ElbaError(
                "An ELBAInferenceModule needs episodes. Call trainer.test(module, "
                "datamodule=elba_pl.EpisodeDataModule(...))."
            )
        if names := episodes.resources.enter_context(named_parts(self._parts)):
            self._config = amend(self._config, names)
        config, built, answerer = self._prepared or self.prepare(episodes)
        self._prepared, self.records, self._broken = None, [], 0
        self.metrics.reset()
        self._client = client_for(config) if config.llm_url else None
        if self._client:
            self._client.reset_usage()
        episodes.open(config, built, answerer, self._folder)
        self._agent, self._engine = built.agent, episodes.engine

    def on_test_start(self) -> None:
        """Have SIGTERM leave at once, where Lightning's handler could wait for ever."""
        if self.trainer.world_size > 1:  # for the other ranks, which are at no such point
            signal.signal(signal.SIGTERM, partial(_leave, None))
        elif self._config.plugins and threading.current_thread() is threading.main_thread():
            # For the end of the tick, which a user's part may never reach.
            signal.signal(signal.SIGTERM, partial(_leave, signal.getsignal(signal.SIGTERM)))

    def test_step(self, batch: int, batch_idx: int) -> dict[str, list[EpisodeRecord]]:
        """Take one action in every running episode, and return those that ended."""
        records = self._engine.tick()
        for record in records:
            if isinstance(self._agent, OutsideTextAgent):
                self._agent.annotate(record)
            if self._client:
                record.llm = self._client.take_usage(record.instance_id)
            (self._on_record or self.records.append)(record)
            self._broken += record.ended_by in BROKEN
        if records:
            self.metrics.update(records)
        return {"records": records}

    def on_test_epoch_end(self) -> None:
        """The only point at which ranks meet, so their shards may be uneven, or empty."""
        self.records = sorted(chain(*ranks.gather(self.records)), key=lambda r: r.instance_id)
        self.metrics.update([])
        for name, metric in self.metrics.items():
            with suppress(UndefinedMetric):  # a resumed run's last episodes may have no open goal
                self.log(f"test/{name}", metric.compute().float(), sync_dist=True)
        self.log("test/broken", float(sum(ranks.gather(self._broken))), sync_dist=True)

    def configure_optimizers(self) -> None:
        raise ElbaError(
            "ELBAInferenceModule is not trainable. Train its parts, from elba_pl.build or with "
            "`elba train`."
        )


def _leave(earlier_handler: object, number: int, frame: FrameType | None) -> None:
    """Handle SIGTERM with an exception that no one takes for a part's own `sys.exit`."""
    if callable(earlier_handler):
        with suppress(SystemExit):
            earlier_handler(number, frame)
    raise Terminated
