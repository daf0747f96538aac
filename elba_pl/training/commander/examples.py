"""What the Commander's parser learns from.

That is what TEACh's Drivers said, a model's questions and dialogues, and questions from templates.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

import torch
import yaml
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from elba_pl.language.encoder import known_words, pieces_of
from elba_pl.language.names import GROUPS, MEANINGS, NAMES
from elba_pl.language.renaming import with_other_names
from elba_pl.language.tokens import Token, group_words, split_words, tokenize
from elba_pl.learning.batches import IGNORED
from elba_pl.learning.config import Schedule
from elba_pl.learning.data import TRAIN_SPLIT, ExampleData
from elba_pl.oracle.answerers.goal.tagger import INTENTS, TAGS, Spelt, dialogue_tokens
from elba_pl.storage.hashing import hash_value, keyed_random
from elba_pl.teach.game import read_game
from elba_pl.teach.objects import FILLABLE, PICKUPABLE, RECEPTACLES, SLICEABLE

Tagged = list[tuple[Token, str]]
Dialogue = tuple[str, list[str]]  # the class that a question is about, and the lines from it back
_CLASSES = {
    "name": NAMES.keys(), "portable": PICKUPABLE, "food": SLICEABLE, "vessel": FILLABLE,
    "furniture": RECEPTACLES - PICKUPABLE, "receptacle": RECEPTACLES, "group": GROUPS,
    "fixture": NAMES.keys() - PICKUPABLE - {*GROUPS},
}  # fmt: skip
_STATEMENTS = {"Acknowledge", "InformationOther", "OtherInterfaceComment", "MiscOther", ""}
# How many real questions, written ones and dialogues there are, for each question that is drawn.
_REAL_SHARE, _WRITTEN_SHARE, _DIALOGUE_SHARE = 0.35, 1.6, 0.35
_RENAMED = 0.7  # the share of dialogues that get other objects
_SPOILT, _VARIED, _FRAMED, _MISTYPED = 0.03, 0.12, 0.3, 0.06  # shares of the examples
_split = cache(split_words)


class Example(NamedTuple):
    """A question's intent and tags, or a dialogue's referent. The rest is `IGNORED`."""

    spelt: Spelt
    intent: int
    tags: list[int]
    referents: list[int]  # 1 for each token that is right, and 0 for each other name


class Batch(NamedTuple):
    """Examples, padded with `IGNORED`."""

    pieces: Tensor
    types: Tensor
    starts: Tensor
    intents: Tensor
    tags: Tensor
    referents: Tensor


def _lines(name: str) -> list[str]:
    lines = Path(__file__).with_name(name).read_text().splitlines()
    return [line for line in lines if not line.startswith("#")]


@cache
def _labels() -> dict[str, list[str]]:
    return {key: rest for key, *rest in map(str.split, _lines("labels.txt"))}


def dialogue_key(lines: Sequence[str]) -> str:
    """Return what stands in `labels.txt` for a question and the lines before it, latest first."""
    return hash_value([*map(split_words, lines[:3])])[:10]


def driver_dialogues(games: list[Path]) -> Iterator[Dialogue]:
    """Yield each question whose referent is labelled: a Driver's own, or one put in its mouth."""
    for path in games:
        events = reversed(read_game(path).events)
        said = [each.utterance for each in events if each.is_utterance and each.utterance]
        for at in range(len(said)):
            if label := _labels().get(dialogue_key(said[at:])):
                name, *asked = label
                yield name, [" ".join(asked)] * bool(asked) + said[at:]


def driver_lines(games: list[Path]) -> Iterator[tuple[str, str]]:
    """Yield the intent and the tagged text of each labelled question, and of plain statements."""
    for event in (each for path in games for each in read_game(path).events):
        if event.is_utterance and event.speaker == "Driver" and event.da_metadata:
            text = (event.utterance or "").lower().replace("'", "").replace("/", " ")
            parts = re.split(r"([a-z0-9]+)", text)  # the words are at the odd places
            if label := _labels().get(hash_value(parts[1::2])[:10]):
                for at, tag in (mark.split("/") for mark in label[1:]):
                    parts[2 * int(at) + 1] += f"/{tag} "
                yield label[0], "".join(parts)
            elif {*event.da_metadata.das} <= _STATEMENTS and len(text.split()) > 2:
                yield "chat", text


