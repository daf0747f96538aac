"""From a `Reply` to brief, varied English."""

import random
import re
from functools import cache
from importlib.resources import files

import yaml

from elba_pl.contracts.goals import ALL, Condition, Target
from elba_pl.language.names import plural, spoken_names
from elba_pl.language.tokens import NUMERALS
from elba_pl.oracle.answerers.config import Wording
from elba_pl.oracle.answerers.goal import queries as q
from elba_pl.oracle.answerers.goal.queries import ANY_NUMBER, ANYTHING, Need, Query, Reply
from elba_pl.oracle.answerers.goal.tagger import DENIED
from elba_pl.oracle.answerers.goal.truth import subject_of
from elba_pl.teach.lexicon import preposition, uncut_type
from elba_pl.teach.objects import is_piece

_LARGEST_SPELT = 9
_UNCOUNTED = re.compile(r"(ware|fruit|food|equipment|decor|entertainment|^soap|toilet paper)$")
_OWN_VERBS = {
    ("BreadSliced", "cooked"): "toast", ("HousePlant", "water"): "plant",
    ("Egg", "sliced"): "crack",
}  # fmt: skip
_ADJECTIVES = {"on": "switched-on", "off": "switched-off", "water": "filled", "coffee": ""}
_DENIALS = {state: word for word, state in DENIED.items()}
_SEEN = {"held": "in your hand", "water": "full of water", "coffee": "full of coffee"}


@cache
def banks() -> dict[Wording, dict[str, list[str]]]:
    """Return each bank's templates, by what they say."""
    found: dict[Wording, dict[str, list[str]]]
    found = yaml.safe_load(files(__package__).joinpath("wording.yaml").read_bytes())
    return found


def reply_text(
    query: Query | None, reply: Reply, rng: random.Random, wording: Wording = "usual"
) -> str:
    """Return a reply in words.

    Args:
        query: The question. Only a choice needs it, to name the option.
        reply: The answer.
        rng: Draws the verbs and the names.
        wording: The bank to draw from. Train only on `usual`.
    """
    speaker = _Speaker(banks()[wording], rng)
    if reply.kind == "needs":
        return speaker.needs(reply.needs, reply.stray)
    if reply.kind == "choice":
        assert isinstance(query, q.Choose)
        return " ".join(speaker.choice(query, at) for at in sorted((reply.number, *reply.also)))
    if reply.kind == "names":
        return speaker.names(reply.needs)
    if reply.kind == "number":
        return speaker.count(reply.number)
    return speaker.sentence(reply.kind)


