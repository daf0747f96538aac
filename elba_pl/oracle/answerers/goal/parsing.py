"""From a question in anybody's words to a `Query`."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from elba_pl.oracle.answerers.goal.clauses import Clause, read_clause, read_clauses
from elba_pl.oracle.answerers.goal.queries import (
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
