"""Episodes from a corpus."""

from collections.abc import Iterable, Iterator

from elba_pl.corpus.corpus import Corpus
from elba_pl.rollout.episode import Episode, Rules
from elba_pl.teach.instance import Instance


def open_episodes(
    corpus: Corpus, split: str, instances: Iterable[Instance], rules: Rules
) -> Iterator[Episode]:
    """Lazily, so that only running and queued episodes hold a world."""
    for instance in instances:
        yield Episode(instance, *corpus.open(split, instance.game_id), rules)