class QuestionData(ExampleData[Example]):
    """Draws one pass of examples from the templates, what was written, and some games.

    Attributes:
        known: The words other than names whose slips are mended.
    """

    def __init__(self, schedule: Schedule, games: list[Path]) -> None:
        super().__init__(schedule)
        grammar = yaml.safe_load(Path(__file__).with_name("questions.yaml").read_text())
        self.real, self.shares = sorted(set(driver_lines(games))), grammar["intents"]
        self.rules = {name: lines.splitlines() for name, lines in grammar["rules"].items()}
        for rule, classes in _CLASSES.items():
            self.rules[rule] = [name for each in NAMES if each in classes for name in NAMES[each]]
        self.written = [line.split(": ", 1) for line in _lines("written.txt")]
        rows = (line.split(": ", 1) for line in _lines("dialogues.txt"))
        self.dialogues = [(name, text.split(" | ")[::-1]) for name, text in rows]
        self.dialogues += driver_dialogues(games)
        markup = re.compile(r"<\w+>|/[\w-]+")
        said = Counter(
            token.text
            for _, text in (*self.real, *self.written)
            for token in tokenize(markup.sub("", text))[1:]
            if not token.name
        )
        words = {*split_words(markup.sub("", " ".join(grammar["rules"].values())))}
        words |= {word for word, count in said.items() if count > 2}
        self.known = frozenset(words - {*MEANINGS, "teh"})  # a slip, however common
        self._words = sorted(self.known)
        self._long_words = {word for word in self.known if len(word) > 2} - {"unk"}
        self._strangers = sorted({*known_words()} - {*MEANINGS, *words})

    def examples(self, split: str) -> list[Example]:
        schedule = self.schedule
        rng, is_training = keyed_random(schedule.seed, split), split == TRAIN_SPLIT
        size = schedule.steps * schedule.batch_size if is_training else schedule.val_examples
        size = int(size / (1 + _REAL_SHARE + _WRITTEN_SHARE + _DIALOGUE_SHARE))
        drawn = rng.choices(list(self.shares), list(self.shares.values()), k=size)
        texts = [(each, self._drawn(f"<lead> <{each}> <tail>", rng)) for each in drawn]
        if not is_training:
            return [self._question(*each, rng) for each in texts]
        texts += rng.choices(self.real, k=int(size * _REAL_SHARE)) if self.real else []
        for intent, text in rng.choices(self.written, k=int(size * _WRITTEN_SHARE)):
            texts.append((intent, self._drawn("<lead> " * (rng.random() < _FRAMED) + text, rng)))
        dialogues = rng.choices(self.dialogues, k=int(size * _DIALOGUE_SHARE))
        questions = [self._question(*each, rng) for each in texts]
        return questions + [self._dialogue(*each, rng) for each in dialogues]

    def length(self, example: Example) -> int:
        return len(example.spelt.pieces)

    @staticmethod
    def collate(examples: list[Example]) -> Batch:
        columns = zip(*((*e.spelt, [e.intent], e.tags, e.referents) for e in examples), strict=True)
        return Batch(*(pad_sequence([*map(torch.tensor, each)], True, IGNORED) for each in columns))

    def _question(self, intent: str, text: str, rng: random.Random) -> Example:
        tokens, tags = zip(*self._varied(text, rng), strict=True)
        labels = [*map(TAGS.index, tags)], [IGNORED] * len(tags)
        return Example(Spelt.of(tokens), INTENTS.index(intent), *labels)

    def _dialogue(self, name: str, lines: list[str], rng: random.Random) -> Example:
        """The start token is the referent where no name is, so a dialogue may be cut anywhere."""
        tokens = dialogue_tokens(lines[: max(rng.randint(2, 12), rng.randint(2, 12))], self.known)
        labels = [int(name in (*t.meanings, t.broad_class)) if t.name else IGNORED for t in tokens]
        labels[0] = int(1 not in labels)
        if rng.random() < _RENAMED:
            tokens = with_other_names(tokens, MEANINGS, rng)
        return Example(Spelt.of(tokens), IGNORED, [IGNORED] * len(tokens), labels)

    def _drawn(self, text: str, rng: random.Random) -> str:
        while "(" in text:
            text = re.sub(r"\(([^()]*)\)", lambda found: rng.choice(found[1].split("|")), text)
        return re.sub(
            r"<(\w+)>", lambda rule: self._drawn(rng.choice(self.rules[rule[1]]), rng), text
        )

    def _varied(self, text: str, rng: random.Random) -> Tagged:
        """A word may be mistyped, an idle one dropped or added, or one that matters spoilt."""
        pieces = re.findall(r"([^\s/]+)/?([\w-]*)", text)
        words = [(w, tag * (w == _split(p)[-1])) for p, tag in pieces for w in _split(p)]
        long = [at for at, (word, _) in enumerate(words) if word in self._long_words]
        if rng.random() < _MISTYPED and long:
            word, tag = words[at := rng.choice(long)]
            words[at] = _mistyped(word, rng), tag
        tags, tagged = iter(["", *(tag for _, tag in words)]), []
        for token in group_words([word for word, _ in words], self.known):
            tag = max(islice(tags, len(token.text.split())))
            tagged.append(
                (Token(rng.choice(self._strangers)) if token.text == "unk" else token, tag)
            )
        if rng.random() < _SPOILT and (marked := [i for i, each in enumerate(tagged) if each[1]]):
            other = rng.choice(rng.choice((self._strangers, self._words)))
            tagged[rng.choice(marked)] = Token(other), "unread"
        if rng.random() < _VARIED and (at := rng.randrange(len(tagged))) > 1 and not tagged[at][1]:
            del tagged[at]
        if rng.random() < _VARIED:
            tagged.insert(rng.randint(1, len(tagged)), (Token(self._drawn("<filler>", rng)), ""))
        return tagged


def _mistyped(word: str, rng: random.Random) -> str:
    """Return a word with a letter dropped, wrong or added. A real word would mean another thing."""
    at, letter = rng.randrange(1, len(word)), rng.choice(ascii_lowercase)
    typed = word[:at] + rng.choice(("", letter, word[at] + letter)) + word[at + 1 :]
    return word if len(pieces_of(Token(typed))) == 1 else typed
