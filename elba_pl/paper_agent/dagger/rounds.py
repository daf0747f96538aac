"""The listening E.T.'s rounds of DAgger, as files in its folder, so that training resumes."""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import chain, islice
from pathlib import Path

import msgspec
from tqdm import tqdm

from elba_pl.corpus.corpus import Corpus
from elba_pl.language.questions import WHAT_NEXT
from elba_pl.learning import ranks
from elba_pl.learning.batches import chunks
from elba_pl.learning.data import HELD_OUT, TRAIN_SPLIT, ScheduledData, Stage, batch_stream
from elba_pl.learning.module import Pace
from elba_pl.paper_agent.actioner.listening.module import (
    ListeningModule,
    Shown,
    Trajectory,
    collate,
    varied,
)
from elba_pl.paper_agent.dagger.play import Round, TaskSampler
from elba_pl.storage.atomic import staged
from elba_pl.storage.cache import is_sound, write_checksums
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import keyed_random

# How often the expert's action is taken. Some help lets a learner reach later sub-goals.
_DEMONSTRATING, _CORRECTING = (1.0, 0.9, 0.75), (0.0, 0.0, 0.3, 0.6)


class Rounds(ScheduledData):
    """Plays each round once, on all ranks at the same time, and reads it from its file after that.

    Args:
        corpora: The games. A second corpus is the synthetic one, which has a share of each round.
        module: The learner, as it stands when a round is first asked for.
        folder: Where the rounds are stored. Without it, none is.
    """

    is_heavy = True
    collate = staticmethod(collate)

    def __init__(self, corpora: list[Corpus], module: ListeningModule, folder: Path | None) -> None:
        super().__init__(module.schedule)
        self._corpora, self._module, self._folder = corpora, module, folder
        self._config = module.config.dagger
        self._stored = cache(self._read_or_play)

    def epoch_batches(self, pace: Pace) -> list[list[Shown]]:
        """Draw from all the rounds so far."""
        rounds = range(1 + pace.epoch if self._config.episodes else 1)
        examples, seed = [each for n in rounds for each in self._stored(n)], self.schedule.seed
        stream = batch_stream(
            [sum(1 + bool(step.heard) for step in each.steps) for each in examples],
            self.schedule.batch_size,
            keyed_random(seed, "epoch", pace.epoch).getrandbits(32),
        )
        batches = islice(stream, pace.taken, pace.taken + pace.length)
        # Drawn here and for whole batches, so that neither workers nor ranks change a draw.
        rng = keyed_random(seed, "variations", pace.epoch)
        return [[varied(examples[i], rng) for i in batch] for batch in batches]

    def held_out_batches(self, stage: Stage) -> list[list[Shown]]:
        examples = sorted(self._stored(stage), key=lambda each: len(each.steps))
        return chunks(list(map(Shown, examples)), self.schedule.batch_size)

    def _held_out(self, stage: Stage) -> list[Trajectory]:
        """Demonstrations in held-out games, played by one rank as by a single process."""
        sampler = TaskSampler(self._corpora[0], HELD_OUT[stage], 0, self._config.hears)
        return self._round((1.0,), stage).play(sampler.tasks(0, self.schedule.val_examples))

    @cached_property
    def _samplers(self) -> list[TaskSampler]:
        seed, hears = self.schedule.seed, self._config.hears
        return [TaskSampler(corpus, TRAIN_SPLIT, seed, hears) for corpus in self._corpora]

    def training(self, index: int) -> list[Trajectory]:
        """Play a round. Round 0 is the expert's demonstrations; the learner plays the rest.

        Each rank plays a stretch of it, and so opens few games.
        """
        config, seed = self._config, self.schedule.seed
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

    def _read_or_play(self, name: int | Stage) -> list[Trajectory]:
        path = self._folder and self._folder / f"{name}.msgpack"
        if path and ranks.share(path.exists):
            remedy = "Delete it to play that round again."
            if not is_sound(path):
                raise ElbaError(f"{path}: it is damaged. {remedy}")
            try:
                return msgspec.msgpack.decode(path.read_bytes(), type=list[Trajectory])
            except msgspec.DecodeError as error:
                raise ElbaError(f"{path}: {error}. {remedy}") from error
        if isinstance(name, int):
            played = self.training(name)
        else:
            played = ranks.share(lambda: self._held_out(name))
        if path:
            ranks.share(lambda: _write(path, played))
        return played


def _write(path: Path, trajectories: list[Trajectory]) -> None:
    with staged(path) as draft:
        draft.write_bytes(msgspec.msgpack.encode(trajectories))
        write_checksums(draft, path)