class _Speaker:
    def __init__(self, bank: dict[str, list[str]], rng: random.Random) -> None:
        self._bank, self._rng = bank, rng

    def sentence(self, key: str, **parts: str) -> str:
        text = self._rng.choice(self._bank[key]).format(**parts)
        text = re.sub(r"^((?:Please )?\w+) (up|out|off|on) it\b", r"\1 it \2", text)
        text = re.sub(r"\ba (?=[aeio])", "an ", text)
        return text[0].upper() + text[1:]

    def count(self, number: int) -> str:
        key = {0: "zero", ALL: "every"}.get(number, "number")
        return self.sentence(key, n=self.numeral(number))

    def names(self, needs: tuple[Need, ...]) -> str:
        return self.sentence(
            "choice", x=" and ".join(self._noun(n.object, 1, "the") for n in needs)
        )

    def numeral(self, number: int) -> str:
        is_spelt = 0 <= number <= _LARGEST_SPELT and self._rng.random() < 0.5
        return NUMERALS[number] if is_spelt else str(number)

    def needs(self, needs: tuple[Need, ...], stray: Condition | None) -> str:
        said = []
        for before, need in zip((None, *needs), needs, strict=False):
            if isinstance(need, Target):
                said.append(self._hint(need))
                continue
            pronoun = None
            if before and before.object == need.object and before.number == need.number == 1:
                if before.place and need.state in ("in", "held"):  # no object is in two places
                    pronoun = self._noun(need.object, 1, "another")
                elif not is_piece(need.object):  # of several slices, "it" would not say which
                    pronoun = "it"
            said.append(self._condition(need, pronoun))
        if stray and stray.place:
            x = "one" if stray.object == needs[-1].object else self._noun(stray.object, 1, "a")
            said.append(self.sentence("stray", x=x, y=self._place(stray.place)) + ".")
        return " ".join(said)

    def choice(self, query: q.Choose, index: int) -> str:
        """Name only what sets the option apart from the others."""
        option = query.options[index]
        if isinstance(option, q.IsTask):
            return self.sentence("choice", x=f"the {option.name.lower()}")
        rivals = [each for each in query.options if not isinstance(each, q.IsTask)]
        claims = [(each.claims or each.denied)[-1] for each in rivals]
        claim = (option.claims or option.denied)[-1]
        differ = {n for n in Target._fields for c in claims if getattr(c, n) != getattr(claim, n)}
        if any(bool(each.claims) != bool(option.claims) for each in rivals):
            differ.add("denied")
        key = "seen" if isinstance(option, q.Observe) else "choice"
        is_named = claim.object != ANYTHING
        if claim.number != ANY_NUMBER and differ == {"number"}:
            return self.count(claim.number)
        if not option.claims and not claim.states:
            return self.sentence("nothing")
        if is_named and (not claim.conditions() or differ == {"object"}):
            return self.sentence(key, x=self._noun(claim.object, 1, "the"))
        if claim.place and "object" not in differ:
            return self.sentence(key, x=self._place(claim.place))
        if not claim.conditions():
            return self.count(0 if claim.number == ANY_NUMBER else claim.number)
        (condition,) = claim.conditions()
        if not option.claims:
            return self.sentence(key, x=_DENIALS[claim.states[0]])
        if isinstance(option, q.Observe):
            state = self._place(claim.place) if claim.place else condition.state
            is_told = is_named and "object" in differ
            name = f"{self._noun(claim.object, 1, 'the')}, " if is_told else ""
            return self.sentence(key, x=name + _SEEN.get(state, state))
        number = 1 if claim.number in (0, ANY_NUMBER) else claim.number
        return self._condition(condition._replace(number=number), None if is_named else "it")

    def _condition(self, condition: Condition, pronoun: str | None) -> str:
        name = condition.object
        x = pronoun or self._noun(name, condition.number, "a" if is_piece(name) else "the")
        y = self._place(condition.place) if condition.place else ""
        return self.sentence(_OWN_VERBS.get((name, condition.state), condition.state), x=x, y=y)

    def _hint(self, need: Target) -> str:
        hint = subject_of(need)
        assert isinstance(hint, Target)
        article = "the" if hint.holds or hint.object == "HousePlant" else "a"
        if hint.place:
            x = self._noun(hint.object, hint.number, article, hint.states)
            x += "".join(f" with the {self._food(part.object)}" for part in hint.holds)
            y = self._any_place(hint) if hint is need else self._dish(need)
            return self.sentence("in", x=x, y=f"{preposition(hint.place)} {y}")
        if not hint.states:
            return self._condition(Condition(uncut_type(hint.object), "sliced"), None)
        *others, state = hint.states
        x = self._noun(hint.object, hint.number, article, tuple(others))
        return self.sentence(_OWN_VERBS.get((hint.object, state), state), x=x)

    def _dish(self, dish: Target) -> str:
        noun = " ".join([*dish.states, self._name(dish.object)])
        if dish.number > 1:
            return f"each of {self.numeral(dish.number)} {plural(noun)}"
        if len(dish.holds) > 1:
            return f"the same {noun} as the {self._food(dish.holds[0].object)}"
        return f"a {noun}"

    def _any_place(self, hint: Target) -> str:
        noun = self._name(hint.place or "")
        article = self._rng.choice(("one", "the same", "a single")) if hint.is_together else "a"
        return f"{article} {noun}"

    def _place(self, place: str) -> str:
        if place == ANYTHING:
            return "somewhere else"
        return f"{preposition(place)} the {self._name(place)}"

    def _food(self, name: str) -> str:
        return "toast" if name == "BreadSliced" else self._name(uncut_type(name))

    def _name(self, name: str) -> str:
        return self._rng.choice(spoken_names(name.removesuffix("Basin")))

    def _noun(self, name: str, number: int, article: str, states: tuple[str, ...] = ()) -> str:
        noun = self._name(uncut_type(name))
        if name == "BreadSliced" and "cooked" in states:
            noun, states = self._rng.choice(("slice of toast", "piece of toast")), ()
        elif name.endswith("Sliced"):
            noun = self._rng.choice((f"{noun} slice", f"slice of {noun}"))
        elif is_piece(name):
            noun = f"cracked {noun}"
        if "coffee" in states:
            noun += " of coffee"
        adjectives = filter(None, (_ADJECTIVES.get(state, state) for state in states))
        noun = " ".join([*adjectives, noun])
        if number == 1:
            return f"{article} {noun}"
        nouns = noun if _UNCOUNTED.search(noun) else plural(noun)
        return f"{'all the' if number == ALL else self.numeral(number)} {nouns}"
