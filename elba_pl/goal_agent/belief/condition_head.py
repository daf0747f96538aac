"""The condition head: an ensemble that names the conditions of a goal one after another.

Each condition is three choices: an object (or the end of the goal), an outcome and a number.
Tensors have the ensemble's members first, so that all of them run in one product.
"""

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple, get_args

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from elba_pl.contracts.goals import Condition, State
from elba_pl.contracts.plans import Interaction
from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.goal_agent.belief.cues import amount_before, hashed, words_of
from elba_pl.goal_agent.belief.slots import PLACES
from elba_pl.goal_agent.config import BeliefShape
from elba_pl.language import class_features
from elba_pl.language.class_features import Timeline, timeline_of
from elba_pl.teach.actions import INTERACTIONS, TEXT, Action
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES, classes_of, uncut_type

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


END = 0  # as an object: the goal has no more conditions
_PIECES = "AppleSliced BreadSliced EggCracked LettuceSliced PotatoSliced TomatoSliced".split()
OBJECTS = (*OBJECT_CLASSES, *_PIECES)
_PLACES = [place for place in PLACES if place in CLASS_INDEX]
OUTCOMES: tuple[tuple[State | Literal["in"], str | None], ...] = (
    *((state, None) for state in get_args(State)),
    *(("in", place) for place in _PLACES),
)
MOST = 7  # objects in a condition
_HELD = OUTCOMES.index(("held", None))
_CLASS_OF_OBJECT = [CLASS_INDEX[uncut_type(name)] for name in OBJECTS]
_CLASS_OF_OUTCOME = [CLASS_INDEX[place or "None"] for _, place in OUTCOMES]
_WORD_WIDTH, _CLASS_WIDTH = 24, 12
_NEVER = -1e4

Code = tuple[int, int, int]  # indices: object, outcome, number


def code_of(condition: Condition) -> Code | None:
    """Return a condition's three choices; None if the head has no such object or outcome."""
    outcome = (condition.state, condition.place)
    if condition.object not in OBJECTS[1:] or outcome not in OUTCOMES:
        return None
    number = min(max(condition.number, 1), MOST)
    return OBJECTS.index(condition.object), OUTCOMES.index(outcome), number - 1


def condition_of(code: Code) -> Condition:
    return Condition(OBJECTS[code[0]], *OUTCOMES[code[1]], code[2] + 1)


def padded(goals: Sequence[Sequence[Code]]) -> Tensor:
    """Return (goals, longest + 1, 3), in which every goal is followed by at least one `END`."""
    size = max(map(len, goals)) + 1
    return torch.from_numpy(np.array([[*g, *[(END, 0, 0)] * (size - len(g))] for g in goals]))


class Situations(NamedTuple):
    hashes: Tensor
    fields: Tensor  # counted through the batch
    weights: Tensor
    classes: Tensor  # (episodes, classes, FEATURES)

    @classmethod
    def of(cls, each: Sequence[Situation]) -> "Situations":
        arrays = (
            np.concatenate([one.hashes for one in each]),
            np.concatenate([one.fields + row * FIELDS for row, one in enumerate(each)]),
            np.concatenate([one.weights for one in each]),
            np.stack([one.classes for one in each]),
        )
        return cls(*map(torch.from_numpy, arrays))


class Partial(NamedTuple):
    """Goals in the making, one a row."""

    state: Tensor  # (members, rows, width)
    episodes: Tensor  # (rows,)
    named: Tensor  # (rows, conditions, 3): the codes so far, padded with `END`

    def take(self, rows: Tensor) -> "Partial":
        return Partial(self.state[:, rows], self.episodes[rows], self.named[rows])


class _Linears(nn.Module):
    def __init__(self, members: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter((torch.rand(members, inputs, outputs) * 2 - 1) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(members, 1, outputs))

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, inputs.expand(len(self.weight), -1, -1), self.weight)


