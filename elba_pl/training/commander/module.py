"""The Commander's parser: its examples and its LightningModule. As a program, it trains that.

The examples are what TEACh's Drivers said, a model's questions, and others drawn from templates.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import torch
import yaml
from jsonargparse import auto_cli
from lightning import Trainer
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from elba_pl.language.encoder import WIDTH, known_words, token_vectors
from elba_pl.language.names import GROUPS, MEANINGS, NAMES
from elba_pl.language.tokens import Token, group_words, split_words, tokenize
from elba_pl.learning.batches import IGNORED, map_by_length
from elba_pl.learning.config import Schedule
from elba_pl.learning.data import TRAIN_SPLIT, ExampleData
from elba_pl.learning.module import Figures, LearnedModule
from elba_pl.oracle.answerers.goal.tagger import INTENTS, SORTS, TAGS, WEIGHTS, Vocabulary
from elba_pl.storage.atomic import write_bytes
from elba_pl.storage.hashing import hash_value, keyed_random
from elba_pl.teach.dataset import DatasetFolder
from elba_pl.teach.game import read_game
from elba_pl.teach.objects import FILLABLE, PICKUPABLE, RECEPTACLES, SLICEABLE

Example = tuple[int, Tensor, Tensor]  # the intent; each token's row, sort and tag; and its vector
Tagged = list[tuple[Token, str]]
_CLASSES = {
    "name": NAMES.keys(), "portable": PICKUPABLE, "food": SLICEABLE, "vessel": FILLABLE,
    "furniture": RECEPTACLES - PICKUPABLE, "receptacle": RECEPTACLES, "group": GROUPS,
    "fixture": NAMES.keys() - PICKUPABLE - {*GROUPS},
}  # fmt: skip
# Other names are known only by their sort, so that what is learned of one holds of all.
_OWN_ROWS = ("unk", "<topic>", "water", "coffee", "toast", "microwave", "cup", "cabinet", "drawer")
_STATEMENTS = {"Acknowledge", "InformationOther", "OtherInterfaceComment", "MiscOther", ""}
_REAL_SHARE, _WRITTEN_SHARE = 0.25, 1.0  # of the examples, for each that is drawn
_SPOILT, _VARIED, _FRAMED = 0.03, 0.12, 0.3  # shares of the examples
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
    """Draws `size` questions from the templates, and to train on adds written and `real` ones."""

    def __init__(self, schedule: Schedule, real: list[tuple[str, str]], size: int) -> None:
        super().__init__(schedule)
        grammar = yaml.safe_load(Path(__file__).with_name("questions.yaml").read_text())
        self.real, self.size, self.shares = real, size, grammar["intents"]
        self.rules = {name: lines.splitlines() for name, lines in grammar["rules"].items()}
        for rule, classes in _CLASSES.items():
            self.rules[rule] = [name for each in NAMES if each in classes for name in NAMES[each]]
        lines = Path(__file__).with_name("written.txt").read_text().splitlines()
        self.written = [line.split(": ", 1) for line in lines if not line.startswith("#")]
        markup = re.compile(r"<\w+>|/[\w-]+")
        said = Counter(
            token.text
            for _, text in (*real, *self.written)
            for token in tokenize(markup.sub("", text))[1:]
            if not token.name
        )
        words = {*split_words(markup.sub("", " ".join(grammar["rules"].values())))}
        words |= {word for word, count in said.items() if count > 2}
        self.vocabulary = Vocabulary([*_OWN_ROWS, *sorted(words - {*MEANINGS, *_OWN_ROWS})])
        self.strangers = sorted({*known_words()} - {*MEANINGS, *self.vocabulary.words})

    def examples(self, split: str) -> list[Example]:
        rng, is_training = keyed_random(self.schedule.seed, split), split == TRAIN_SPLIT
        size = self.size if is_training else self.schedule.val_examples
        drawn = rng.choices(list(self.shares), list(self.shares.values()), k=size)
        texts = [(each, self._drawn(f"<lead> <{each}> <tail>", rng)) for each in drawn]
        if is_training:
            texts += rng.choices(self.real, k=int(size * _REAL_SHARE)) if self.real else []
            for intent, text in rng.choices(self.written, k=int(size * _WRITTEN_SHARE)):
                texts.append(
                    (intent, self._drawn("<lead> " * (rng.random() < _FRAMED) + text, rng))
                )
        return map_by_length(
            self._encoded,
            [(i, self._varied(text, rng)) for i, text in texts],
            lambda q: len(q[1]),
            64,
        )

    def length(self, example: Example) -> int:
        return len(example[1])

    @staticmethod
    def collate(examples: list[Example]) -> tuple[Tensor, Tensor, Tensor]:
        intents, tokens, vectors = map(list, zip(*examples, strict=True))
        return (
            torch.tensor(intents),
            pad_sequence(tokens, True, IGNORED),
            pad_sequence(vectors, True),
        )

    def _drawn(self, text: str, rng: random.Random) -> str:
        while "(" in text:
            text = re.sub(r"\(([^()]*)\)", lambda found: rng.choice(found[1].split("|")), text)
        return re.sub(
            r"<(\w+)>", lambda rule: self._drawn(rng.choice(self.rules[rule[1]]), rng), text
        )

    def _varied(self, text: str, rng: random.Random) -> Tagged:
        """Idle words may be dropped or added. One that matters may be spoilt: unread."""
        pieces = re.findall(r"([^\s/]+)/?([\w-]*)", text)
        words = [(w, tag * (w == _split(p)[-1])) for p, tag in pieces for w in _split(p)]
        tags, tagged = iter(["", *(tag for _, tag in words)]), []
        for token in group_words([word for word, _ in words], self.vocabulary.known):
            tag = max(islice(tags, len(token.text.split())))
            tagged.append(
                (Token(rng.choice(self.strangers)) if token.text == "unk" else token, tag)
            )
        if rng.random() < _SPOILT and (marked := [i for i, each in enumerate(tagged) if each[1]]):
            other = rng.choice(
                rng.choice((self.strangers, self.vocabulary.words[len(_OWN_ROWS) :]))
            )
            tagged[rng.choice(marked)] = Token(other), "unread"
        if rng.random() < _VARIED and (at := rng.randrange(len(tagged))) > 1 and not tagged[at][1]:
            del tagged[at]
        if rng.random() < _VARIED:
            tagged.insert(rng.randint(1, len(tagged)), (Token(self._drawn("<filler>", rng)), ""))
        return tagged

    def _encoded(self, questions: list[tuple[str, Tagged]]) -> list[Example]:
        vectors = token_vectors([[token for token, _ in tagged] for _, tagged in questions])
        return [
            (
                INTENTS.index(intent),
                torch.tensor([(*self.vocabulary.of(t), TAGS.index(tag)) for t, tag in tagged]),
                torch.from_numpy(each).half(),
            )
            for (intent, tagged), each in zip(questions, vectors, strict=True)
        ]


_MEMBERS, _WIDTH, _DROPOUT, _PASSES = 3, 80, 0.1, 9
_FORGOTTEN = 0.15  # the share of words that training shows only through the pretrained encoder


class Tagger(nn.Module):
    """One of the networks that `oracle/answerers/goal/tagger.py` runs, for so many words."""

    def __init__(self, words: int) -> None:
        super().__init__()
        self.words, self.sorts = nn.Embedding(words, _WIDTH), nn.Embedding(len(SORTS) + 3, _WIDTH)
        self.reduce, self.dropout = nn.Linear(WIDTH, _WIDTH), nn.Dropout(_DROPOUT)
        self.lstm = nn.LSTM(2 * _WIDTH, _WIDTH, 2, batch_first=True, bidirectional=True)
        self.intent = nn.Linear(2 * _WIDTH, len(INTENTS))
        self.mix = nn.Linear(2 * _WIDTH, 2 * _WIDTH)
        self.intents = nn.Embedding(len(INTENTS), 2 * _WIDTH)
        self.tag = nn.Linear(2 * _WIDTH, len(TAGS))

    def forward(self, intents: Tensor, tokens: Tensor, vectors: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits of the intents, and given the true ones, of (batch, tag, token)."""
        words, sorts, _ = tokens.clamp(min=0).unbind(2)
        is_padding = tokens[..., :1] == IGNORED
        words = words * (torch.rand(words.shape, device=words.device) >= _FORGOTTEN * self.training)
        own = self.words(words) + self.sorts(sorts)
        given = torch.cat([own, self.reduce(vectors.float())], 2).masked_fill(is_padding, 0)
        states = self.dropout(self.lstm(self.dropout(given))[0])
        pooled = states.masked_fill(is_padding, -1).amax(1)
        mixed = self.mix(states) + self.intents(intents)[:, None]
        return self.intent(pooled), self.tag(mixed.relu()).mT


