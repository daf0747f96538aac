"""The instances that an environment plays."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self, get_args
from weakref import WeakValueDictionary

import numpy as np

from elba_pl.env.checks import checked_choice
from elba_pl.settings.base import DataConfig
from elba_pl.settings.workspace import open_corpus
from elba_pl.storage.cache import cache_root
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.instance import Benchmark, Instance


class Start(NamedTuple):
    """An instance to play, with the seed of its answerer's mistakes."""

    instance: Instance
    seed: int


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
        self.benchmark: Benchmark = checked_choice("benchmark", benchmark, get_args(Benchmark))
        self.data = None if data is None else Path(data).absolute()
        self.split = split
        key = self.data, split, self.benchmark, cache_root()
        self._split = _open_splits.get(key) or _Split(self.data, split, self.benchmark)
        _open_splits[key] = self._split
        self.corpus, self.instances = self._split.corpus, self._split.instances
        if instance_ids is not None:
            self.instances = {name: self._named(name) for name in instance_ids}
        if not self.instances:
            raise ElbaError("instance_ids is empty. Name some instances, or leave it out.")
        self.ids = tuple(self.instances)

    def __deepcopy__(self, memo: object) -> Self:
        return self  # it never changes

    def _named(self, name: str) -> Instance:
        if name not in self.instances:
            raise ElbaError(f"{self.split} has no instance {name!r}. Choose from instance_ids.")
        return self.instances[name]

    def draw(self, rng: np.random.Generator, name: str | None = None) -> Start:
        """Return the instance that is named, or else a random one. Either way `rng` moves on."""
        drawn = self.ids[rng.integers(len(self.ids))]
        seed = int(rng.spawn(1)[0].integers(2**31))
        return Start(self._named(drawn if name is None else name), seed)
