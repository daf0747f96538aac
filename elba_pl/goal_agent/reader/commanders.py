"""Sentences from outside the grammar, with their model-labelled readings.

`labels.txt` has those that TEACh's Commanders wrote. `written.txt` has a model's, which had seen
neither the grammar nor the Commander's wording.

A reading is a kind with its facets, such as `place side=left in=Drawer near=Sink`, or goals, such
as `Mug*2>Sink+clean it>Plate -Knife`.
"""

import re
import zlib
from dataclasses import replace
from pathlib import Path
from random import Random

from elba_pl.contracts.goals import ALL
from elba_pl.corpus.corpus import Corpus
from elba_pl.goal_agent.reader.network import FACETS, UNSAID_PLACES, Mark, Role, Sentence
from elba_pl.language.renaming import with_other_names
from elba_pl.language.tokens import Token, split_sentences, split_words, tokenize
from elba_pl.teach.game import read_game

_GOAL = re.compile(r"(\w+)(?:\*(\w+))?(?:>(\w+))?(.*)")
_SELDOM_NAMES = ("water", "coffee", "toast", "microwave")
_ROLES: dict[str, Role] = {"in": "container", "near": "near"}


def commander_sentences(corpus: Corpus, split: str) -> list[Sentence]:
    games = corpus.of_games(split, "messages", list[str], _messages)
    texts = (text for game in games for message in game for text in split_sentences(message))
    by_key = {key_of(text): text for text in texts}
    rows = _rows("labels.txt")
    found = ((by_key[k], label) for label, keys in rows for k in keys.split() if k in by_key)
    return [sentence for text, label in found if (sentence := labelled(text, label))]


def written_sentences() -> list[Sentence]:
    found = (labelled(text, label, is_ordered=True) for label, text in _rows("written.txt"))
    return [sentence for sentence in found if sentence]


def renamed(sentence: Sentence, rng: Random) -> Sentence:
    """Return a sentence with other objects in it."""
    tokens = sentence.tokens
    used = {at for at, mark in sentence.marks.items() if mark.role not in ("word", "named")}
    used |= {at + 1 for at, token in enumerate(tokens) if token.text in ("the", "a", "my")}
    used |= {mark.place for mark in sentence.marks.values() if isinstance(mark.place, int)}
    nouns = {token.name for at, token in enumerate(tokens) if at in used}  # not "watch out"
    tokens = with_other_names(tokens, nouns, rng)
    return sentence if tokens == sentence.tokens else replace(sentence, tokens=tokens)


def _rows(name: str) -> list[list[str]]:
    lines = Path(__file__).with_name(name).read_text().splitlines()
    return [line.split(": ", 1) for line in lines if not line.startswith("#")]


def key_of(text: str) -> str:
    """Return what stands for a sentence in `labels.txt`, which may quote no game."""
    return f"{zlib.crc32(' '.join(split_words(text)).strip(' .!').encode()):08x}"


def _messages(path: Path) -> list[str]:
    events = read_game(path).events
    return [e.utterance or "" for e in events if e.is_utterance and e.speaker == "Commander"]


def labelled(text: str, label: str, is_ordered: bool = False) -> Sentence | None:
    """Find a reading's objects in its sentence. Return None if the lexicon misses one.

    With `is_ordered`, the label has its goals in the order in which to do them.
    """
    tokens, parts, goals = tokenize(text), label.split(), []
    kind = parts.pop(0) if parts[0] in FACETS["kind"] else "instruction"
    facets = {"kind": kind, "side": "none", "whole": "none"}
    if kind in ("yes", "no"):
        facets["verdict"] = kind
    elif kind in ("done", "thanks"):
        facets["last"] = "yes" if kind == "done" else "no"
    marks = {0: Mark("word")} | {
        at: Mark("word" if token.name in _SELDOM_NAMES else "named")
        for at, token in enumerate(tokens)
        if token.name
    }
    try:
        for part in parts:
            key, _, value = part.partition("=")
            if key in FACETS:
                facets[key] = value
            elif value:
                marks[_index(tokens, value, 0)].role = _ROLES[key]
            elif part.startswith("-"):
                marks[_index(tokens, part[1:], 0)].role = "avoid"
            else:
                goals.append(_mark_goal(part, tokens, marks))
    except LookupError:
        return None
    flags = {"unread": {*range(1, len(tokens))} if kind == "unclear" else set()}
    if is_ordered and 0 not in goals:
        flags["later"] = {at for turn, at in enumerate(goals) if at < max(goals[: turn + 1])}
    return Sentence(tokens, facets, marks, flags) if len(goals) == len({*goals}) else None


def _index(tokens: list[Token], name: str, after: int) -> int:
    """Return the token that names a class: by its own name if any does, and after another."""
    found = [at for at, token in enumerate(tokens) if name in token.meanings and at != after]
    found.sort(
        key=lambda at: (
            tokens[at].name in _SELDOM_NAMES,
            tokens[at].meanings[0] != name,
            at < after,
        )
    )
    return 0 if name == "it" else found[0]


def _mark_goal(entry: str, tokens: list[Token], marks: dict[int, Mark]) -> int:
    """Mark one goal of a reading, and return its token."""
    name, count, place, states = _GOAL.findall(entry)[0]
    mark = marks[at := _index(tokens, name, 0)]
    mark.role, mark.states = "goal", tuple(states.split("+")[1:])
    mark.place = place or "nowhere"
    if mark.place not in UNSAID_PLACES or any(place in token.meanings for token in tokens):
        mark.place = _index(tokens, place, at)
    number = ALL if count == "all" else int(count or 1)
    said = [index for index, token in enumerate(tokens) if token.number == number]
    nearest = min(said, key=lambda index: (index > at, abs(index - at)), default=None)
    unsaid = {1: "one", 2: "several", ALL: "all"}
    mark.number = unsaid[number] if nearest is None or number == 1 else nearest
    if isinstance(mark.number, int):
        marks[mark.number] = Mark("named")
    return at
