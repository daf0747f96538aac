"""A game's past as a timeline, and for each object class what was said of it and done with it.

A few thousand plans cannot teach a network to copy a hundred names. These features are the same
for every class, so what is learnt of mugs holds for watches.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.plans import Interaction, past_of, without_searching
from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.language.plans import mentions
from elba_pl.teach.actions import INTERACTIONS, TEXT
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES

Timeline = list[Utterance | Interaction]


def timeline_of(briefing: Briefing) -> Timeline:
    timeline: Timeline = []
    for _, group in groupby(past_of(briefing), type):
        run = list(group)
        timeline += (
            without_searching([event for event in run if isinstance(event, Interaction)]) or run
        )
    return timeline


def is_whole_game(briefing: Briefing) -> bool:
    """TfD gives the dialogue without the steps, though the Driver's own utterances are steps."""
    return TEXT not in briefing.actions and any(u.speaker == "Driver" for u in briefing.dialogue)


ClassFeatures = NDArray[np.float32]  # (timelines, classes, FEATURES)

FEATURES = 21
(
    _HELD, _ON, _OPEN, _SLICED, _PENDING, _JUST_NAMED, _JUST_USED,
    _COMMANDED, _LATELY_COMMANDED, _LATELY_NAMED, _EVER_NAMED, _NAMED_FIRST, _NAMED_LAST,
    _LATELY_TAKEN, _LATELY_FILLED, _EVER_TAKEN, _EVER_FILLED, _TAKEN_SINCE, _USED_SINCE,
    _JUST_PUT, _LATELY_USED,
) = range(FEATURES)  # fmt: skip
STATE_FEATURES = 7  # the first ones, which the recurrent network reads too
_PICKUP, _PLACE, _OPENS, _CLOSES, _TURNS_ON, _TURNS_OFF, _SLICES, _ = range(len(INTERACTIONS))


def class_features_of(events: Sequence[Utterance | Interaction]) -> ClassFeatures:
    """One row before the events, and one after each."""
    rows = [np.zeros((1, len(OBJECT_CLASSES), FEATURES), np.float32)]
    for event in events:
        class_features = rows[-1].copy()
        rows.append(class_features)
        if isinstance(event, Interaction):
            verb, target = INTERACTIONS.index(event.action), CLASS_INDEX[event.target]
            enter_interactions(class_features, np.array([verb]), np.array([target]))
        else:
            _enter_utterance(class_features, event)
    return np.concatenate(rows)


def held_classes(class_features: ClassFeatures) -> NDArray[np.intp]:
    return np.asarray(class_features[..., _HELD].argmax(-1))


def enter_interactions(
    class_features: ClassFeatures, verbs: NDArray[np.intp], targets: NDArray[np.intp]
) -> None:
    """One interaction in each timeline, in place. `verbs` index `INTERACTIONS`."""
    places = verbs == _PLACE
    class_features[places, :, _JUST_PUT] = class_features[places, :, _HELD]
    class_features[places | (verbs == _PICKUP), :, _HELD] = 0
    class_features[..., _JUST_USED] = 0
    class_features[..., [_LATELY_TAKEN, _LATELY_FILLED, _LATELY_USED]] *= 0.85
    class_features[np.arange(len(verbs)), targets] *= _KEPT[verbs]
    class_features[np.arange(len(verbs)), targets] += _SET[verbs]


def _enter_utterance(class_features: ClassFeatures, utterance: Utterance) -> None:
    rows, named = class_features[0], [CLASS_INDEX[name] for name in mentions(utterance.text)]
    rows[:, [_JUST_NAMED, _TAKEN_SINCE, _USED_SINCE]] = 0
    rows[:, _LATELY_NAMED] *= 0.85
    marks = [_JUST_NAMED, _LATELY_NAMED, _EVER_NAMED, _PENDING]
    if named and utterance.speaker == "Commander":
        rows[:, [_COMMANDED, _NAMED_FIRST, _NAMED_LAST]] = 0
        rows[:, _LATELY_COMMANDED] *= 0.6
        rows[named[0], _NAMED_FIRST] = rows[named[-1], _NAMED_LAST] = 1
        marks += [_COMMANDED, _LATELY_COMMANDED]
    rows[np.ix_(named, marks)] = 1


def _interaction_tables() -> tuple[ClassFeatures, ClassFeatures]:
    """By verb: which features of its object stay as they are, and which become 1."""
    raised = {
        _PICKUP: [_HELD, _LATELY_TAKEN, _EVER_TAKEN, _TAKEN_SINCE],
        _PLACE: [_LATELY_FILLED, _EVER_FILLED],
        _OPENS: [_OPEN],
        _TURNS_ON: [_ON],
        _SLICES: [_SLICED],
    }
    ones = np.zeros((len(INTERACTIONS), FEATURES), np.float32)
    ones[:, [_JUST_USED, _USED_SINCE, _LATELY_USED]] = 1
    for verb, features in raised.items():
        ones[verb, features] = 1
    kept = 1 - ones
    kept[:, _PENDING] = kept[_CLOSES, _OPEN] = kept[_TURNS_OFF, _ON] = 0
    return kept, ones


_KEPT, _SET = _interaction_tables()
