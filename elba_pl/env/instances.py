"""The instances that an environment plays, and the episodes that it opens on them."""

from collections.abc import Iterable
from pathlib import Path
from typing import cast, get_args
from weakref import WeakValueDictionary

import numpy as np

from elba_pl.corpus.corpus import Corpus
from elba_pl.rollout.episode import Episode
from elba_pl.rollout.rules import Rules
from elba_pl.settings.base import DataConfig
from elba_pl.settings.workspace import open_corpus
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Twin
from elba_pl.storage.cache import cache_root
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.instance import Benchmark, Instance


class _Split:
    def __init__(self, data: Path | None, split: str, benchmark: Benchmark) -> None:
        self.corpus = open_corpus(DataConfig(data))
        found = self.corpus.instances(split, benchmark).instances
        self.instances = {instance.instance_id: instance for instance in found}


# TEACh's training split takes seconds to read, so environments that are open together share it.
_open_splits: WeakValueDictionary[tuple[object, ...], _Split] = WeakValueDictionary()


class InstancePool:
    """The instances of a split, or some of them.

    Args:
        data: The dataset folder. Default: the synthetic sample.
        split: The split whose instances are played.
        benchmark: `edh`, `tfd` or `live`, in any case.
        instance_ids: Only these. Default: all.
    """

    def __init__(
        self,
        data: str | Path | None,
        split: str,
        benchmark: str,
        instance_ids: Iterable[str] | None = None,
    ) -> None:
        if (name := str(benchmark).lower()) not in get_args(Benchmark):
            raise ElbaError(f"benchmark is {benchmark!r}. Give {', '.join(get_args(Benchmark))}.")
        self.data = None if data is None else Path(data).absolute()
        self.split, self.benchmark = split, cast(Benchmark, name)
        key = self.data, split, name, cache_root()
        self._split = _open_splits.get(key) or _Split(self.data, split, self.benchmark)
        _open_splits[key] = self._split
        self.instances = self._split.instances
        if instance_ids is not None:
            self.instances = {name: self.named(name) for name in instance_ids}
        if not self.instances:
            raise ElbaError("instance_ids is empty. Name some instances, or leave it out.")
        self.ids = tuple(self.instances)

    @property
    def corpus(self) -> Corpus:
        return self._split.corpus

    def named(self, name: str) -> Instance:
        if name not in self.instances:
            raise ElbaError(f"{self.split} has no instance {name!r}. Choose from instance_ids.")
        return self.instances[name]

    def draw(self, rng: np.random.Generator, name: str | None = None) -> Instance:
        """Return the instance that is named, or else a random one. Either way `rng` moves on."""
        drawn = self.ids[rng.integers(len(self.ids))]
        return self.named(drawn if name is None else name)

    def open(self, instance: Instance, rules: Rules) -> tuple[Episode, Twin]:
        """Return an episode and its twin, from the stored start. Its briefing has no frames."""
        assert rules.history_frame_size is None, "past frames would take a replay"
        game, twin = self.corpus.start(self.split, instance)
        return Episode(instance, game, Driver(twin), rules, is_replayed=True), twin


def transcript_of(instance: Instance) -> str:
    """Return the recorded dialogue, with a `Speaker: text` line for each utterance."""
    return "\n".join(f"{speaker}: {text}" for speaker, text in instance.dialog_history)
