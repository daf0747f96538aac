"""From a question in anybody's words to a `Query`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from elba_pl.contracts.goals import ALL, State, Target
from elba_pl.oracle.answerers.goal.queries import (
    ANY_NUMBER,
    ANYTHING,
    About,
    Choose,
    Confirm,
    Describe,
    HowMany,
    IsDone,
    IsTask,
    IsTogether,
    Observe,
    Query,
    WhatNext,
)
from elba_pl.oracle.answerers.goal.tokens import MAX_CHARACTERS, UNKNOWN, objects_in, sentences_of
from elba_pl.teach.lexicon import uncut_type

DISHES = {
    "salad": "Salad",
    "sandwich": "Sandwich",
    "breakfast": "Breakfast",
    "omelette": "Omelette",
    "toastplate": "Plate Of Toast",
}
_FILLER = r"(?:(?:the|a|an|any|some|my|this|that|same|other|1|clean|dirty|empty|_) )*"
_PLACE = re.compile(rf"\b(?:in|on|to|at) {_FILLER}([A-Z]\w+)")
_ASIDE = re.compile(rf"\b(?:from|out of|(?<!do )(?<!done )with|next to|by) {_FILLER}[A-Z]\w+")
_ADJECTIVES = re.compile(r"\b(?:clean|dirty|cooked|empty|open|whole|raw|boil|fill)(?= [A-Z])")
_VESSELS = ("Mug", "Cup", "Bowl", "Pot", "Kettle", "Bottle", "HousePlant", "WateringCan")
_STATES: dict[State, str] = {
    "clean": "clean", "sliced": "slice|sliced", "cooked": "cook|cooked", "boiled": "boil",
    "coffee": "coffee", "water": "water|fill", "empty": "empty|pour", "open": "open",
    "closed": "close(?!.* off)", "off": "off|stop", "on": "on|start", "held": "hold",
    "taken": "take",
}  # fmt: skip
DENIED: dict[str, State] = {"dirty": "clean", "raw": "cooked", "whole": "sliced"}


@dataclass(frozen=True)
class Clause:
    """What one clause says. Whatever it leaves out, it may take from its neighbours."""

    object: str | None = None
    states: tuple[State, ...] = ()
    denied: tuple[State, ...] = ()
    place: str | None = None
    number: int | None = None
    dish: str | None = None  # the name of one of TEACh's tasks

    @property
    def has_predicate(self) -> bool:
        return bool(self.states or self.denied or self.place)

    def claims(self) -> tuple[Target, ...]:
        """Return a claim for each state and for the place, or else that the object is needed."""
        name, number = self.object or ANYTHING, ANY_NUMBER if self.number is None else self.number
        found = [Target(_bearer(name, state), (state,), None, number) for state in self.states]
        if self.place or not self.has_predicate:
            found.append(Target(name, (), self.place, number))
        return tuple(found)

    def denials(self) -> tuple[Target, ...]:
        name = self.object or ANYTHING
        return tuple(Target(name, (state,), None, ANY_NUMBER) for state in self.denied)


def _bearer(name: str, state: State) -> str:
    """Slicing is said of the whole, toasting of the slices, and a stove is lit by its knob."""
    if name == "StoveBurner" and state in ("on", "off"):
        return "StoveKnob"
    if state == "sliced":
        return uncut_type(name)
    return "BreadSliced" if (name, state) == ("Bread", "cooked") else name


def read_clause(text: str) -> Clause:
    """Return what a run of canonical words says."""
    text = re.sub(r"\b(turn|close) (on|off) (.*)", r"\1 \3 , \2", text)
    if objects_in(rest := _ASIDE.sub("", text)) or "it" in rest.split():
        text = rest
    text = re.sub(r"\b(take .*)\boff the [A-Z]\w+", r"\1", text)
    text = re.sub(r"\btake (.* to (?:the|a) [A-Z])", r"put \1", text)
    text = re.sub(r"\bhold on\b|\bstay (?=(?:the \w+|it)$)", "hold ", text)
    places = _PLACE.findall(text)
    text = _PLACE.sub("", text)
    text = re.sub(r"\b(?:in|on) (?=it\b|my\b|your\b)", "", text)
    named = objects_in(text)
    name, others = next(iter(named), None), named[1:]
    described = " ".join(_ADJECTIVES.findall(text))
    is_imperative = re.search(r"\b(?:i|to) (?:clean|empty|open|boil|fill) [A-Z]|^\w+ [A-Z]", text)
    verbs = text if is_imperative else _ADJECTIVES.sub("", text)
    states, denied = _states_in(verbs)
    place = places[-1] if places else None
    if not (states or denied or place):
        states, denied = _states_in(described)[0], ()
    is_moved = bool(re.search(r"\b(?:put|stay|end)\b", text))
    if {"coffee", "water"} & set(states):
        if place in _VESSELS:  # "pour water on the plant"
            name, place = place, None
        elif "coffee" in states:
            name = name if name in _VESSELS else "Mug"
            states = () if place and is_moved else states
    if is_moved and others and not place and not states:  # "where does the mug go, the sink"
        place = others[-1]
    if place and (states or denied) and not is_moved:
        place = None  # it only says which one, or where the work is done
    if name is None and not (states or denied) and re.search(r"\bslices\b", text) and not place:
        states = ("sliced",)
    dish = next((task for word, task in DISHES.items() if word in text.split()), None)
    return Clause(name, states, denied, place, _number_in(text), dish)


def _states_in(text: str) -> tuple[tuple[State, ...], tuple[State, ...]]:
    if re.search(r"\b(?:a|[0-9]+|the) slice\b", text):
        text = re.sub(r"\bslice\b", "slices", text)
    found = [state for state, words in _STATES.items() if re.search(rf"\b(?:{words})\b", text)]
    is_poured_out = bool(re.search(r"\b(?:empty|out|away)\b", text))
    if "empty" in found and {"coffee", "water"} & set(found):
        dropped = ("coffee", "water") if is_poured_out else ("empty",)
        found = [state for state in found if state not in dropped]
    for stronger, weaker in (("coffee", "water"), ("held", "taken"), ("boiled", "water")):
        if stronger in found and weaker in found:
            found.remove(weaker)
    return tuple(found), tuple(state for word, state in DENIED.items() if word in text.split())


def _number_in(text: str) -> int | None:
    if digits := re.search(r"\b[0-9]{1,3}\b", text):
        return int(digits[0])
    return ALL if re.search(r"\ball\b", text) else None


def read_clauses(parts: list[str], topic: str | None, stem: str = "") -> list[Clause] | None:
    """Return the clauses of a list or a choice, each completed from the others.

    Args:
        parts: The words of each clause.
        topic: What "it" means, if no clause names an object.
        stem: Words that lead into all of them, as in "Where does the mug go: ...".

    Returns:
        None if a word that may matter is unknown, or if nothing is claimed.
    """
    read = [(part, read_clause(part)) for part in parts]
    if any(_is_doubtful(part, clause) for part, clause in read):
        return None
    clauses = [clause for _, clause in read if clause != Clause()]
    lead = read_clause(stem)
    for index, clause in enumerate(clauses):
        before = clauses[index - 1] if index else lead
        is_place = stem.startswith("where") or (index > 0 and before.place and not lead.place)
        if is_place and clause == Clause(clause.object):  # "in the sink or the bowl"
            clauses[index] = Clause(place=clause.object)
    has_pronoun = any("it" in part.split() for part in (stem, *parts))
    neighbours = [lead, Clause(topic if has_pronoun else None)]
    return [
        _completed(clause, [*clauses[:index][::-1], *clauses[index + 1 :], *neighbours])
        for index, clause in enumerate(clauses)
    ] or None


def _is_doubtful(text: str, clause: Clause) -> bool:
    """An unknown word may be the verb or a noun, unless the clause has those without it."""
    if UNKNOWN not in text.split():
        return False
    is_noun = re.search(r"\b(?:the|a|an|with) _(?! [A-Z])", text)
    return bool(is_noun) or not (clause.dish or (clause.object and clause.has_predicate))


def _completed(clause: Clause, others: list[Clause]) -> Clause:
    if clause.dish:
        return clause
    said = next((other for other in others if other.has_predicate), None)
    if said and not clause.has_predicate and not (clause.object and _is_bound(said)):
        clause = replace(clause, states=said.states, denied=said.denied, place=said.place)
    if clause.object is None:
        clause = replace(clause, object=next((c.object for c in others if c.object), None))
    return clause


def _is_bound(clause: Clause) -> bool:
    """Whether the state is part of the name, as in "toast" and "coffee"."""
    return (clause.object, clause.states) in (("BreadSliced", ("cooked",)), ("Mug", ("coffee",)))


_OPENING = re.compile(
    r"^(?:(?:,|ok|okay|so|and|but|well|hi|hello|hey|sorry|please|thanks|then|also"
    r"|(?:can|could|do) you (?:please )?(?:tell me|know|say)|tell me) )+"
)
_ASKS = r"(?:what|where|which|how|is|do|does|should|can|could|would|will|has|have|anything)\b"
_OF_GOAL = re.compile(r"\b(?:should|task|use|put|stay|end|to be|to the|make|ok|okay|ignore|we)\b")


def parse_question(text: str, earlier: Iterable[str] = ()) -> Query | None:
    """Return what a question asks, or None if it is not understood.

    Args:
        text: The question, perhaps after some statements.
        earlier: The dialogue so far, latest line first. It says what "it" means.
    """
    if len(text) > MAX_CHARACTERS or not (sentences := sentences_of(text)):
        return None
    *before, question = sentences
    question = _OPENING.sub("", question)
    # A statement may lead in: "I have the mug, where does it go?"
    if not re.match(_ASKS, question) and (
        lead := re.match(rf"(.*?) , (?:so )?({_ASKS}.*)", question)
    ):
        before, question = [*before, lead[1]], lead[2]
    topic = None
    if re.search(r"\b(?:it|this|that|one|1)\b|^how many$", question):
        topic = _topic(before[::-1]) or _topic(
            each for line in earlier for each in sentences_of(line[:MAX_CHARACTERS].strip("?"))
        )
    if " or " in question:
        return _choice(question, topic)
    if re.search(r"\bhow many\b|\bnumber of\b", question):
        return _how_many(question, topic)
    is_vague = _has(question, "anything|something|else|more|missing|^next|^now what")
    if re.match(r"(?:\w+ )?(?:what|where|which|how|describe)\b", question) or (
        is_vague and not read_clause(question).has_predicate
    ):
        return _open_question(question, topic)
    return _yes_or_no(question, topic)


def _has(text: str, words: str) -> bool:
    return bool(re.search(rf"\b(?:{words})\b", text))


def _topic(sentences: Iterable[str]) -> str | None:
    """Return the first object that is spoken of, other than as a place."""
    return next(filter(None, (read_clause(each).object for each in sentences)), None)


def _is_of_room(question: str) -> bool:
    is_present = re.match(
        r"is\b|(?:has|have|does|do|did)\b.*\b(?:have|has|been|hold|see)\b", question
    )
    if re.fullmatch(r"is (?:it|that) (?:the|a) \w+", question):  # "Is it the mug?"
        return False
    return bool(is_present) and not _OF_GOAL.search(question)


def _open_question(question: str, topic: str | None) -> Query | None:
    if re.search(rf"\b(?:the|a|an|my) {UNKNOWN}(?! [A-Z])", question):
        return None
    named = objects_in(question)
    has_pronoun = _has(question, "it|which one|other one") and not _has(question, "is that it")
    name = named[0] if named else read_clause(question).object or (topic if has_pronoun else None)
    if _has(question, "look like|looks like|color|appearance|describe|material|make of"):
        return Describe("appearance", name) if name else None
    if _has(question, "way|direction|how .* get to") or question.endswith(("i turn", "i put")):
        return Describe("direction", name)
    if _has(question, "where|location"):
        if _has(question, "find|use|get|look") or not _has(question, "should|put|stay|end"):
            return Describe("location", name) if name else None
        return About(name) if name else None
    if re.match(r"which (?:[A-Z]|one\b)", question) and name and len(named) < 2:
        return Describe("location", name)
    if name:
        clause = read_clause(question)
        if clause.place and not clause.object:
            is_wanted = _OF_GOAL.search(question)
            return About(clause.place, as_place=True) if is_wanted else None
        return About(name) if _has(question, "do|done|about|should|put|happens?|with|for") else None
    if read_clause(question).has_predicate:  # "What should I slice?"
        return None
    is_next = _has(
        question, "next|now|else|missing|left|remaining|stay|do|task|step|help|should|more"
    )
    return WhatNext() if is_next and question.count(UNKNOWN) < 2 else None


def _how_many(question: str, topic: str | None) -> Query | None:
    is_bare = topic and question == "how many"
    clauses = [Clause(topic)] if is_bare else read_clauses([question], topic)
    if not clauses or clauses[0].dish:
        return None
    clause = replace(clauses[0], number=None)
    in_room = _has(question, "is") and not _OF_GOAL.search(question)
    if clause.denied and not clause.place:
        return HowMany(clause.denials()[-1], in_room, is_denied=True)
    return HowMany(clause.claims()[-1], in_room)


def _choice(question: str, topic: str | None) -> Query | None:
    stem = ""
    if lead := re.match(r"((?:what|where|which|how)\b.*?) , (.* or .*)", question):
        stem, question = lead[1], lead[2]
    clauses = read_clauses(re.split(r" , or | or | , ", question), topic, stem)
    if not clauses or len(clauses) < 2:
        return None
    whole = f"{stem} {question}".strip()
    is_of_room = _is_of_room(whole.removeprefix("where ")) and not any(c.dish for c in clauses)
    if is_of_room and not any(clause.has_predicate for clause in clauses):
        is_of_room = _has(whole, "there")  # "Is it the mug or the cup?" is about the goal
    return Choose(tuple(_option(clause, is_of_room) for clause in clauses))


def _option(clause: Clause, is_of_room: bool) -> Confirm | IsTask | Observe:
    if clause.dish:
        return IsTask(clause.dish)
    return (Observe if is_of_room else Confirm)(clause.claims(), clause.denials())


def _yes_or_no(question: str, topic: str | None) -> Query | None:
    if _has(question, "not|why|who|when"):  # a yes to a negative question could mean either
        return None
    if _has(question, "next to|under|beside|near|behind"):  # goals and rooms know only in and on
        return None
    if not objects_in(question) and re.search(
        r"\b(?:done|i stop|that (?:all|it|everything|enough)|that be all)(?: now| yet| here)?$",
        question,
    ):
        return IsDone()
    if _has(question, "same") or re.search(r"\ball\b.* (?:in|on) 1\b", question):
        clause = read_clause(question)
        name = (
            clause.object if clause.place or not _has(question, f"same {clause.object}") else None
        )
        return IsTogether(Clause(name, place=clause.place).claims()[0])
    clauses = read_clauses(re.split(r" (?:and then|and|then) ", question), topic)
    if not clauses:
        return None
    if clauses[0].dish and not any(clause.object for clause in clauses):
        return IsTask(clauses[0].dish)
    claims = tuple(claim for clause in clauses for claim in clause.claims())
    denied = tuple(claim for clause in clauses for claim in clause.denials())
    if _is_of_room(question):
        return Observe(claims, denied, _scope(question))
    if not any(clause.has_predicate for clause in clauses):
        if _has(question, "ignore"):
            return Confirm((), claims)
        if _has(question, "stay"):
            return None
        if _has(question, "put"):  # "Should I move the mug?"
            claims = tuple(claim._replace(place=ANYTHING) for claim in claims)
        elif _has(question, "get"):
            claims = tuple(claim._replace(states=("taken",)) for claim in claims)
        elif not any(clause.object for clause in clauses):
            return None
    return Confirm(claims, denied, is_still=_has(question, "still"))


def _scope(question: str) -> Literal["the", "any", "all"]:
    if _has(question, "all"):
        return "all"
    return "any" if re.match(r"\w+ (?:there|a|an|any|you see)\b", question) else "the"
