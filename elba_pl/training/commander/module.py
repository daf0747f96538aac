"""The parser's LightningModule. As a program, it trains that and writes the shipped weights."""

from pathlib import Path

import torch
from jsonargparse import auto_cli
from lightning import Trainer
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from elba_pl.learning.batches import IGNORED
from elba_pl.learning.config import Schedule
from elba_pl.learning.module import Figures, LearnedModule
from elba_pl.oracle.answerers.goal.tagger import INTENTS, SORTS, TAGS, WEIGHTS
from elba_pl.storage.atomic import write_bytes
from elba_pl.teach.dataset import DatasetFolder
from elba_pl.training.commander.data import QuestionData, driver_lines

_WIDTH, _DROPOUT, _PASSES = 80, 0.1, 3


class TaggerModule(LearnedModule):
    """The network that `oracle/answerers/goal/tagger.py` runs, for so many words."""

    network: nn.ModuleDict

    def __init__(self, schedule: Schedule, words: int) -> None:
        super().__init__(schedule, config={"words": words})
        layers = {
            "words": nn.Embedding(words, _WIDTH),
            "sorts": nn.Embedding(len(SORTS) + 3, _WIDTH),
            "lstm": nn.LSTM(_WIDTH, _WIDTH, 2, batch_first=True, bidirectional=True),
            "intent": nn.Linear(2 * _WIDTH, len(INTENTS)),
            "tag": nn.Linear(2 * _WIDTH, len(TAGS)),
        }
        self.network, self.dropout = nn.ModuleDict(layers), nn.Dropout(_DROPOUT)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits of the intents, and of the tags as (batch, tag, token)."""
        layers, (words, sorts, _) = self.network, tokens.clamp(min=0).unbind(2)
        is_padding = tokens[..., :1] == IGNORED
        given = (layers["words"](words) + layers["sorts"](sorts)).masked_fill(is_padding, 0)
        states = self.dropout(layers["lstm"](self.dropout(given))[0])
        return layers["intent"](states.masked_fill(is_padding, -1).amax(1)), layers["tag"](
            states
        ).mT

    def loss(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        intents, tags = self(batch[1])
        of_tags = cross_entropy(tags, batch[1][..., 2], reduction="sum") / len(tags)
        return 2 * cross_entropy(intents, batch[0]) + of_tags

    def measure(self, batch: tuple[Tensor, Tensor]) -> Figures:
        """`exact` is the share of questions whose intent and tags are all right."""
        (intents, tags), wanted = self(batch[1]), batch[1][..., 2]
        is_tagged = ((tags.argmax(1) == wanted) | (wanted == IGNORED)).all(1)
        return {"exact": ((is_tagged & (intents.argmax(1) == batch[0])).float().mean(), len(tags))}


def train(data: Path, out: Path = Path(WEIGHTS), steps: int = 5400) -> None:
    """Train the Commander's parser on a dataset's `train` games, and write its weights to `out`."""
    schedule = Schedule(
        steps, epochs=1, batch_size=64, learning_rate=1e-2, weight_decay=0.05, val_examples=2000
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
