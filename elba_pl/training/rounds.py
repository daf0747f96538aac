"""The stream Actioner's rounds of DAgger, as files in its folder, so that training resumes."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from elba_pl.actioner.stream.module import StreamModule
from elba_pl.actioner.stream.trajectory import write_trajectories
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning.data import TRAIN_SPLIT, VAL_SPLIT
from elba_pl.storage.cache import cached_path
from elba_pl.training.dagger import Round
from elba_pl.training.lessons import Lesson, Syllabus

# How often the expert's action is taken. Some help lets a learner reach later sub-goals.
_DEMONSTRATING, _CORRECTING = (1.0,), (0.0, 0.0, 0.3, 0.6)


class Rounds:
    def __init__(self, corpora: list[Corpus], module: StreamModule, folder: Path) -> None:
        """A second corpus is the synthetic one, and supplies its share of each round."""
        self._corpora, self._module, self._folder = corpora, module, folder

    def file(self, index: int) -> Path:
        return cached_path(self._folder / f"{index}.msgpack", lambda to: self._play(index, to))

    def val_file(self) -> Path:
        """Demonstrations in validation games."""
        lessons = Syllabus(self._corpora[0], VAL_SPLIT, 0).lessons(
            0, self._module.schedule.val_examples
        )
        return cached_path(
            self._folder / "val.msgpack", lambda to: self._write(to, lessons, _DEMONSTRATING, "val")
        )

    @cached_property
    def _syllabi(self) -> list[Syllabus]:
        seed = self._module.schedule.seed
        return [Syllabus(corpus, TRAIN_SPLIT, seed) for corpus in self._corpora]

    def _play(self, index: int, path: Path) -> None:
        config, seed = self._module.config.dagger, self._module.schedule.seed
        count = config.episodes if index else config.demonstrations
        start = config.demonstrations + (index - 1) * config.episodes if index else 0
        synthetic = round(count * config.synthetic_share) if len(self._corpora) > 1 else 0
        shares = zip(self._syllabi, (count - synthetic, synthetic), strict=False)
        lessons = chain(*(syllabus.lessons(start, share) for syllabus, share in shares))
        bar = tqdm(lessons, f"Round {index}", count, leave=False, unit="episode", disable=None)
        self._write(path, bar, _CORRECTING if index else _DEMONSTRATING, f"{seed} {index}")

    def _write(
        self, path: Path, lessons: Iterable[Lesson], help_rates: Sequence[float], key: str
    ) -> None:
        max_steps = self._module.config.dagger.max_steps
        write_trajectories(
            path, Round(self._module.actioner, help_rates, max_steps, key).play(lessons)
        )
