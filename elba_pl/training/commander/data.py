"""The parser's examples: what TEACh's Drivers said, and questions drawn from templates."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import torch
import yaml
from torch.nn.utils.rnn import pad_sequence

from elba_pl.language.names import GROUPS, MEANINGS, NAMES
from elba_pl.language.tokens import Token, group_words, split_words, tokenize
from elba_pl.learning.batches import IGNORED
from elba_pl.learning.config import Schedule
from elba_pl.learning.data import TRAIN_SPLIT, ExampleData
from elba_pl.oracle.answerers.goal.tagger import INTENTS, TAGS, Vocabulary
from elba_pl.storage.hashing import hash_value, keyed_random
from elba_pl.teach.game import read_game
from elba_pl.teach.objects import FILLABLE, PICKUPABLE, RECEPTACLES, SLICEABLE

Example = tuple[int, list[list[int]]]  # the intent; and each token's row, sort and tag
_CLASSES = {
    "name": NAMES.keys(), "portable": PICKUPABLE, "food": SLICEABLE, "vessel": FILLABLE,
    "furniture": RECEPTACLES - PICKUPABLE, "receptacle": RECEPTACLES, "group": GROUPS,
    "fixture": NAMES.keys() - PICKUPABLE - {*GROUPS},
}  # fmt: skip
# Other names are known only by their sort, so that what is learned of one holds of all.
_OWN_ROWS = ("unk", "<topic>", "water", "coffee", "toast", "microwave", "cup", "cabinet", "drawer")
_STATEMENTS = {"Acknowledge", "InformationOther", "OtherInterfaceComment", "MiscOther", ""}
_REAL_SHARE, _FORGOTTEN, _SPOILT, _VARIED = 0.15, 0.02, 0.05, 0.12
_split = cache(split_words)


def driver_lines(games: list[Path]) -> Iterator[tuple[str, str]]:
    """Yield the intent and the tagged text of each labelled question, and of plain statements."""
    rows = Path(__file__).with_name("labels.txt").read_text().splitlines()
    labels = {key: rest for key, *rest in map(str.split, rows)}
    for event in (each for path in games for each in read_game(path).events):
        if event.is_utterance and event.speaker == "Driver" and event.da_metadata:
            text = (event.utterance or "").lower().replace("'", "").replace("/", " ")
            parts = re.split(r"([a-z0-9]+)", text)  # the words are at the odd places
            if label := labels.get(hash_value(parts[1::2])[:10]):
                for at, tag in (mark.split("/") for mark in label[1:]):
                    parts[2 * int(at) + 1] += f"/{tag} "
                yield label[0], "".join(parts)
            elif {*event.da_metadata.das} <= _STATEMENTS and len(text.split()) > 2:
                yield "chat", text


class QuestionData(ExampleData[Example]):
    """Draws `size` questions from the templates, and to train on adds the `real` ones."""

    def __init__(self, schedule: Schedule, real: list[tuple[str, str]], size: int) -> None:
        super().__init__(schedule)
        grammar = yaml.safe_load(Path(__file__).with_name("questions.yaml").read_text())
        self.real, self.size, self.shares = real, size, grammar["intents"]
        self.rules = {name: lines.splitlines() for name, lines in grammar["rules"].items()}
        for rule, classes in _CLASSES.items():
            self.rules[rule] = [name for each in NAMES if each in classes for name in NAMES[each]]
        markup = re.compile(r"<\w+>|/[\w-]+")
        said = Counter(
            t.text for _, text in real for t in tokenize(markup.sub("", text))[1:] if not t.name
        )
        words = {*split_words(markup.sub("", " ".join(grammar["rules"].values())))}
        words |= {word for word, count in said.items() if count > 2}
        self.vocabulary = Vocabulary([*_OWN_ROWS, *sorted(words - {*MEANINGS, *_OWN_ROWS})])

    def examples(self, split: str) -> list[Example]:
        rng, is_training = keyed_random(self.schedule.seed, split), split == TRAIN_SPLIT
        size = self.size if is_training else self.schedule.val_examples
        drawn = rng.choices(list(self.shares), list(self.shares.values()), k=size)
        texts = [(each, self._drawn(f"<lead> <{each}> <tail>", rng)) for each in drawn]
        texts += (
            rng.choices(self.real, k=int(size * _REAL_SHARE)) if is_training and self.real else []
        )
        return [(INTENTS.index(intent), self._encoded(text, rng)) for intent, text in texts]

    def length(self, example: Example) -> int:
        return len(example[1])

    @staticmethod
    def collate(examples: list[Example]) -> tuple[torch.Tensor, torch.Tensor]:
        tokens = [torch.tensor(each) for _, each in examples]
        return torch.tensor([each for each, _ in examples]), pad_sequence(tokens, True, IGNORED)

    def _drawn(self, text: str, rng: random.Random) -> str:
        while "(" in text:
            text = re.sub(r"\(([^()]*)\)", lambda found: rng.choice(found[1].split("|")), text)
        return re.sub(
            r"<(\w+)>", lambda rule: self._drawn(rng.choice(self.rules[rule[1]]), rng), text
        )

    def _encoded(self, text: str, rng: random.Random) -> list[list[int]]:
        """Idle words may be forgotten, dropped or added. One that matters may be spoilt: unread."""
        pieces = re.findall(r"([^\s/]+)/?([\w-]*)", text)
        words = [(w, tag * (w == _split(p)[-1])) for p, tag in pieces for w in _split(p)]
        tags, rows = iter(["", *(tag for _, tag in words)]), []
        for token in group_words([word for word, _ in words], self.vocabulary.known):
            tag, (row, sort) = max(islice(tags, len(token.text.split()))), self.vocabulary.of(token)
            rows.append([row * (bool(tag) or rng.random() > _FORGOTTEN), sort, TAGS.index(tag)])
        if rng.random() < _SPOILT and (marked := [each for each in rows if each[2]]):
            other = rng.choice((0, rng.randrange(len(self.vocabulary.words))))
            rng.choice(marked)[:] = other, 0, TAGS.index("unread")
        if rng.random() < _VARIED and (at := rng.randrange(len(rows))) > 1 and not rows[at][2]:
            del rows[at]
        if rng.random() < _VARIED:
            filler = self.vocabulary.of(Token(self._drawn("<filler>", rng)))
            rows.insert(rng.randint(1, len(rows)), [*filler, 0])
        return rows
