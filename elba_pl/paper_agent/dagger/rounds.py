"""The listening E.T.'s rounds of DAgger, as files in its folder, so that training resumes."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

import msgspec
from tqdm import tqdm

from elba_pl.corpus.corpus import Corpus
from elba_pl.language.questions import WHAT_NEXT
from elba_pl.learning import ranks
from elba_pl.learning.data import HELD_OUT, TRAIN_SPLIT, Stage
from elba_pl.paper_agent.actioner.listening.module import ListeningModule, Trajectory
from elba_pl.paper_agent.dagger.play import Round
from elba_pl.paper_agent.dagger.tasks import TaskSampler
from elba_pl.storage.atomic import staged
from elba_pl.storage.cache import is_sound, write_checksums
from elba_pl.storage.errors import ElbaError

# How often the expert's action is taken. Some help lets a learner reach later sub-goals.
_DEMONSTRATING, _CORRECTING = (1.0, 0.9, 0.75), (0.0, 0.0, 0.3, 0.6)


class Rounds:
    """Plays each round once, and reads it from its file after that.

    Args:
        corpora: The games. A second corpus is the synthetic one, which has a share of each round.
        module: The learner, as it stands when a round is first asked for.
        folder: Where the rounds are stored. Without it, none is.
    """

    def __init__(self, corpora: list[Corpus], module: ListeningModule, folder: Path | None) -> None:
        self._corpora, self._module, self._folder = corpora, module, folder
        self._config = module.config.dagger

    def training(self, index: int) -> list[Trajectory]:
        """Return a round. Round 0 is the expert's demonstrations; the learner plays the rest."""
        return self._stored(str(index), lambda: self._play(index))

    def held_out(self, stage: Stage) -> list[Trajectory]:
        """Demonstrations in held-out games, played by one rank as by a single process."""

        def play() -> list[Trajectory]:
            sampler = TaskSampler(self._corpora[0], HELD_OUT[stage], 0, self._config.hears)
            tasks = sampler.tasks(0, self._module.schedule.val_examples)
            return self._round((1.0,), stage).play(tasks)

        return self._stored(stage, lambda: ranks.share(play))

    @cached_property
    def _samplers(self) -> list[TaskSampler]:
        seed = self._module.schedule.seed
        return [
            TaskSampler(corpus, TRAIN_SPLIT, seed, self._config.hears) for corpus in self._corpora
        ]

    def _play(self, index: int) -> list[Trajectory]:
        """Each rank plays a stretch of the round, and so opens few games."""
        config, seed = self._config, self._module.schedule.seed
        count = config.episodes if index else config.demonstrations
        start = config.demonstrations + (index - 1) * config.episodes if index else 0
        synthetic = round(count * config.synthetic_share) if len(self._corpora) > 1 else 0
        first, last = (count * (ranks.rank() + end) // ranks.world_size() for end in (0, 1))
        real = count - synthetic
        stretches = range(first, min(last, real)), range(max(first - real, 0), last - real)
        tasks = chain.from_iterable(
            sampler.tasks(start + stretch.start, len(stretch))
            for sampler, stretch in zip(self._samplers, stretches, strict=False)
        )
        is_hidden = None if ranks.is_first() else True
        label = f"Round {index}"
        bar = tqdm(tasks, label, last - first, leave=False, unit="episode", disable=is_hidden)
        player = self._round(_CORRECTING if index else _DEMONSTRATING, f"{seed} {index}")
        was_training = self._module.training
        self._module.eval()
        played = player.play(bar, first)
        self._module.train(was_training)
        return list(chain.from_iterable(ranks.gather(played)))

    def _round(self, help_rates: Sequence[float], key: str) -> Round:
        actioner, questions = self._module.actioner, self._questions if self._config.hears else []
        return Round(actioner, help_rates, self._config.max_steps, key, questions)

    @cached_property
    def _questions(self) -> list[str]:
        asked = (each.question for each in self._corpora[0].exchanges(TRAIN_SPLIT))
        return [*asked, WHAT_NEXT.question().text]

    def _stored(self, name: str, play: Callable[[], list[Trajectory]]) -> list[Trajectory]:
        if self._folder is None:
            return play()
        path = self._folder / f"{name}.msgpack"
        if ranks.share(path.exists):
            remedy = "Delete it to play that round again."
            if not is_sound(path):
                raise ElbaError(f"{path}: it is damaged. {remedy}")
            try:
                return msgspec.msgpack.decode(path.read_bytes(), type=list[Trajectory])
            except msgspec.DecodeError as error:
                raise ElbaError(f"{path}: {error}. {remedy}") from error
        played = play()
        ranks.share(lambda: _write(path, played))
        return played


def _write(path: Path, trajectories: list[Trajectory]) -> None:
    with staged(path) as draft:
        draft.write_bytes(msgspec.msgpack.encode(trajectories))
        write_checksums(draft, path)
