"""The trained reader: it splits messages into sentences, and has the network read each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from typing import TypeVar

import torch
from msgspec.structs import replace
from torch import Tensor

from elba_pl.contracts.goals import OPPOSITE, GoalEntry, Reader, SentenceReading, State, Whereabouts
from elba_pl.goal_agent.reader.decoding import (
    Choice,
    Guess,
    Parse,
    as_usually_meant,
    sentence_reading,
)
from elba_pl.goal_agent.reader.network import (
    FACETS,
    FLAGS,
    ROLES,
    STATES,
    UNSAID_COUNTS,
    UNSAID_PLACES,
    Logits,
    Messages,
    ReaderNetwork,
    Sentence,
)
from elba_pl.language.names import CLASSES
from elba_pl.language.tokens import Token, split_sentences, tokenize
from elba_pl.learning.batches import chunks
from elba_pl.teach.lexicon import SHUT_AWAY, classes_of, uncut_type

T = TypeVar("T")

_WORKED = SHUT_AWAY | {"Toaster", "CoffeeMachine"}  # places that are shut or switched
# The message is of the first of these that any sentence is.
_RANKS = "instruction stop place absent done choice no yes unknown thanks unclear".split()


def message_reading(sentences: Sequence[tuple[str, Parse]], topic: str | None) -> SentenceReading:
    """Return the reading of a message, given each sentence's text and parse."""
    parts: list[SentenceReading] = []
    goal: list[GoalEntry] = []
    is_last = False
    for text, parse in sentences:
        parts.append(part := sentence_reading(text, parse, _referent(parse, topic, goal)))
        for entry in part.goal:
            _add(goal, entry, is_pronoun=entry.object not in part.named)
        is_last = part.is_last or part.kind == "done" or (is_last and not part.goal and bool(goal))
        places = {entry.place for entry in part.goal}
        subjects = [entry.object for entry in reversed(part.goal) if entry.object not in places]
        topic = _first(subjects) or part.topic_after(topic)
    if not parts:
        return SentenceReading("unclear")
    main = min(parts, key=lambda part: _RANKS.index(_rank(part)))
    is_instruction = main.kind == "instruction"
    return replace(
        main,
        goal=tuple(goal),
        avoid=_distinct(part.avoid for part in parts),
        place=_whereabouts(parts) if is_instruction or main.kind == "place" else None,
        is_other=any(part.is_other for part in parts),
        is_last=is_instruction and is_last,
        named=_distinct(part.named for part in parts),
        number=_first(part.number for part in parts),
        verdict=_first(part.verdict for part in (main, *parts)),
        vague=_distinct(part.vague for part in parts),
        uncounted=_distinct(part.uncounted for part in parts),
        unread=_distinct(part.unread for part in parts),
        which=_distinct(part.which for part in parts),
        spots=_distinct(part.spots for part in parts),
    )


def _rank(part: SentenceReading) -> str:
    return "choice" if part.is_choice else part.kind


def _first(values: Iterable[T | None]) -> T | None:
    return next(filter(None, values), None)


def _distinct(groups: Iterable[Iterable[T]]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(each for group in groups for each in group))


def _whereabouts(parts: list[SentenceReading]) -> Whereabouts | None:
    places = [part.place for part in parts if part.place]
    fields = {
        name: _first(getattr(p, name) for p in places) for name in Whereabouts.__struct_fields__
    }
    return replace(places[0], **fields) if places else None


def _referent(parse: Parse, topic: str | None, goal: list[GoalEntry]) -> str | None:
    """In "Put the egg in the microwave. Turn it on.", "it" is the microwave."""
    is_worked = OPPOSITE.keys() & parse.choices[0].states
    return goal[-1].place if goal and is_worked and goal[-1].place in _WORKED else topic


def _add(goal: list[GoalEntry], entry: GoalEntry, is_pronoun: bool) -> None:
    """Join an entry to the last one about the same objects, or else append it."""
    same = [at for at, first in enumerate(goal) if _continues(first, entry, is_pronoun)]
    if not same:
        goal.append(entry)
        return
    first = goal[same[-1]]
    undone = {OPPOSITE.get(state) for state in entry.states} | {"held" if entry.place else None}
    goal[same[-1]] = replace(
        first,
        count=first.count if entry.count == 1 else entry.count,
        place=entry.place or first.place,
        states=tuple(sorted({*first.states} - undone | {*entry.states})),
    )


