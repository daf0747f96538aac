"""From a tagged question to queries. A question with a word that does not fit has none."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, partial
from itertools import takewhile
from typing import Literal, NamedTuple, get_args

from elba_pl.contracts.goals import ALL, State, Target
from elba_pl.language.tokens import Token
from elba_pl.oracle.answerers.goal import queries as q
from elba_pl.oracle.answerers.goal import tagger
from elba_pl.oracle.answerers.goal.queries import ANY_NUMBER, ANYTHING, Query, Trait
from elba_pl.oracle.answerers.goal.tagger import DENIED, PREDICATE, SUBJECT, TRAITS, Tagged
from elba_pl.teach.lexicon import uncut_type
from elba_pl.teach.objects import PICKUPABLE, PIECE_OF, SLICEABLE, is_among

MAX_CHARACTERS = 500  # anything longer is not understood
_SURE, _SURE_INTENT, _LEAST_INTENT = 0.6, 0.95, 0.35  # the least probabilities on which it answers
# For an intent, the rivals that do not put it in doubt: its answer would serve them too.
_SERVES = dict.fromkeys(("next", "done", "fitting"), ("next", "done", "fitting"))
_SERVES |= dict.fromkeys(("wanted", "about"), ("wanted", "about", "location"))
Clause = dict[str, Token]  # by tag
Referent = Callable[[frozenset[str] | None], str | None]  # what "it" means, among some types
_DISHES = {"sal": "Salad", "san": "Sandwich", "bre": "Breakfast", "ome": "Omelette"}
_CHANGES = {*PREDICATE} - {"move"}
_ASKED_OF = (  # a clause with one of these tags can only be about one of these types
    ({"piece", "sliced", "whole", "cooked", "boiled", "raw"}, SLICEABLE),
    ({"move", "taken", "held"}, PICKUPABLE),
    ({"clean", "dirty"}, PICKUPABLE | {"Bed", "Mirror"}),
)
_ANYWHERE = re.compile(r"(should|must|do|does) (?!.* or ).* anywhere")  # a yes or no will do
_NAMING = ("obj", "place", "with", "at", "near")


class Parse(NamedTuple):
    """What a message asks.

    Attributes:
        queries: One, or one for each object of a list. None if it is not understood.
        traits: What picks out the instances that are meant.
        unread: The words that bear on the meaning, and were not followed.
        has_more: Whether the message also asks something else.
    """

    queries: tuple[Query, ...] = ()
    traits: tuple[Trait, ...] = ()
    unread: tuple[str, ...] = ()
    has_more: bool = False


def parse_question(text: str, earlier: Iterable[str] = ()) -> Query | None:
    """Return the one thing that a question asks, or None. It takes what `parse_message` takes."""
    queries = parse_message(text, earlier).queries
    return queries[0] if len(queries) == 1 else None


def parse_message(text: str, earlier: Iterable[str] = ()) -> Parse:
    """Return what a message asks. Of several sentences that ask, it takes the first open one.

    Args:
        text: The question, perhaps among some statements.
        earlier: The dialogue so far, latest line first. It says what "it" means.
    """
    if len(text) > MAX_CHARACTERS:
        return Parse()
    lines, parses = [line[:MAX_CHARACTERS] for line in earlier], []
    for part in re.split(r"(?<=\?)\s+(?!or\b)(?=.*\w.*\?)", text, flags=re.I | re.S):
        meant = cache(partial(tagger.referent, lines := [part, *lines]))
        if (intents := tagger.tagged(part))[0][1] != "chat":
            parses.append(_agreed([(p, i, _likeliest(i, tags, meant)) for p, i, tags in intents]))
    if len(set(parses)) == 1:
        return parses[0]
    asked = (each for each in parses if each.queries and not isinstance(each.queries[0], q.Closed))
    return next(asked, Parse())._replace(has_more=bool(parses))


def _agreed(options: list[tuple[float, str, Parse]]) -> Parse:
    """Return what nearly all intents agree on. One that fits none of the words has no say."""
    votes = [each for each in options if each[2].queries or each[1] in ("unclear", "chat")]
    _, intent, best = (votes if votes and not options[0][2].unread else options)[0]
    served = _SERVES.get(intent, ())
    agreeing = sum(p for p, i, parse in votes if i in served or parse.queries == best.queries)
    is_sure = agreeing >= max(_SURE_INTENT * sum(each[0] for each in votes), _LEAST_INTENT)
    return best if is_sure or not best.queries else Parse()


def _likeliest(intent: str, taggings: Sequence[tuple[float, Tagged]], meant: Referent) -> Parse:
    """Return what enough of a question's taggings agree that it asks."""
    chances, best = defaultdict[object, float](float), dict[object, Parse]()
    for chance, words in taggings:
        first = [*takewhile(lambda word: word[1] != "more", words)]
        parse = _parsed(intent, first, meant)._replace(has_more=len(first) < len(words))
        # The dirty plates that are left are just the dirty plates.
        traits = tuple(each for each in parse.traits if each.kind != "other") or parse.traits
        chances[key := parse.queries and (parse.queries, traits)] += chance
        best.setdefault(key, parse._replace(traits=traits))
    top = max(chances, key=chances.__getitem__)
    return best[top] if chances[top] >= _SURE * sum(chances.values()) else best.get((), Parse())


