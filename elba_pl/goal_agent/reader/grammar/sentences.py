"""Expands the grammar's rules into labelled sentences, with slips of the fingers.

Each file maps a rule's name to its templates, of which one is drawn. In a template:

    3* ...        at the start, makes it three times as likely
    (a|b c)       one of these;  [a|b] one of these, or half of the time nothing
    <rule x y>    another rule, in whose templates % stands for "x y"

Anything else is a word, or one of the directives that `sentences.py` lists.

Mug, Mug/cup    some name of this class; this name for it
$goal           the role of the next name: $goal, $avoid, $container, $near, or $place
$plural         the next name is plural
^sliced         a state of the next name alone
#two, #-all     the count of the next goal, or else of the last one: said, or left unsaid
+clean          a state of every goal of the clause. If it has none, of the topic
@GarbageCan     their place, left unsaid; @before is the goal of the clause before
$prepared       the next name is the place, and also a goal with only its own states
$again          the last clause's place is a goal of this one
$not            the clause's goals are to be avoided instead
$forget         drops the states and the place that the clause has so far
$later          the clause's goals come after the others
$unread         the clause's words from here on are not followed
//              ends a clause
side=left       one of `FACETS`
~               a made-up word
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from random import Random
from string import ascii_lowercase
from typing import NamedTuple, cast

import yaml

from elba_pl.goal_agent.reader.network import FLAGS, Mark, Role, Sentence, plain_facets
from elba_pl.language.names import NAMES, plural
from elba_pl.language.tokens import group_words

_PIECE = re.compile(r"[()\[\]<>|]|[^\s()\[\]<>|]+")


class _Call(NamedTuple):
    rule: str
    argument: "_Template"


_Template = tuple["str | _Call | list[_Template]", ...]  # a list holds alternatives
_Argument = tuple[_Template, "_Argument"] | None  # with the argument of the rule that passed it


@cache
def rules() -> dict[str, list[_Template]]:
    found: dict[str, list[_Template]] = {}
    for path in sorted(Path(__file__).parent.glob("*.yaml")):
        for name, text in yaml.safe_load(path.read_text()).items():
            assert name not in found, f"{path}: {name} is defined twice"
            found[name] = []
            for line in text.strip().splitlines():
                weight, _, template = line.rpartition("* ")
                found[name] += _parse(iter(_PIECE.findall(template)), "") * int(weight or 1)
    return found


def _parse(pieces: Iterator[str], closer: str) -> list[_Template]:
    """Return the alternatives up to a closing bracket."""
    options: list[list[str | _Call | list[_Template]]] = [[]]
    while (piece := next(pieces, "")) != closer:
        assert piece not in ("", ")", "]", ">"), f"brackets do not match after {options}"
        if piece == "|":
            options.append([])
        elif piece == "(":
            options[-1].append(_parse(pieces, ")"))
        elif piece == "[":
            inner = _parse(pieces, "]")
            options[-1].append(inner + [()] * len(inner))
        elif piece == "<":
            options[-1].append(_Call(next(pieces), (_parse(pieces, ">"),)))
        else:
            options[-1].append(piece)
    return [tuple(option) for option in options]


def expand(rule: str, rng: Random) -> list[str]:
    """Draw one expansion of a rule."""
    pieces: list[str] = []
    table, random = rules(), rng.random

    def walk(options: list[_Template], argument: _Argument) -> None:
        for part in options[int(random() * len(options))]:
            if isinstance(part, list):
                walk(part, argument)
            elif isinstance(part, _Call):
                walk(table[part.rule], (part.argument, argument))
            elif part == "%" and argument:
                walk([argument[0]], argument[1])
            else:
                pieces.append(part)

    walk(table[rule], None)
    return pieces


_VOWELS = "aeiou"
_ONSETS = "b br c ch cl d f fl g gr h j k l m n p pl qu r s sh sp st t th tr v w z".split()
_ENDINGS = ["", "", "", *"s n r t ng ly ed er ck ll nd st tion".split()]


def with_typo(word: str, rng: Random) -> str:
    """Swap, drop, double or mistype one letter. Words of one or two letters are spared."""
    if len(word) < 3 or not word.isalpha():
        return word
    at, stray = rng.randrange(1, len(word)), rng.choice(_VOWELS + ascii_lowercase)
    pair = word[at - 1 : at + 1]
    slips = [pair[::-1], pair + rng.choice((pair[1], stray)), pair[0], pair[0] + stray]
    return word[: at - 1] + rng.choice(slips[: 4 if len(word) > 3 else 2]) + word[at + 1 :]


def made_up_word(rng: Random) -> str:
    """Return a word that could be English, or less often a run of keys."""
    if rng.random() < 0.25:
        return "".join(rng.choices(ascii_lowercase, k=rng.randint(2, 9)))
    syllables = [rng.choice(_ONSETS) + rng.choice(_VOWELS) for _ in range(rng.randint(1, 3))]
    return "".join(syllables) + rng.choice(_ENDINGS)


_OWN_NAME = 0.45  # how often a class is called by its own name, before any is drawn
_CARELESS = 0.3  # the share of sentences with slips
_TYPO, _LEFT_OUT, _STRAY = 0.08, 0.4, 0.01  # in those, for each word
_NEEDLESS = frozenset("the a an , . ! ?".split())
_OF_A_CARRIED_THING = {"held", "clean", "sliced", "cooked", "boiled", "water", "coffee"}
_TOPIC = -1  # in place of a word's position


@dataclass
class _Clause:
    goals: list[int] = field(default_factory=list)
    states: list[str] = field(default_factory=list)
    place: int | str | None = None
    is_later: bool = False
    unread_from: int | None = None


class _Writer:
    """Follows directives. Marks are kept by the position of a name's last word."""

    def __init__(self, rng: Random) -> None:
        self.rng, self.is_careless = rng, rng.random() < _CARELESS
        self.words: list[str] = []
        self.is_sound = True  # until clauses drawn apart make no sense together
        self.facets = plain_facets("unclear")
        self.marks = {_TOPIC: Mark("word")}
        self.flags: dict[str, set[int]] = {name: set() for name in FLAGS}
        self._clause, self._before = _Clause(), _Clause()
        self._role, self._is_plural = "named", False
        self._own_states: list[str] = []
        self._number: int | str | None = None

    def follow(self, piece: str) -> None:
        sign, rest = piece[0], piece[1:]
        if sign.isupper():
            self._name(*piece.split("/"))
        elif sign == "$":
            self._prepare(rest)
        elif sign == "+":
            self._clause.states.append(rest)
        elif sign == "^":
            self._own_states.append(rest)
        elif sign == "#":
            self._count(rest)
        elif sign == "@":
            self._clause.place = (self._before.goals or [_TOPIC])[-1] if rest == "before" else rest
        elif piece == "//":
            self.end_clause()
            self.flags["begins"].add(len(self.words))
        elif "=" in piece:
            facet, choice = piece.split("=")
            self.facets[facet] = choice
        else:
            self._word(made_up_word(self.rng) if piece == "~" else piece)

    def end_clause(self) -> None:
        clause = self._clause
        if not clause.goals and (clause.states or clause.place is not None):
            self._resolve_pronoun()
        for goal in clause.goals:
            mark = self.marks[goal]
            mark.states += tuple(clause.states)
            mark.place = mark.place if clause.place is None else clause.place
        if clause.goals and self._number is not None:
            self.marks[clause.goals[-1]].number = self._number
        if clause.is_later:
            self.flags["later"].update(clause.goals)
        if clause.unread_from is not None:
            self.flags["unread"].update(range(clause.unread_from, len(self.words)))
        self._clause, self._before, self._number = _Clause(), clause, None

    def _resolve_pronoun(self) -> None:
        """Let "it" be the goal of the clause before, or in the first clause the topic."""
        clause, before = self._clause, self._before
        if not before.goals:
            self.is_sound &= self.marks[_TOPIC].role == "word"
            self._add_goal(_TOPIC)
            return
        changes = {*clause.states, *before.states}
        is_moved_twice = before.place is not None and (clause.place or "held" in clause.states)
        self.is_sound &= not is_moved_twice and changes <= _OF_A_CARRIED_THING
        clause.goals = before.goals
        for mark in map(self.marks.__getitem__, clause.goals):
            mark.states = tuple(state for state in mark.states if state != "held")

    def _prepare(self, directive: str) -> None:
        if directive == "plural":
            self._is_plural = True
        elif directive == "not":
            for goal in self._clause.goals or [_TOPIC]:
                self.marks[goal] = Mark("avoid", self.marks[goal].meaning)
            self._clause, self._number = _Clause(), None
        elif directive == "forget":
            self._clause = _Clause(self._clause.goals)
        elif directive == "later":
            self._clause.is_later = True
        elif directive == "unread":
            self._clause.unread_from = len(self.words)
        elif directive == "again":
            self._add_goal(cast(int, self._before.place))
        else:
            self._role = directive

    def _count(self, word: str) -> None:
        if word.startswith("-"):
            self._number = word[1:]
        else:
            self.words.append(word)
            self._number = len(self.words) - 1
            self.marks[self._number] = Mark("named")

    def _name(self, meaning: str, name: str = "") -> None:
        if not name:
            names = NAMES[meaning]
            name = names[0] if self.rng.random() < _OWN_NAME else self.rng.choice(names)
        name = name.replace("_", " ")
        self.words += map(self._typed, (plural(name) if self._is_plural else name).split())
        at = len(self.words) - 1
        self.marks[at] = Mark(cast(Role, "named" if self._role == "place" else self._role), meaning)
        if self._role in ("place", "prepared"):
            self._clause.place = at
        if self._role in ("goal", "prepared"):
            self._add_goal(at)
        if self._role == "prepared":
            self._clause.goals.pop()
        if self._role == "place" and self._is_plural:
            self._number = None  # it counted the places
        self._role, self._is_plural, self._own_states = "named", False, []

    def _add_goal(self, at: int) -> None:
        mark = self.marks[at]
        mark.role, mark.states = "goal", (*mark.states, *self._own_states)
        mark.place = "nowhere" if mark.place is None else mark.place
        mark.number = "one" if self._number is None else self._number
        self._clause.goals.append(at)
        self._number, self._own_states = None, []

    def _word(self, word: str) -> None:
        if self.is_careless and word in _NEEDLESS and self.rng.random() < _LEFT_OUT:
            return
        if self.rng.random() < _STRAY * self.is_careless:
            self.words.append(made_up_word(self.rng))
        self.words.append(self._typed(word))

    def _typed(self, word: str) -> str:
        has_typo = self.is_careless and self.rng.random() < _TYPO
        return with_typo(word, self.rng) if has_typo else word