class ConditionHead(nn.Module):
    def __init__(self, shape: BeliefShape) -> None:
        super().__init__()
        members, width = shape.members, shape.width

        def table(rows: int, columns: int = width) -> nn.Parameter:
            return nn.Parameter(torch.randn(members, rows, columns) * 0.2)

        self.dropout = shape.dropout
        self.words = table(shape.word_buckets, _WORD_WIDTH)
        self.classes = table(len(OBJECT_CLASSES), _CLASS_WIDTH)
        self.encoder = _Linears(members, FIELDS * _WORD_WIDTH + FEATURES * _CLASS_WIDTH, width)
        self.objects, self.outcomes = table(len(OBJECTS)), table(len(OUTCOMES))
        self.numbers = table(MOST)
        self.of_features = _Linears(members, FEATURES, width)
        self.of_named = _Linears(members, 2 * width, width)
        self.of_object = _Linears(members, width, width)
        # Beside a score for each choice: weights for its class's features and for its repeating.
        self.to_object = _Linears(members, width, len(OBJECTS) + FEATURES + 1)
        self.to_outcome = _Linears(members, width, len(OUTCOMES) + FEATURES + 1)
        self.to_number = _Linears(members, width, MOST)
        self.log_sharpness = nn.Parameter(torch.zeros(3))  # of the three choices: 1 / temperature

    def forward(self, batch: Situations) -> Tensor:
        """Return the hidden state: (members, episodes, width)."""
        members, size = len(self.words), len(batch.classes)
        words = self.words.index_select(1, batch.hashes % self.words.shape[1])
        weights = self._drop(batch.weights.expand(members, -1))[..., None]
        bags = words.new_zeros(members, size * FIELDS, _WORD_WIDTH)
        bags = bags.index_add(1, batch.fields, words * weights).view(members, size, -1)
        pooled = torch.einsum("bcf,mcw->mbfw", batch.classes, self.classes).flatten(2)
        return self.encoder(self._drop(torch.cat([bags, pooled], -1))).relu()

    def begin(self, hidden: Tensor, episodes: Tensor, named: Tensor) -> Partial:
        """Return the state from which each row's next object is chosen."""
        rows, at = (named[..., 0] != END).nonzero(as_tuple=True)
        objects, outcomes, numbers = named[rows, at].T
        each = self.objects[:, objects] + self.outcomes[:, outcomes] + self.numbers[:, numbers]
        hidden = hidden.index_select(1, episodes)
        so_far = each.new_zeros(hidden.shape).index_add(1, rows, each.relu())
        state = hidden + self.of_named(torch.cat([self._drop(hidden), so_far], -1))
        return Partial(self._drop(state.relu()), episodes, named)

    def object_logits(self, partial: Partial, classes: Tensor) -> Tensor:
        repeats = _marks(partial.named[..., 0], partial.named[..., 0] != END, len(OBJECTS))
        features = classes[:, _CLASS_OF_OBJECT][partial.episodes]
        return _scores(self.to_object(partial.state), features, repeats)

    def with_object(self, partial: Partial, classes: Tensor, objects: Tensor) -> Partial:
        features = classes[:, _CLASS_OF_OBJECT][partial.episodes, objects]
        state = (
            self.of_object(partial.state) + self.objects[:, objects] + self.of_features(features)
        )
        return partial._replace(state=self._drop(state.relu()))

    def outcome_logits(self, partial: Partial, classes: Tensor, objects: Tensor) -> Tensor:
        """`partial` is from `with_object`. No condition comes twice, and one thing is held."""
        named, outcomes = partial.named[..., 0], partial.named[..., 1]
        repeats = _marks(outcomes, named != END, len(OUTCOMES))
        features = classes[:, _CLASS_OF_OUTCOME][partial.episodes]
        logits = _scores(self.to_outcome(partial.state), features, repeats)
        is_spent = (named != END) & ((named == objects[:, None]) | (outcomes == _HELD))
        return logits.masked_fill(_marks(outcomes, is_spent, len(OUTCOMES)) > 0, _NEVER)

    def number_logits(self, partial: Partial, outcomes: Tensor) -> Tensor:
        logits: Tensor = self.to_number((partial.state + self.outcomes[:, outcomes]).relu())
        return logits

    def logits(self, hidden: Tensor, classes: Tensor, goals: Tensor) -> list["Choices"]:
        """Return the choices of objects, outcomes and numbers that spell out `padded` goals."""
        order = torch.arange(goals.shape[1], device=goals.device)
        episodes, at = (order <= (goals[..., 0] != END).sum(1, keepdim=True)).nonzero(as_tuple=True)
        partial = self.begin(hidden, episodes, goals[episodes] * (order < at[:, None])[..., None])
        codes = goals[episodes, at]
        first = Choices(self.object_logits(partial, classes), codes[:, 0], episodes)
        rows = (codes[:, 0] != END).nonzero()[:, 0]
        objects, outcomes, numbers = codes[rows].T
        partial = self.with_object(partial.take(rows), classes, objects)
        return [
            first,
            Choices(self.outcome_logits(partial, classes, objects), outcomes, partial.episodes),
            Choices(self.number_logits(partial, outcomes), numbers, partial.episodes),
        ]

    def pooled(self, logits: Tensor, choice: int) -> Tensor:
        """Return the ensemble's calibrated log-probabilities for one of the three choices."""
        mean = logits.float().log_softmax(-1).logsumexp(0)
        return (mean * self.log_sharpness[choice].exp()).log_softmax(-1)

    def _drop(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        # Several times faster on a CPU than torch's own dropout.
        return values * ((torch.rand_like(values) >= self.dropout) / max(1 - self.dropout, 1e-6))


class Choices(NamedTuple):
    logits: Tensor  # (members, rows, options)
    chosen: Tensor  # (rows,)
    episodes: Tensor  # (rows,)


def _marks(indices: Tensor, is_marked: Tensor, size: int) -> Tensor:
    marks = torch.zeros(len(indices), size, device=indices.device)
    return marks.scatter_add(1, indices, is_marked.float()).clamp(max=1)


def _scores(outputs: Tensor, features: Tensor, repeats: Tensor) -> Tensor:
    """Add to each option's own score those for its features (rows, options, FEATURES)."""
    own, weights, again = outputs.split([features.shape[1], FEATURES, 1], -1)
    return own + torch.einsum("mrf,rof->mro", weights, features) + again * repeats