def _parsed(intent: str, words: Sequence[tuple[Token, str]], meant: Referent) -> Parse:
    clauses: list[Clause] = [{}]
    unread = []
    for token, tag in words:
        if tag in ("or", "and"):
            clauses.append({})
        elif tag and token.text.title() in _DISHES.values():  # it can play no other part
            clauses[-1]["dish"] = token
        elif (
            tag == "unread"
            or (tag and not _fits(token, tag, clauses[-1]))
            or _is_missed(token, intent)
        ):
            unread.append(token.text)
        elif tag:
            clauses[-1][tag] = token
    joints = {tag for _, tag in words if tag in ("or", "and")}
    if unread or len(joints) > 1:
        return Parse(unread=tuple(filter(lambda word: word[0].isalnum(), unread)))
    if intent == "about" and _ANYWHERE.match(" ".join(token.text for token, _ in words)):
        intent, clauses[0]["move"] = "wanted", Token("move")
    own = list(filter(None, clauses)) or [{}]
    clauses = [_completed(each, own[:at][::-1] + own[at + 1 :]) for at, each in enumerate(own)]
    names = [_object(clause, intent, meant) for clause in clauses]
    queries = _queries(intent, list(zip(clauses, names, strict=True)), "or" in joints)
    traits = (
        Trait(name, tag.removeprefix("the-"), clause[tag].broad_class)
        for clause, name in zip(clauses, names, strict=True)
        for tag in TRAITS
        # "Should I serve the cooked potato?" may be asked before it is cooked.
        if name and tag in clause and (intent != "wanted" or "-" not in tag or tag[4:] in clause)
    )
    return Parse(tuple(queries), tuple(dict.fromkeys(traits)))


def _is_missed(token: Token, intent: str) -> bool:
    """Return whether a word matters that the network takes for idle: 0, 100, or "of each"."""
    if intent not in ("wanted", "seen"):
        return intent == "count" and token.text == "each"
    return (token.text.isdecimal() or token.text == "zero") and not token.number


def _fits(token: Token, tag: str, clause: Clause) -> bool:
    """Return whether a word can play this part, and contradicts no other that does."""
    if tag in _NAMING:
        return bool(token.name) and clause.get(tag, token).broad_class == token.broad_class
    if tag == "count":
        return bool(token.number) and tag not in clause
    return tag != "dish" or token.text[:3] in _DISHES


def _completed(clause: Clause, others: list[Clause]) -> Clause:
    """Give a clause the subject, or the predicate, that it leaves to the first of the others."""

    def borrowed(tags: Collection[str], sign: Collection[str]) -> Clause:
        lender = next((each for each in others if each.keys() & sign), {})
        return {tag: token for tag, token in lender.items() if tag in tags}

    if clause.keys() == {"it"} and others:  # "all the mugs, or just this one?"
        return borrowed(("obj", "piece", *PREDICATE), ("obj",)) | clause
    if not clause.keys() & {"obj", "any", "dish"} and clause.keys() & {"it", "move", *_CHANGES}:
        return borrowed(SUBJECT, ("obj", "it", "piece")) | clause
    if clause.keys() & _CHANGES or not clause.keys() & SUBJECT:
        return clause
    lacking = ("place",) if clause.keys() & {"move", "need"} else PREDICATE
    return borrowed(lacking, _CHANGES) | clause | {"or": Token("or")}  # only the objects differ


