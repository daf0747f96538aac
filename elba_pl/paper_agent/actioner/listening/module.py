"""The listening E.T.'s LightningModule: each episode in one pass, against the expert's labels."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from elba_pl.learning.batches import IGNORED
from elba_pl.learning.module import Figures, LearnedModule, as_config
from elba_pl.paper_agent.actioner.config import ActionerConfig
from elba_pl.paper_agent.actioner.et.layer import without_cudnn_attention
from elba_pl.paper_agent.actioner.listening.data import ListeningBatch
from elba_pl.paper_agent.actioner.listening.inference import ListeningActioner
from elba_pl.paper_agent.actioner.listening.network import ListeningTransformer
from elba_pl.teach.lexicon import OBJECT_CLASSES

# Weights of the losses beside the action's.
_OBJECT, _SOUGHT, _CELLS, _HEAT = 0.3, 0.2, 0.3, 10.0


class Output(NamedTuple):
    """Logits for each token of a step or an answer, and the steps' maps."""

    actions: Tensor
    objects: Tensor
    sought: Tensor
    cells: Tensor


class ListeningModule(LearnedModule):
    network: ListeningTransformer
    config: ActionerConfig

    def __init__(self, config: ActionerConfig | dict[str, Any]) -> None:
        config = as_config(config, ActionerConfig)
        super().__init__(config.schedule, config=config)
        self.network = ListeningTransformer(config.listening)
        self.actioner = ListeningActioner(self.network)

    @without_cudnn_attention
    def forward(self, batch: ListeningBatch) -> Output:
        network, lengths = self.network, [len(past) for past in batch.pasts]
        is_token = batch.tokens[..., 0] >= 0
        steps, lines = batch.tokens[is_token].T
        seen, cells = network.see(batch.frames, batch.cues)
        heard = network.hear(batch.lines).index_select(0, lines) * (lines > 0)[:, None]
        pasts = pad_sequence(list(network.recall(batch.pasts).split(lengths)), batch_first=True)
        start = pasts.shape[1]

        def padded(rows: Tensor) -> Tensor:
            blank = rows.new_zeros(*is_token.shape, rows.shape[-1])
            return functional.pad(blank.index_put((is_token,), rows), (0, 0, start, 0))

        bias = self._bias(lengths, start, is_token.shape[1])

        def attend(depth: int, *parts: Tensor) -> Tensor:
            queries, keys, values = parts
            return functional.scaled_dot_product_attention(queries, keys, values, bias.to(keys))

        tokens = padded(seen.index_select(0, steps) + heard)
        lower = network.lower(tokens + functional.pad(pasts, (0, 0, 0, is_token.shape[1])), attend)
        sought = network.seek(lower[:, start:][is_token])
        place = steps, (lines > 0).long()  # a step's two tokens share one pass over its map
        by_step = sought.new_zeros(len(cells), 2, sought.shape[1]).index_put(place, sought)
        found = network.look(by_step, cells)[place]
        hidden = network.upper(lower + padded(found), attend)[:, start:][is_token]
        return Output(*network.heads(hidden, sought), sought, cells)

    def _bias(self, lengths: list[int], start: int, count: int) -> Tensor:
        """(episodes, heads, tokens, tokens): causal, with the past padded to `start` tokens."""
        place = torch.arange(start + count, device=self.device)
        distances = place[:, None] - place
        bias = self.network.fading(distances).masked_fill((place < start) & (distances >= 0), 0)
        is_padding = (place < start) & (place >= torch.tensor(lengths).to(place)[:, None])
        return bias.masked_fill(is_padding[:, None, None], -torch.inf)

    def loss(self, batch: ListeningBatch) -> Tensor:
        return self._loss(batch, self(batch))

    def measure(self, batch: ListeningBatch) -> Figures:
        output, wanted = self(batch), _labels(batch)[0]
        count = int((wanted != IGNORED).sum())
        accuracy = (output.actions.argmax(-1) == wanted).sum() / max(1, count)
        return {"loss": (self._loss(batch, output), count), "action_accuracy": (accuracy, count)}

    def _loss(self, batch: ListeningBatch, output: Output) -> Tensor:
        actions, objects = _labels(batch)
        count = (actions != IGNORED).sum()
        terms = (1, output.actions, actions), (_OBJECT, output.objects, objects)
        total = sum(
            weight * functional.cross_entropy(logits, wanted, reduction="sum")
            for weight, logits, wanted in (*terms, (_SOUGHT, output.sought, objects))
        )
        seeing = self.weighted(self._seeing_loss(batch, output.cells), len(batch.frames))
        return self.weighted(total / count.clamp(min=1), count) + seeing

    def _seeing_loss(self, batch: ListeningBatch, cells: Tensor) -> Tensor:
        """Teach the map where the expert's object is, and what the smallest things in view are."""
        target = batch.labels[:, 1:].clamp(min=0)
        heat = self.network.heat(functional.one_hot(target, len(OBJECT_CLASSES)).to(cells), cells)
        is_target = (batch.classes == target)[:, None].to(heat)
        areas = cells.new_zeros(len(cells), len(OBJECT_CLASSES), dtype=torch.long)
        areas = areas.scatter_add(1, batch.classes, torch.ones_like(batch.classes))
        by_size = areas.gather(1, batch.classes).argsort(stable=True)
        # Ranks that double: half of these cells are among the sixteenth of the smallest classes.
        chosen = by_size[:, [2**n - 1 for n in range(by_size.shape[1].bit_length())]]
        logits = self.network.keys(
            cells.gather(1, chosen[..., None].expand(-1, -1, cells.shape[2]))
        )
        named = functional.cross_entropy(logits.transpose(1, 2), batch.classes.gather(1, chosen))
        return _CELLS * named + _HEAT * functional.binary_cross_entropy_with_logits(heat, is_target)


def _labels(batch: ListeningBatch) -> Tensor:
    """(2, tokens): a pair's token has its step's labels."""
    steps = batch.tokens[..., 0]
    return batch.labels[steps[steps >= 0]].T
