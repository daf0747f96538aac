"""The Commander's parser as a LightningModule. As a program, it trains that."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from jsonargparse import auto_cli
from lightning import Trainer
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from transformers import BertConfig, BertModel

from elba_pl.language import encoder
from elba_pl.language.encoder import POSITIONS, TYPES, WIDTH, WORDS
from elba_pl.learning.batches import IGNORED
from elba_pl.learning.config import Schedule
from elba_pl.learning.module import Figures, LearnedModule
from elba_pl.oracle.answerers.goal.tagger import INTENTS, TAGS, TOKEN_TYPES, WEIGHTS
from elba_pl.teach.dataset import DatasetFolder
from elba_pl.training.commander.examples import Batch, QuestionData

_HEAD_RATE = 10  # times the encoder's
_SMOOTHING = 0.03  # the labels differ where two intents would do
_STEP = 0.25  # to which a matrix's changes are rounded, in standard deviations of a row
_MIXED, _NEVER = 192, -1e4


class Tagger(nn.Module):
    """The network that `oracle/answerers/goal/tagger.py` runs. It starts as the shipped encoder."""

    def __init__(self) -> None:
        super().__init__()
        weights = {name: torch.tensor(each) for name, each in encoder.pretrained()[1].items()}
        weights[TYPES] = weights[TYPES][:1].expand(TOKEN_TYPES, -1)
        config = BertConfig(
            vocab_size=len(weights[WORDS]),
            hidden_size=WIDTH,
            num_hidden_layers=encoder.LAYERS,
            num_attention_heads=encoder.HEADS,
            intermediate_size=4 * WIDTH,
            attention_probs_dropout_prob=0.0,
            max_position_embeddings=POSITIONS,
            type_vocab_size=TOKEN_TYPES,
        )
        self.bert = BertModel(config, add_pooling_layer=False)
        self.bert.load_state_dict(weights)
        self.bert.embeddings.word_embeddings.requires_grad_(False)
        self.intent, self.refer = nn.Linear(WIDTH, len(INTENTS)), nn.Linear(WIDTH, 1)
        self.mix, self.tag = nn.Linear(WIDTH, _MIXED), nn.Linear(_MIXED, len(TAGS))
        self.intents = nn.Embedding(len(INTENTS), _MIXED)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Return the logits of the intents, of the tags given the true intent, and of referents."""
        pieces, types, starts, intents = (each.clamp(min=0) for each in batch[:4])
        positions = torch.arange(pieces.shape[1], device=pieces.device).clamp(max=POSITIONS - 1)
        hidden = self.bert(pieces, batch.pieces != IGNORED, types, positions[None])[0]
        states = hidden.take_along_dim(starts[..., None], 1)
        is_token = (batch.starts != IGNORED)[..., None]
        return (
            self.intent((states * is_token).sum(1) / is_token.sum(1)).float(),
            self.tag((self.mix(states) + self.intents(intents)).relu()).mT.float(),
            self.refer(states)[..., 0].float().masked_fill(batch.referents == IGNORED, _NEVER),
        )

    def changes(self) -> dict[str, np.ndarray]:
        """Return what to store: the new weights, and what was added to each of the encoder's."""
        arrays, before = dict[str, np.ndarray](), encoder.pretrained()[1]
        for key, weight in self.named_parameters():
            name, array = key.removeprefix("bert."), weight.detach().numpy()
            if name.startswith("encoder") and array.ndim == 2:
                steps = before[name].std(1, keepdims=True) * _STEP
                arrays |= encoder.rounded(name, array - before[name], steps)
            elif weight.requires_grad:
                is_new = name == TYPES or name not in before
                arrays[name] = (array if is_new else array - before[name]).astype(np.float16)
        return arrays


class TaggerModule(LearnedModule):
    """Fine-tunes the encoder on intents, tags and referents at once."""

    network: Tagger

    def __init__(self, schedule: Schedule) -> None:
        super().__init__({}, schedule)
        self.network = Tagger()

    def parameter_groups(self) -> list[dict[str, Any]]:
        trained = {name: p for name, p in self.network.named_parameters() if p.requires_grad}
        old = [trained.pop(name) for name in [*trained] if name.startswith("bert.encoder")]
        rate = self.schedule.learning_rate * _HEAD_RATE
        return [{"params": old, "fused": True}, {"params": [*trained.values()], "lr": rate}]

    def loss(self, batch: Batch) -> Tensor:
        """Any mention of the referent is right."""
        intents, tags, referents = self.network(batch)
        right = referents.log_softmax(1).masked_fill(batch.referents != 1, _NEVER).logsumexp(1)
        total = cross_entropy(
            intents, batch.intents[:, 0], reduction="sum", label_smoothing=_SMOOTHING
        )
        total = 2 * total + cross_entropy(tags, batch.tags, reduction="sum")
        return (total - right[batch.intents[:, 0] == IGNORED].sum()) / len(tags)

    def measure(self, batch: Batch) -> Figures:
        """`exact` is the share of questions whose intent and tags are all right."""
        intents, tags, _ = self.network(batch)
        is_tagged = ((tags.argmax(1) == batch.tags) | (batch.tags == IGNORED)).all(1)
        is_right = is_tagged & (intents.argmax(1) == batch.intents[:, 0])
        return {"exact": (is_right.float().mean(), len(tags))}


def train(data: Path, out: Path = WEIGHTS, steps: int = 5000, precision: Any = "32-true") -> None:
    """Train the Commander's parser on a dataset's `train` games, and write its weights to `out`."""
    schedule = Schedule(steps, epochs=1, batch_size=48, learning_rate=2e-4, val_examples=2000)
    questions = QuestionData(schedule, DatasetFolder(data).game_files("train"))
    torch.manual_seed(schedule.seed)
    module = TaggerModule(schedule)
    Trainer(
        accelerator="cpu",
        precision=precision,
        max_steps=steps,
        logger=False,
        enable_checkpointing=False,
    ).fit(module, questions)
    encoder.write_weights(out, sorted(questions.known), module.network.changes())


if __name__ == "__main__":
    auto_cli(train)