def _object(clause: Clause, intent: str, referred: Referent) -> str | None:
    """Return the class that a clause is about, or None if nothing tells."""
    kinds = next((kinds for tags, kinds in _ASKED_OF if clause.keys() & tags), None)
    meant = partial(referred, kinds)
    named = clause["obj"].broad_class if "obj" in clause else None
    if "it" in clause and named and kinds and not is_among(named, kinds):
        return meant()  # "I have the knife. Should I slice it?"
    if named:  # but perhaps only in a remark: "I see a lamp. Where is it?"
        rival = meant() if "it" in clause and intent == "location" else None
        name = named if uncut_type(rival or named) == named else None
    elif "piece" in clause:
        name = meant() or ANYTHING
    elif "coffee" in clause and "it" not in clause:
        name = "Mug"
    elif "dish" in clause and intent not in ("fitting", "done"):  # a task, or its plate
        is_served = "place" in clause and clause["place"].broad_class in ("Plate", "Bowl")
        is_task = intent == "wanted" and (is_served or not clause.keys() & _CHANGES)
        name = ANYTHING if is_task else None if intent in ("count", "census") else "Plate"
    elif "any" in clause and "other" not in clause:
        name = ANYTHING
    elif "it" in clause or intent not in ("wanted", "fitting", "done", "direction", "together"):
        name = meant()
    else:  # "In the bowl?" is of anything, and "Just two?" of what was spoken of
        is_counted = intent == "wanted" and clause.keys() & {"count", "all", "other"}
        name = (is_counted and meant()) or ANYTHING
    is_piece = "piece" in clause or ("obj" in clause and clause["obj"].name == "toast")
    return PIECE_OF.get(name or "", name) if is_piece else name


def _queries(intent: str, asked: list[tuple[Clause, str | None]], is_choice: bool) -> list[Query]:
    """Return the queries of some clauses, each with its object; none if they do not fit."""
    (first, name), tags = asked[0], {tag for clause, _ in asked for tag in clause}
    named = [(clause, each) for clause, each in asked if each]
    if intent == "together":
        claims = _claims(first, name or ANYTHING)  # none, if it only denies a state
        return [q.IsTogether(each._replace(number=ANY_NUMBER)) for each in claims[-1:]]
    if intent == "next" and not tags & {"obj", *PREDICATE}:
        return [q.WhatNext()]
    if intent == "done" and not tags & {*PREDICATE}:
        return [q.IsDone(None if name == ANYTHING else name, _dish(first))]
    if intent == "how":
        return [q.HowTo(chore) for chore in [each for each in q.MEANS if each in tags][:1]]
    if len(named) < len(asked) or not name or (is_choice and intent not in ("wanted", "seen")):
        return []
    if intent in ("wanted", "seen"):
        return _closed(named, intent == "seen", is_choice)
    if intent in ("count", "census"):
        return [_how_many(*each, intent == "census") for each in named if _is_counted(*each)]
    if intent == "fitting":
        return [q.Fitting(each) for each in _claims(first, name)[-1:] if len(named) == 1]
    if intent == "about":  # "How do you want the potato cooked?" is told all about it
        return [q.About(name)] * (len(named) == 1 and name != ANYTHING)
    if tags & _CHANGES:
        return []
    for kind in get_args(q.Description):
        if intent == kind and (name != ANYTHING or kind == "direction"):
            return [q.Describe(kind, None if each == ANYTHING else each) for _, each in named]
    return []


