"""What the condition head reads: bags of words, and for each class what was said and done."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.plans import Interaction
from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.goal_agent.belief.counts import amount_before
from elba_pl.goal_agent.belief.wording import hashed, words_of
from elba_pl.language import class_features
from elba_pl.language.past import Timeline, timeline_of
from elba_pl.teach.actions import INTERACTIONS, TEXT, Action
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES, classes_of

FIELDS = 7
_LAST, _NEW, _RECENT, _ALL, _DRIVER, _DONE, _LAST_DONE = range(FIELDS)

_VERBS = ("put", "get", "clean", "slice", "cook", "is")
_DESTINATIONS = {
    "Plate": 0, "Bowl": 0, "Sink": 1, "Microwave": 2, "Toaster": 2, "Pan": 2, "Pot": 2,
    "StoveBurner": 2, "CoffeeMachine": 3,
}  # fmt: skip
_NEWLY_NAMED, _SEVERAL, _AFTER_ON, _PUT_ON, _PUT, _IN_GROUP, _TAKEN, _POURED, _LAST_FILLED = range(
    9
)
_BY_VERB, _BY_DESTINATION = 9, 9 + len(_VERBS)
_EXTRA = _BY_DESTINATION + 4
FEATURES = class_features.FEATURES + _EXTRA


class Situation(NamedTuple):
    hashes: NDArray[np.int64]
    fields: NDArray[np.int64]  # the bag of each word
    weights: NDArray[np.float32]
    classes: NDArray[np.float32]  # (OBJECT_CLASSES, FEATURES)


def situation_of(briefing: Briefing) -> Situation:
    timeline = timeline_of(briefing)
    hashes, fields, weights = zip(*_words(briefing, timeline), strict=True)
    classes = np.hstack([class_features.class_features_of(timeline)[-1], _extras(timeline)])
    return Situation(np.array(hashes), np.array(fields), np.array(weights, np.float32), classes)


def _words(briefing: Briefing, timeline: Timeline) -> list[tuple[int, int, float]]:
    bags: list[dict[str, float]] = [{} for _ in range(FIELDS)]
    orders = replies = done = 0
    for event in reversed(timeline):
        if isinstance(event, Interaction):
            bags[_DONE].setdefault(f"{event.action} {event.target}", max(0.3, 0.85**done))
            bags[_LAST_DONE].setdefault(f"did {event.action} {event.target}", 0.5**done)
            done += 1
            continue
        if event.speaker == "Commander":
            weights = {_LAST: orders == 0, _NEW: done == 0, _RECENT: 0.7**orders, _ALL: 1.0}
            orders += 1
        else:
            weights = {_DRIVER: 0.4**replies * 0.7**done}
            replies += 1
        for field, weight in weights.items():
            for word in words_of(event.text) if weight > 0.05 else ():
                bags[field].setdefault(word.name or word.text, weight)
    moves = [action for action in briefing.actions if action != TEXT]
    since = next(
        (n for n, action in enumerate(reversed(moves)) if action in INTERACTIONS), len(moves)
    )
    speaker = briefing.dialogue[-1].speaker if briefing.dialogue else ""
    bags[_LAST_DONE] |= {f"moved {since.bit_length()}": 0.5, f"spoke {speaker}": 0.5}
    return [
        (hashed(word), field, weight / sum(bag.values()) ** 0.5)
        for field, bag in enumerate(bags)
        for word, weight in bag.items()
        if weight > 0.05
    ]


def _extras(timeline: Timeline) -> NDArray[np.float32]:
    """Return what `class_features` leaves out: how classes were named and moved."""
    rows = np.zeros((len(OBJECT_CLASSES), _EXTRA), np.float32)
    held = 0
    for event in timeline:
        if isinstance(event, Utterance):
            if event.speaker == "Commander":
                _enter_order(rows, event.text)
            continue
        rows[:, _NEWLY_NAMED] *= 0.5
        target = CLASS_INDEX[event.target]
        if event.action == Action.PICKUP:
            held = target
            rows[held, _TAKEN] += 0.3
        elif event.action == Action.POUR:
            rows[held, _POURED] = 1
        elif event.action == Action.PLACE:
            rows[:, _LAST_FILLED] *= 0.5
            rows[target, _LAST_FILLED] = 1
            if event.target in _DESTINATIONS:
                rows[held, _BY_DESTINATION + _DESTINATIONS[event.target]] += 0.5
    return rows.clip(max=2)


def _enter_order(rows: NDArray[np.float32], text: str) -> None:
    line, verb = words_of(text), None
    if any(word.name for word in line):
        rows[:, [_SEVERAL, _AFTER_ON, *range(_BY_VERB, _BY_DESTINATION)]] *= 0.7
    for at, word in enumerate(line):
        verb = word.text if word.text in _VERBS else verb
        if word.name is None:
            continue
        is_after_on = any(other.text in ("on", "in", "to") for other in line[max(0, at - 3) : at])
        marks = [_NEWLY_NAMED] + [_AFTER_ON] * is_after_on
        marks += [_BY_VERB + _VERBS.index(verb)] if verb else []
        marks += [_PUT_ON if is_after_on else _PUT] * (verb == "put")
        marks += [_SEVERAL] * (amount_before(line, at) in ("2", "3", "4", "5"))
        marks += [_IN_GROUP] * (word.name not in CLASS_INDEX)
        rows[np.ix_(_members(word.name), marks)] = 1


@cache
def _members(name: str) -> Sequence[int]:
    return [index for index, each in enumerate(OBJECT_CLASSES) if name in classes_of(each)]
