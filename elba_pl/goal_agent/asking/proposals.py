"""The questions about the goal that are worth weighing at one moment."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import compress

from elba_pl.contracts.goals import ALL, Condition
from elba_pl.goal_agent.asking.options import Option
from elba_pl.goal_agent.asking.prospects import Prospects
from elba_pl.language.questions import ABOUT, CHOOSE, CONFIRM, HOW_MANY, MISSING, WHAT_NEXT
from elba_pl.teach.lexicon import uncut_type

_LEAST, _SURE = 0.02, 0.95  # between these probabilities, a condition is in doubt
_LEAST_IF_CLOSED = 0.005  # no open question will bring an unlikely condition up
_CONFIRMED, _OBJECTS, _COUNTED = 6, 5, 2  # the most candidates of each kind
_ALTERNATIVES = 4  # the most in one question


def proposals(prospects: Prospects) -> list[Option]:
    """Return the candidates. Under closed questions there may be none."""
    variants: dict[object, list[tuple[float, Condition]]] = defaultdict(list)  # by their numbers
    for chance, each in zip(prospects.open_chances.tolist(), prospects.conditions, strict=True):
        variants[each[:3]].append((chance, each))
    chances = {max(own)[1]: sum(chance for chance, _ in own) for own in variants.values()}
    miscounts = {max(own)[1]: chances[max(own)[1]] - max(own)[0] for own in variants.values()}
    likely = _likeliest_first(chances, _LEAST_IF_CLOSED if prospects.is_closed else _LEAST)
    doubted = [each for each in likely if chances[each] < _SURE]
    counted = [each for each in _likeliest_first(miscounts, _LEAST) if each.number != ALL]
    planned = set(compress(prospects.conditions, prospects.is_planned))
    options = [
        *(Option.on(CONFIRM, (each,)) for each in doubted[:_CONFIRMED]),
        *(Option.on(CHOOSE, each) for each in _choices(doubted, planned) if len(each) > 1),
        *(Option.on(HOW_MANY, (each,)) for each in counted[:_COUNTED]),
    ]
    if not prospects.is_closed:
        names = list(dict.fromkeys(uncut_type(each.object) for each in likely))
        options += [Option(ABOUT, name) for name in names[:_OBJECTS]]
        options.append(Option(MISSING if prospects.is_idle else WHAT_NEXT))
    return list(dict.fromkeys(options))


def _likeliest_first(chances: Mapping[Condition, float], least: float) -> list[Condition]:
    return sorted((each for each in chances if chances[each] > least), key=lambda c: -chances[c])


def _choices(doubted: list[Condition], planned: set[Condition]) -> Iterator[tuple[Condition, ...]]:
    """Yield sets of alternatives: the likeliest, those not planned, and an object's places."""
    unplanned = [each for each in doubted if each not in planned]
    ends = [each for each in doubted if each.state in ("in", "held")]
    yield tuple(doubted[:_ALTERNATIVES])
    yield tuple(doubted[:_ALTERNATIVES][::-1])  # the first true one is named, so order matters
    yield tuple(unplanned[:2])
    yield tuple(unplanned[:_ALTERNATIVES])
    yield tuple(ends[:_ALTERNATIVES])
    for name in list(dict.fromkeys(each.object for each in ends))[:2]:
        yield tuple(each for each in ends if each.object == name)[:_ALTERNATIVES]
