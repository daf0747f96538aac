"""The episodes of an evaluation, as a DataModule."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from difflib import get_close_matches
from itertools import count, takewhile
from pathlib import Path
from typing import Any, Literal

from lightning import LightningDataModule

from elba_pl.corpus.corpus import Corpus, InstanceSet
from elba_pl.learning import ranks
from elba_pl.learning.batches import spread
from elba_pl.rollout.isolation import IsolatingEngine
from elba_pl.rollout.source import shard
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.presets import amend
from elba_pl.settings.workspace import open_corpus
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.stopwatch import phase
from elba_pl.teach.dataset import DatasetFolder
from elba_pl.teach.instance import Benchmark, Instance

EPISODE_SETTINGS = ("split", "limit", "data", "benchmark", "instances", "sample_games", "ids")


class EpisodeDataModule(LightningDataModule):
    """The episodes that an `ELBAInferenceModule` plays under `Trainer.test`.

    A batch is one tick: an action in every running episode. So their number is not known.

    Args:
        split: A folder under games/, or one of TEACh's divided splits.
        limit: Play this many instances, evenly spaced through the split.
        data: Dataset folder, which holds games/. Default: the synthetic sample.
        benchmark: edh, tfd or live.
        instances: official reads instance files, cut makes them from the games. Default: files
            if there are any.
        sample_games: Training games in the synthetic sample. Default: as the agent's preset says.
        ids: Play just these instances, whatever `limit` says.
    """

    corpus: Corpus  # this and `chosen` are there after `load`
    chosen: InstanceSet
    engine: IsolatingEngine  # while a test runs

    def __init__(
        self,
        split: str = EvalConfig.split,
        limit: int | None = None,
        data: str | Path | None = None,
        *,
        benchmark: Benchmark = "edh",
        instances: Literal["cut", "official"] | None = None,
        sample_games: int | None = None,
        ids: Sequence[str] | None = None,
    ) -> None:
        super().__init__()
        values = split, limit, data, benchmark, instances, sample_games, ids
        given = {k: v for k, v in zip(EPISODE_SETTINGS, values, strict=True) if v is not None}
        checked = amend(EvalConfig(), given)
        self._settings: dict[str, Any] = {name: getattr(checked, name) for name in given}
        self._open_corpus: Corpus | None = None
        self._skipped: Collection[str] = ()
        self.resources = ExitStack()  # the simulators; closed however a test ends

    @classmethod
    def of(cls, config: EvalConfig, corpus: Corpus) -> "EpisodeDataModule":
        """Return the episodes that an evaluation's settings choose from a corpus that is open."""
        episodes = cls(**{name: getattr(config, name) for name in EPISODE_SETTINGS})
        episodes._open_corpus = corpus
        return episodes

    def load(self, agent_config: EvalConfig) -> EvalConfig:
        """Find the instances, and return the agent's settings together with these."""
        config = replace(agent_config, **self._settings)
        if config.data and not self._open_corpus:
            DatasetFolder(config.data).check(config.split)
        self.corpus = corpus = self._open_corpus or open_corpus(config)
        choice = config.split, config.benchmark, config.instances
        with phase("loading"):
            if ranks.world_size() > 1:  # or each rank would start workers to cut the same games
                ranks.share(lambda: corpus.instances(*choice).source)
            found = corpus.instances(*choice)
        self.chosen = replace(found, instances=_chosen(found.instances, config))
        return config

    def skip(self, instance_ids: Collection[str]) -> None:
        """Leave out those that a stopped run has played."""
        self._skipped = instance_ids

    def remaining(self) -> list[Instance]:
        return [each for each in self.chosen.instances if each.instance_id not in self._skipped]

    def own_instances(self) -> list[Instance]:
        """Return this rank's share of those that remain. It may be empty."""
        return shard(self.remaining(), ranks.rank(), ranks.world_size())

    def test_dataloader(self) -> Iterator[int]:
        if not hasattr(self, "engine"):
            raise ElbaError(
                "Only an ELBAInferenceModule plays an EpisodeDataModule. Test a learned module on "
                "the DataModule that elba_pl.build returned with it."
            )
        return takewhile(lambda _: not self.engine.is_done, count())

    def teardown(self, stage: str) -> None:
        self.resources.close()

    def on_exception(self, exception: BaseException) -> None:
        self.resources.close()


def _chosen(instances: Sequence[Instance], config: EvalConfig) -> list[Instance]:
    if not config.ids:
        return spread(instances, config.limit)
    known = [each.instance_id for each in instances]
    if unknown := sorted(set(config.ids).difference(known)):
        nearest = ", ".join(get_close_matches(unknown[0], known, cutoff=0))
        raise ElbaError(
            f"--ids: {config.split} has no {config.benchmark} instance {', '.join(unknown[:5])}. "
            f"Check --split and --benchmark. The nearest ids are {nearest}."
        )
    return [each for each in instances if each.instance_id in config.ids]
