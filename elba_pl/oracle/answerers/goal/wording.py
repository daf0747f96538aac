"""From a `Reply` to brief, varied English."""

import random
import re
from functools import cache
from importlib.resources import files

import yaml

from elba_pl.contracts.goals import ALL, Condition
from elba_pl.oracle.answerers.config import Wording
from elba_pl.oracle.answerers.goal.names import plural, spoken_names
from elba_pl.oracle.answerers.goal.queries import (
    Choose,
    Claim,
    Hint,
    IsTask,
    Need,
    Observe,
    Query,
    Reply,
)
from elba_pl.oracle.answerers.goal.truth import is_piece
from elba_pl.teach.lexicon import preposition, uncut_type

_NUMBERS = "zero one two three four five six seven eight nine".split()
_OWN_VERBS = {
    ("BreadSliced", "cooked"): "toast", ("HousePlant", "water"): "plant",
    ("Egg", "sliced"): "crack",
}  # fmt: skip
_ADJECTIVES = {"on": "switched-on", "off": "switched-off", "water": "filled", "coffee": ""}
_DENIALS = {"clean": "dirty", "cooked": "raw", "sliced": "whole"}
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
        return speaker.needs(reply.needs)
    if reply.kind == "choice":
        assert isinstance(query, Choose)
        return speaker.choice(query, reply.number)
    if reply.kind == "number":
        return speaker.count(reply.number)
    return speaker.sentence(reply.kind)


class _Speaker:
    def __init__(self, bank: dict[str, list[str]], rng: random.Random) -> None:
        self._bank, self._rng = bank, rng

    def sentence(self, key: str, **parts: str) -> str:
        text = self._rng.choice(self._bank[key]).format(**parts)
        text = re.sub(r"\b(up|out|off|on) it\b", r"it \1", text)
        text = re.sub(r"\ba (?=[aeio])", "an ", text)
        return text[0].upper() + text[1:]

    def count(self, number: int) -> str:
        key = {0: "zero", ALL: "every"}.get(number, "number")
        return self.sentence(key, n=self.numeral(number))

    def numeral(self, number: int) -> str:
        is_spelt = 0 <= number < len(_NUMBERS) and self._rng.random() < 0.5
        return _NUMBERS[number] if is_spelt else str(number)

    def needs(self, needs: tuple[Need, ...]) -> str:
        said = []
        for before, need in zip((None, *needs), needs, strict=False):
            if isinstance(need, Hint):
                said.append(self._hint(need))
                continue
            pronoun = None
            if before and before.object == need.object and before.number == need.number == 1:
                if before.place and need.state in ("in", "held"):  # no object is in two places
                    pronoun = self._noun(need.object, 1, "another")
                elif not is_piece(need.object):  # of several slices, "it" would not say which
                    pronoun = "it"
            said.append(self._condition(need, pronoun))
        return " ".join(said)

    def choice(self, query: Choose, index: int) -> str:
        """Name only what sets the option apart from the others."""
        option = query.options[index]
        if isinstance(option, IsTask):
            return self.sentence("choice", x=f"the {option.name.lower()}")
        claim = option.claims[-1]
        rivals = [each.claims[-1] for each in query.options if not isinstance(each, IsTask)]
        differ = {n for n in Claim._fields for r in rivals if getattr(r, n) != getattr(claim, n)}
        key = "seen" if isinstance(option, Observe) else "choice"
        if claim.number is not None and differ == {"number"}:
            return self.count(claim.number)
        if claim.object and (claim.state is None or differ == {"object"}):
            return self.sentence(key, x=self._noun(claim.object, 1, "the"))
        if claim.place and "object" not in differ:
            return self.sentence(key, x=self._place(claim.place, "the"))
        if claim.state is None:
            return self.count(claim.number or 0)
        if claim.is_negated:
            return self.sentence(key, x=_DENIALS[claim.state])
        if isinstance(option, Observe):
            state = self._place(claim.place, "the") if claim.place else claim.state
            name = (
                f"{self._noun(claim.object, 1, 'the')}, "
                if claim.object and "object" in differ
                else ""
            )
            return self.sentence(key, x=name + _SEEN.get(state, state))
        condition = Condition(claim.object or "", claim.state, claim.place, claim.number or 1)
        return self._condition(condition, None if claim.object else "it")

    def _condition(self, condition: Condition, pronoun: str | None) -> str:
        name = condition.object
        x = pronoun or self._noun(name, condition.number, "a" if is_piece(name) else "the")
        y = self._place(condition.place, "the") if condition.place else ""
        return self.sentence(_OWN_VERBS.get((name, condition.state), condition.state), x=x, y=y)

    def _hint(self, hint: Hint) -> str:
        article = "the" if hint.content or hint.object == "HousePlant" else "a"
        if hint.place:
            x = self._noun(hint.object, hint.number, article, hint.states)
            if hint.content:
                x += f" with the {self._food(hint.content)}"
            text = self.sentence("in", x=x, y=self._hint_place(hint, hint.place))
        elif hint.states:
            *others, state = hint.states
            x = self._noun(hint.object, hint.number, article, tuple(others))
            text = self.sentence(_OWN_VERBS.get((hint.object, state), state), x=x)
        else:
            text = self._condition(Condition(uncut_type(hint.object), "sliced"), None)
        if hint.stray is None:
            return text
        kind, place = hint.stray
        x = "one" if kind == hint.object else self._noun(kind, 1, "a")
        return f"{text} {self.sentence('stray', x=x, y=self._place(place, 'the'))}."

    def _hint_place(self, hint: Hint, place: str) -> str:
        noun = "clean " * hint.is_place_clean + self._name(place)
        if hint.servings > 1:
            return f"{preposition(place)} each of {self.numeral(hint.servings)} {plural(noun)}"
        is_one = hint.is_together and hint.number == ALL
        if hint.joins:
            return f"{preposition(place)} the same {noun} as the {self._food(hint.joins)}"
        article = self._rng.choice(("one", "the same", "a single")) if is_one else "a"
        return f"{preposition(place)} {article} {noun}"

    def _place(self, place: str, article: str) -> str:
        return f"{preposition(place)} {article} {self._name(place)}"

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
        return f"{'all the' if number == ALL else self.numeral(number)} {plural(noun)}"
