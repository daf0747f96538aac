"""From a message's sentences to one reading. "It" follows on from the sentence before."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from elba_pl.contracts.goals import OPPOSITE
from elba_pl.contracts.readings import GoalEntry, SentenceReading, Whereabouts
from elba_pl.goal_agent.reader.decoding import Parse, sentence_reading
from elba_pl.teach.lexicon import SHUT_AWAY

T = TypeVar("T")

_WORKED = SHUT_AWAY | {"Toaster", "CoffeeMachine"}  # places that are shut or switched
_ASIDE = 4  # tokens; an unclear sentence up to this long, such as "Hello!", keeps the topic
# The message is of the first of these that any sentence is.
_RANKS = (
    "instruction",
    "stop",
    "place",
    "absent",
    "last",
    "choice",
    "no",
    "yes",
    "done",
    "unclear",
)


def message_reading(sentences: Sequence[tuple[str, Parse]], topic: str | None) -> SentenceReading:
    """Return the reading of a message, given each sentence's text and parse."""
    parts: list[SentenceReading] = []
    goal: list[GoalEntry] = []
    is_last = False
    for _, parse in sentences:
        parts.append(part := sentence_reading(parse, _referent(parse, topic, goal)))
        for entry in part.goal:
            _add(goal, entry, is_pronoun=entry.object not in part.named)
        is_last = part.is_last or (is_last and not part.goal and bool(goal))
        places = {entry.place for entry in part.goal}
        subjects = [entry.object for entry in reversed(part.goal) if entry.object not in places]
        # An unclear sentence is about what it names only if it opens with the name.
        is_about_names = _rank(part) != "unclear" or any(t.name for t in parse.tokens[:_ASIDE])
        names = part.named if is_about_names and not (part.place and topic) else ()
        if subject := _first([*subjects, *names]):
            topic = subject
        elif _rank(part) == "unclear" and len(parse.tokens) > _ASIDE:
            topic = None
    if not parts:
        return SentenceReading("unclear")
    main = min(parts, key=lambda part: _RANKS.index(_rank(part)))
    is_instruction = main.kind == "instruction"
    unread = [text for (text, _), p in zip(sentences, parts, strict=True) if _rank(p) == "unclear"]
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
        unread=() if _rank(main) == "unclear" else tuple(unread),
    )


def _rank(part: SentenceReading) -> str:
    is_end = part.kind == "done" and part.is_last
    return "choice" if part.is_choice else "last" if is_end else part.kind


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
