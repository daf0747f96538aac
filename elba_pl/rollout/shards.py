"""Which rank runs which episodes. None is run twice to make the shards even."""

from collections import Counter
from collections.abc import Sequence

from elba_pl.teach.instance import Instance


def shard(instances: Sequence[Instance], rank: int, ranks: int) -> list[Instance]:
    """A game's instances stay together, as they share its file and much of their dialogue."""
    loads, owners = [0] * ranks, {}
    for game_id, count in Counter(each.game_id for each in instances).most_common():
        owners[game_id] = lightest = loads.index(min(loads))
        loads[lightest] += count
    return [each for each in instances if owners[each.game_id] == rank]