def _continues(first: GoalEntry, second: GoalEntry, is_pronoun: bool) -> bool:
    """Whether both are about the same objects. Two places, or two counts, mean others."""
    is_elsewhere = "held" in second.states or second.place not in (None, first.place)
    is_cut_first = first == GoalEntry(first.object, states=("sliced",))
    is_as_many = first.count == second.count or (is_pronoun and second.count == 1) or is_cut_first
    return first.object == second.object and is_as_many and not (first.place and is_elsewhere)


LONGEST_TEXT = 1000  # characters; a longer message is unclear
_SURE = 0.8  # a less probable kind is unclear; "I don't know" asks for nothing, so needs less
_SURE_OF_NAME = 0.6  # the same for all that is said of one name; its clause is then unread
_SURE_TO_GUESS = 0.3  # in its place, where the reader may guess at a goal that has a place
_FLAGGED = (0.5, 0.0, -0.5)  # log-odds, for each of `FLAGS`
_NO_WISH = 3.0  # log-odds against a goal with neither a state nor a place
_PLAIN = ("light", "hand soap")  # ALFRED has taught it rarer meanings of these
_BATCH = 256
_ALTERNATIVES = 3  # how many places are listed for "put it away"


class LearnedReader(Reader):
    def __init__(self, network: ReaderNetwork, is_literal: bool = False) -> None:
        """Wrap a trained network.

        Args:
            network: In eval mode.
            is_literal: Whether to read only what is said. If not, "chair" may be read as the
                armchair that people usually mean, and "away" as a drawer.
        """
        self._network, self._is_literal = network, is_literal

    def read(
        self, texts: Sequence[str], topics: Sequence[str | None] = ()
    ) -> list[SentenceReading]:
        messages = [split_sentences(text) if len(text) <= LONGEST_TEXT else [] for text in texts]
        # Only sentences of one length share a batch, so that none depends on its neighbours.
        by_length = defaultdict(list)
        for sentence in dict.fromkeys(each for message in messages for each in message):
            tokens = tokenize(sentence)
            by_length[len(tokens)].append((sentence, tokens))
        parses: dict[str, Parse] = {}
        for batch in (each for group in by_length.values() for each in chunks(group, _BATCH)):
            sentences, tokenized = zip(*batch, strict=True)
            parses.update(zip(sentences, self._parse(tokenized), strict=True))
        return [
            message_reading([(each, parses[each]) for each in message], topic and uncut_type(topic))
            for message, topic in zip(messages, topics or [None] * len(texts), strict=True)
        ]

    def _parse(self, batch: Sequence[list[Token]]) -> list[Parse]:
        marked = [
            (row, at)
            for row, tokens in enumerate(batch)
            for at, token in enumerate(tokens)
            if at == 0 or token.name or token.number
        ]
        device = self._network.keys.weight.device
        with torch.no_grad(), torch.autocast(device.type, enabled=False):
            inputs = Messages(*(each.to(device) for each in Messages.of([*map(Sentence, batch)])))
            logits = self._network.consensus(inputs, torch.tensor(marked, device=device))
        chosen = [each.argmax(1).tolist() for each in logits.facets]
        is_flagged = (logits.flags.cpu() > torch.tensor(_FLAGGED)).permute(0, 2, 1).tolist()
        parses = []
        for row, sureness in enumerate(logits.facets[0].softmax(1).amax(1).tolist()):
            facets = {name: FACETS[name][chosen[i][row]] for i, name in enumerate(FACETS)}
            if sureness < (_SURE_OF_NAME if facets["kind"] == "unknown" else _SURE):
                facets["kind"] = "unclear"
            flagged = ({*compress(count(), each)} for each in is_flagged[row])
            parses.append(Parse(batch[row], facets, dict(zip(FLAGS, flagged, strict=True)), {}))
        heads = logits.roles, logits.meanings, _places(logits), logits.counts
        columns = [head.argmax(1).tolist() for head in heads] + [logits.states.tolist()]
        positions = range(len(batch[0]))  # a place or a count may be any token
        places, amounts = (*UNSAID_PLACES, *positions), (*UNSAID_COUNTS, *positions)
        for (row, at), guess, role, index, place, amount, scores in zip(
            marked, _guesses(logits), *columns, strict=True
        ):
            said = ROLES[role], _meaning(batch[row][at], CLASSES[index]), places[place]
            parses[row].choices[at] = Choice(*said, amounts[amount], _states(scores), guess)
        is_guessed = _is_goal(logits) & (_places(logits).argmax(1) > 0) & (not self._is_literal)
        least = torch.where(is_guessed, _SURE_TO_GUESS, _SURE_OF_NAME)
        is_one = torch.tensor([[t.number == 1 for t in batch[row]] for row, _ in marked])
        for row, at in compress(marked, (_sureness(logits, is_one.to(device)) < least).tolist()):
            choices = parses[row].choices
            is_place = any(each.role == "goal" and each.place == at for each in choices.values())
            is_repeat = any(  # "... in the bowl, then put the bowl on the counter"
                each.role == "goal" and isinstance(each.place, int) and other < at < each.place
                for other, each in choices.items()
                if batch[row][other].name == batch[row][at].name
            )
            if not is_repeat and (choices[at].role == "goal" or not is_place):
                parses[row].flags["unread"].add(at)
        return parses if self._is_literal else list(map(as_usually_meant, parses))


