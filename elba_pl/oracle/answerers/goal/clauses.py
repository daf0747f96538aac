"""What a question's clauses claim, such as that the mug goes in the sink."""

import re
from dataclasses import dataclass, replace

from elba_pl.contracts.goals import ALL, State, Target
from elba_pl.oracle.answerers.goal.queries import ANY_NUMBER, ANYTHING
from elba_pl.oracle.answerers.goal.tokens import UNKNOWN, objects_in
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