def _closed(asked: list[tuple[Clause, str]], is_seen: bool, is_choice: bool) -> list[Query]:
    tags = {tag for clause, _ in asked for tag in clause}
    if is_choice and len(asked) > 1:
        options = tuple(_option([each], is_seen) for each in asked)
        is_distinct = len(set(options)) == len(options)
        return [q.Choose(options, is_inclusive="or" in tags and not is_seen)] * is_distinct
    is_bare = not tags & {*PREDICATE, "need", "count", "all", "dish", "any", "other", "still"}
    is_empty = "dish" not in tags and _claims(*asked[0]) == (
        Target(ANYTHING, (), None, ANY_NUMBER),
    )
    is_vague = is_seen and not tags & {*SUBJECT, "coffee"}
    return [] if is_bare or is_empty or is_vague else [_option(asked, is_seen)]


def _option(asked: list[tuple[Clause, str]], is_seen: bool) -> q.Confirm | q.IsTask | q.Observe:
    """Return the question whether all these clauses hold."""
    tags = {tag for clause, _ in asked for tag in clause}
    is_of_task = len(asked) == 1 and asked[0][1] == ANYTHING and not (is_seen or "place" in tags)
    if is_of_task and (dish := _dish(asked[0][0])):
        return q.IsTask(dish)
    claims = tuple(c for each in asked if "skip" not in each[0] for c in _claims(*each))
    denied = tuple(c for each in asked for c in _denials(*each))
    if is_seen:
        scope: Literal["the", "any", "all"] = "any" if tags & {"any", "other"} else "the"
        return q.Observe(claims, denied, "all" if "all" in tags else scope)
    return q.Confirm(claims, denied, is_still=bool(tags & {"still", "other"}))


def _is_counted(clause: Clause, name: str) -> bool:
    """What is left can be counted only of one kind of object."""
    return name != ANYTHING or "still" not in clause


def _how_many(clause: Clause, name: str, in_room: bool) -> q.HowMany:
    denied = () if "place" in clause else _denials(clause, name)
    claim = (denied or _claims(clause, name))[-1]._replace(number=ANY_NUMBER)
    is_chore = not claim.conditions() or clause.keys() & {"move", *DENIED.values(), "boiled"}
    if "still" in clause and not denied and (is_chore or not in_room):  # unlike "still open"
        return q.HowMany(claim, is_still=True)
    return q.HowMany(claim, in_room, is_denied=bool(denied))


def _dish(clause: Clause) -> str | None:
    return _DISHES[clause["dish"].text[:3]] if "dish" in clause else None


def _claims(clause: Clause, name: str) -> tuple[Target, ...]:
    """Return a claim for each state, for the place and for the means; else that it is needed."""
    number = clause["count"].number if "count" in clause else ALL if "all" in clause else None
    number = number or ANY_NUMBER
    states = [state for state in get_args(State) if state in clause]
    found = [_state_claim(name, state)._replace(number=number) for state in states]
    if "place" in clause or ("move" in clause and not found and "dish" not in clause):
        place = clause["place"].broad_class if "place" in clause else ANYTHING
        found.append(Target(name, (), place, number))
    if not found and not clause.keys() & DENIED.keys():
        is_toast = "obj" in clause and clause["obj"].name == "toast"
        cut: tuple[State, ...] = ("sliced",) if name == ANYTHING and "piece" in clause else ()
        found.append(Target(name, ("cooked",) if is_toast else cut, None, number))
    if "with" in clause and (means := clause["with"].broad_class):
        found.append(Target(means, (), None, ANY_NUMBER))
    return tuple(found)


def _denials(clause: Clause, name: str) -> tuple[Target, ...]:
    found = [_state_claim(name, state) for tag, state in DENIED.items() if tag in clause]
    return (*found, *[Target(name, (), None, ANY_NUMBER)] * ("skip" in clause))


def _state_claim(name: str, state: State) -> Target:
    """Slicing is said of the whole, toasting of the slices, and a stove is lit by its knob."""
    bearers = {("Bread", "cooked"): "BreadSliced", (name, "sliced"): uncut_type(name)}
    bearers |= {("StoveBurner", "on"): "StoveKnob", ("StoveBurner", "off"): "StoveKnob"}
    taps: dict[str, State] = {"open": "on", "closed": "off"} if name == "Faucet" else {}
    return Target(bearers.get((name, state), name), (taps.get(state, state),), None, ANY_NUMBER)