def _meaning(token: Token, chosen: str) -> str | None:
    """A type's own name says that type, or a class of it. To turn on a burner is to turn a knob."""
    if not token.name:
        return None
    own = token.meanings[0] if token.name in _PLAIN else token.own_class
    return own if own and chosen not in (*classes_of(own), "StoveKnob") else chosen


def _places(logits: Logits) -> Tensor:
    """Something is wanted of every goal, so one with no state is the likelier to have a place."""
    places = logits.places.clone()
    places[:, 0] -= _NO_WISH * (logits.states <= 0).all(1)
    # "By the toaster" may be either of these, which then mean the same.
    alike = [*map(UNSAID_PLACES.index, ("somewhere", "CounterTop"))]
    pair = places[:, alike]
    places[:, alike] = pair.logsumexp(1, True).where(pair == pair.amax(1, True), -torch.inf)
    return places


def _sureness(logits: Logits, is_one: Tensor) -> Tensor:
    """Return for each name the probability that its role, and all that a goal wants, is right.

    `is_one` tells for each name which tokens of its sentence are the number one.
    """
    roles, places = logits.roles.softmax(1), _places(logits).softmax(1)
    role = torch.maximum(roles[:, :2].sum(1), roles[:, 2:].amax(1))  # the first two are idle
    states = logits.states.abs().sigmoid()
    for at, opposite in (map(STATES.index, pair) for pair in OPPOSITE.items()):
        states[logits.states[:, opposite] > logits.states[:, at].clamp(min=0), at] = 1  # it lost
    states[places.argmax(1) > 0, STATES.index("held")] = 1  # what is put somewhere is not kept
    counts = logits.counts.softmax(1)
    count = torch.maximum(counts.amax(1), counts[:, 1:3].sum(1))  # "the mugs": several, or all
    count = count.maximum(counts[:, 0] + (counts[:, len(UNSAID_COUNTS) :] * is_one).sum(1))
    wanted = places.amax(1) * count * states.prod(1)
    return role * torch.where(_is_goal(logits), wanted, 1)


def _is_goal(logits: Logits) -> Tensor:
    return logits.roles.argmax(1) == ROLES.index("goal")


def _states(logits: list[float]) -> tuple[State, ...]:
    """Return the states that are likelier than not, and than their opposites."""
    scores = dict(zip(STATES, logits, strict=True))
    floors = {state: max(0.0, scores[opposite]) for state, opposite in OPPOSITE.items()}
    return tuple(state for state, score in scores.items() if score > floors.get(state, 0.0))


def _guesses(logits: Logits) -> Iterator[Guess]:
    def likeliest(head: Tensor) -> Iterator[list[tuple[str, float]]]:
        chances, indices = (each.tolist() for each in head.softmax(1).topk(_ALTERNATIVES))
        for row in zip(indices, chances, strict=True):
            yield [(CLASSES[index], chance) for index, chance in zip(*row, strict=True)]

    states = (dict(zip(STATES, row, strict=True)) for row in logits.usual_states.sigmoid().tolist())
    return map(Guess, likeliest(logits.usual_meanings), likeliest(logits.usual_places), states)