def draw_sentences(count: int, rng: Random) -> list[Sentence]:
    sentences: list[Sentence] = []
    while len(sentences) < count:
        writer = _Writer(rng)
        for piece in expand("message", rng):
            writer.follow(piece)
        writer.end_clause()
        if writer.is_sound and (sentence := _aligned(writer)):
            sentences.append(sentence)
    return sentences


def _aligned(writer: _Writer) -> Sentence | None:
    """Move the marks from words to tokens. Return None if a slip has hidden a name."""
    tokens = group_words(writer.words)
    owners = [i for i, token in enumerate(tokens) if i for _ in token.text.split()] + [0]
    marks = {i: Mark("word") for i, token in enumerate(tokens) if token.name or token.number}
    taken = set()
    for at, mark in writer.marks.items():
        if mark.meaning and mark.meaning not in tokens[owners[at]].meanings:
            return None
        if isinstance(mark.number, int) and not tokens[owners[mark.number]].number:
            return None
        if owners[at] in taken:  # two names have run together
            return None
        taken.add(owners[at])
        if mark.place == at:  # "put it in it"
            return None
        mark.place = owners[mark.place] if isinstance(mark.place, int) else mark.place
        mark.number = owners[mark.number] if isinstance(mark.number, int) else mark.number
        marks[owners[at]] = mark
    count = len(writer.words)
    flags = {name: {owners[at] for at in had if at < count} for name, had in writer.flags.items()}
    wanted = [at for at, mark in marks.items() if mark.role in ("goal", "avoid")]
    last = max([0, *wanted, *flags["unread"]])
    flags["begins"] = {at for at in flags["begins"] if at <= last}  # "please" is no clause
    return Sentence(tokens, writer.facets, marks, flags)
