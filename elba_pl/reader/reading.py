"""The trained reader: from texts, through the network's choices, to readings."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from msgspec import structs

from elba_pl.contracts.goals import ALL, State
from elba_pl.contracts.readings import GoalEntry, Reader, SentenceReading, Whereabouts
from elba_pl.language.names import CLASSES
from elba_pl.learning.batches import chunks
from elba_pl.reader.batch import Messages
from elba_pl.reader.config import LONGEST_TEXT
from elba_pl.reader.labels import FACETS, ROLES, STATES, UNSAID_COUNTS, UNSAID_PLACES, Role
from elba_pl.reader.network import ReaderNetwork
from elba_pl.reader.tokens import Token, tokenize
from elba_pl.teach.lexicon import uncut_type

_SURE = 0.55  # a kind that is less probable than this is unclear
_BATCH = 256
_UNCLEAR = SentenceReading("unclear")
_OPPOSITE: dict[State, State] = {"on": "off", "open": "closed", "water": "empty"}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}


class _Choice(NamedTuple):
    """What the network chose for one token. Place and count are indices of their logits."""

    role: Role
    meaning: str | None  # None for a number, and for the topic if there is none
    place: int
    amount: int
    states: tuple[State, ...]


class LearnedReader(Reader):
    def __init__(self, network: ReaderNetwork) -> None:
        self._network = network

    def read(
        self, texts: Sequence[str], topics: Sequence[str | None] = ()
    ) -> list[SentenceReading]:
        # Only messages of one length share a batch, so that none depends on its neighbours.
        by_length = defaultdict(list)
        for row, (text, topic) in enumerate(zip(texts, topics or [None] * len(texts), strict=True)):
            if len(text) <= LONGEST_TEXT and any(map(str.isalnum, text)):
                tokens = tokenize(text)
                by_length[len(tokens)].append((row, tokens, topic and uncut_type(topic)))
        readings = [_UNCLEAR] * len(texts)
        for batch in (each for group in by_length.values() for each in chunks(group, _BATCH)):
            rows, messages, subjects = zip(*batch, strict=True)
            for row, reading in zip(rows, self._read(messages, subjects), strict=True):
                readings[row] = reading
        return readings

    def _read(
        self, messages: Sequence[list[Token]], topics: Sequence[str | None]
    ) -> list[SentenceReading]:
        marked = [
            (row, at)
            for row, tokens in enumerate(messages)
            for at, token in enumerate(tokens)
            if at == 0 or token.name or token.number
        ]
        device = self._network.keys.weight.device
        with torch.no_grad(), torch.autocast(device.type, enabled=False):
            inputs = Messages(*(each.to(device) for each in Messages.of(messages)))
            logits = self._network(inputs, torch.tensor(marked, device=device))
        heads = logits.roles, logits.meanings, logits.places, logits.counts
        columns = [head.argmax(1).tolist() for head in heads] + [(logits.states > 0).tolist()]
        choices: list[dict[int, _Choice]] = [{} for _ in messages]
        for (row, at), role, index, place, amount, flags in zip(marked, *columns, strict=True):
            meaning = CLASSES[index] if messages[row][at].name else None if at else topics[row]
            states = tuple(state for state, is_set in zip(STATES, flags, strict=True) if is_set)
            choices[row][at] = _Choice(ROLES[role], meaning, place, amount, states)
        chosen = [each.argmax(1).tolist() for each in logits.facets]
        readings = []
        for row, sureness in enumerate(logits.facets[0].softmax(1).amax(1).tolist()):
            facets = {name: FACETS[name][chosen[i][row]] for i, name in enumerate(FACETS)}
            is_read = sureness >= _SURE and facets["kind"] != "unclear"
            readings.append(_reading(messages[row], facets, choices[row]) if is_read else _UNCLEAR)
        return readings


def _reading(
    tokens: list[Token], facets: dict[str, Any], choices: dict[int, _Choice]
) -> SentenceReading:
    used = {at: choice for at, choice in choices.items() if choice.role != "word"}
    names = {at: choice.meaning for at, choice in used.items() if at and choice.meaning}

    def having(role: Role) -> list[str]:
        return [each.meaning for each in used.values() if each.role == role and each.meaning]

    kind, verdict = facets["kind"], None if facets["verdict"] == "none" else facets["verdict"]
    goals = [each for at, each in used.items() if each.role == "goal" and not tokens[at].number]
    entries = [_entry(each, tokens, choices) for each in goals] if kind == "instruction" else []
    goal = () if None in entries else _merged([entry for entry in entries if entry])
    avoid = tuple(dict.fromkeys(having("avoid")))
    place = Whereabouts(
        None if facets["side"] == "none" else facets["side"],
        next(iter(having("container")), None),
        next(iter(having("near")), None),
    )
    number = next(filter(None, (tokens[at].number for at in used)), None)
    is_other, has_place = facets["other"] == "yes", place != Whereabouts()
    if kind == "instruction" and not goal and (entries or not avoid):
        # Part of it is missing, such as what "it" means. To do the rest would be a guess.
        kind = verdict or ("no" if choices[0].role == "avoid" else "unclear")
    is_empty = {"place": not has_place, "choice": not (names or number or is_other)}
    if is_empty.get(kind):
        return _UNCLEAR
    several = UNSAID_COUNTS.index("several")
    return SentenceReading(
        "unclear" if kind == "choice" else kind,
        goal,
        avoid if kind in ("instruction", "choice") else (),
        place if has_place and kind in ("instruction", "place") else None,
        is_other,
        is_last=kind == "instruction" and facets["last"] == "yes",
        named=tuple(dict.fromkeys(names.values())),
        number=number,
        is_choice=kind == "choice",
        verdict=kind if kind in ("yes", "no") else verdict,
        vague=tuple(
            tuple(dict.fromkeys((meaning, *tokens[at].meanings)))
            for at, meaning in names.items()
            if len(tokens[at].meanings) > 1
        ),
        uncounted=tuple(c.meaning for c in goals if goal and c.meaning and c.amount == several),
    )


def _entry(choice: _Choice, tokens: list[Token], choices: dict[int, _Choice]) -> GoalEntry | None:
    """Return one object's end state; None if the object is unknown, or nothing is wanted of it."""
    place = UNSAID_PLACES[choice.place] if 0 < choice.place < len(UNSAID_PLACES) else None
    if choice.place >= len(UNSAID_PLACES):
        place = choices[choice.place - len(UNSAID_PLACES)].meaning
    if not choice.meaning or not (place if choice.place else choice.states):
        return None
    count = (1, 2, ALL, *(token.number or 1 for token in tokens))[choice.amount]
    states = sorted(state for state in choice.states if not (place and state == "held"))
    return GoalEntry(choice.meaning, "all" if count == ALL else count, place, tuple(states))


def _merged(entries: Sequence[GoalEntry]) -> tuple[GoalEntry, ...]:
    """Join the entries about one object: "get the mug, then put the mug in the sink" is one."""
    merged: list[GoalEntry] = []
    for entry in entries:
        at = next((i for i, first in enumerate(merged) if _continues(first, entry)), None)
        if at is None:
            merged.append(entry)
            continue
        first = merged[at]
        undone = {_OPPOSITE.get(state) for state in entry.states} | {
            "held" if entry.place else None
        }
        merged[at] = structs.replace(
            first,
            count=first.count if entry.count == 1 else entry.count,
            place=entry.place or first.place,
            states=tuple(sorted({*first.states} - undone | {*entry.states})),
        )
    return tuple(merged)


def _continues(first: GoalEntry, second: GoalEntry) -> bool:
    """Whether both can be about the same objects. Two places mean two objects."""
    is_elsewhere = "held" in second.states or second.place not in (None, first.place)
    return first.object == second.object and not (first.place and is_elsewhere)