class TaggerModule(LearnedModule):
    """Trains the taggers side by side, each by its own loss."""

    network: nn.ModuleList

    def __init__(self, schedule: Schedule, words: int) -> None:
        super().__init__({"words": words}, schedule)
        self.network = nn.ModuleList(Tagger(words) for _ in range(_MEMBERS))

    def forward(self, intents: Tensor, tokens: Tensor, vectors: Tensor) -> tuple[Tensor, Tensor]:
        """Return the members' mean probabilities, in the shapes of `Tagger`'s logits."""
        said = zip(*(member(intents, tokens, vectors) for member in self.network), strict=True)
        of_intents, of_tags = (torch.stack(each).softmax(2).mean(0) for each in said)
        return of_intents, of_tags

    def loss(self, batch: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        losses = [
            2 * cross_entropy(intents, batch[0])
            + cross_entropy(tags, batch[1][..., 2], reduction="sum") / len(tags)
            for intents, tags in (member(*batch) for member in self.network)
        ]
        return torch.stack(losses).mean()

    def measure(self, batch: tuple[Tensor, Tensor, Tensor]) -> Figures:
        """`exact` is the share of questions whose intent and tags are all right."""
        (intents, tags), wanted = self(*batch), batch[1][..., 2]
        is_tagged = ((tags.argmax(1) == wanted) | (wanted == IGNORED)).all(1)
        return {"exact": ((is_tagged & (intents.argmax(1) == batch[0])).float().mean(), len(tags))}


def train(data: Path, out: Path = Path(WEIGHTS), steps: int = 9000) -> None:
    """Train the Commander's parser on a dataset's `train` games, and write its weights to `out`."""
    schedule = Schedule(
        steps, epochs=1, batch_size=64, learning_rate=7e-3, weight_decay=0.05, val_examples=2000
    )
    real = sorted(set(driver_lines(DatasetFolder(data).game_files("train"))))
    questions = QuestionData(schedule, real, steps * schedule.batch_size // _PASSES)
    torch.manual_seed(schedule.seed)
    torch.set_flush_denormal(True)  # or saturated gates slow the CPU
    module = TaggerModule(schedule, len(questions.vocabulary.words))
    Trainer(accelerator="cpu", max_steps=steps, logger=False, enable_checkpointing=False).fit(
        module, questions
    )
    tensors = {name: each.half() for name, each in module.network.state_dict().items()}
    write_bytes(out, save(tensors, {"words": "\n".join(questions.vocabulary.words)}))


if __name__ == "__main__":
    auto_cli(train)
