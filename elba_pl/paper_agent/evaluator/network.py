"""The QA Evaluator (Eq. 11): the cosine between a state and a question-answer pair."""

import math
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from elba_pl.learning.batches import map_by_length
from elba_pl.learning.config import RANDOM_BASE
from elba_pl.learning.pretrained import add_adapters, load_pretrained, load_tokenizer
from elba_pl.paper_agent.module_configs import ScorerConfig

Pair = tuple[str, str | None]  # a question, with its answer or alone

# The four markers of Appendix B.2 have negative ids and a table of their own.
_OPEN_Q, _CLOSE_Q, _OPEN_A, _CLOSE_A = -1, -2, -3, -4
_CHUNK = 24  # pairs of like length that share a pass


class PairScorer(nn.Module):
    def __init__(self, config: ScorerConfig, state_width: int) -> None:
        super().__init__()
        self.config = config
        self.tokenizer = load_tokenizer(config.base, "[CLS] $A [SEP]")
        self.bert: Any = _load_bert(config, len(self.tokenizer))
        _choose_trained_weights(self.bert, config)
        width = self.bert.config.dim
        joint = config.head_width or width
        self.projection = nn.Sequential(
            nn.Linear(state_width, joint), nn.GELU(), nn.Linear(joint, joint)
        )
        self.pair_head = nn.Linear(width, joint) if config.head_width else None
        # While DistilBERT is frozen, a text's encoding never changes.
        is_frozen = (
            config.representation == "cls"
            and not config.dropout
            and not any(parameter.requires_grad for parameter in self.bert.parameters())
        )
        self._encoded: dict[Pair, Tensor] | None = {} if is_frozen else None
        self.log_scale = nn.Parameter(torch.tensor(math.log(1 / 0.07)))  # CLIP's start
        if config.representation == "markers":
            self.markers = nn.Parameter(0.02 * torch.randn(4, width))
        self.train()  # `from_pretrained` leaves eval mode on

    @property
    def temperature(self) -> Tensor:
        return (-self.log_scale).exp().clamp(min=0.01)

    def embed_states(self, hidden: Tensor) -> Tensor:
        return nn.functional.normalize(self.projection(hidden), dim=-1)

    def embed_pairs(self, pairs: Sequence[Pair], remember: bool = True) -> Tensor:
        """(pairs, width), such that the dot product with a state's embedding is the score."""
        known = self._encoded if remember and self._encoded is not None else {}
        new = [pair for pair in dict.fromkeys(pairs) if pair not in known]
        rows = map_by_length(self._embed, [self._tokens(*pair) for pair in new], len, _CHUNK)
        known.update(zip(new, rows, strict=True))
        encoded = torch.stack([known[pair] for pair in pairs])
        if self.pair_head is None:
            return encoded
        return nn.functional.normalize(self.pair_head(encoded * encoded.shape[1] ** 0.5), dim=-1)

    def _tokens(self, question: str, answer: str | None) -> list[int]:
        def encode(text: str) -> list[int]:
            ids = self.tokenizer.encode(text, add_special_tokens=False, verbose=False)
            return ids[: self.config.max_tokens]

        if self.config.representation == "markers":
            reply = [] if answer is None else [_OPEN_A, *encode(answer), _CLOSE_A]
            return [_OPEN_Q, *encode(question), _CLOSE_Q, *reply]
        start, end = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        return [start, *encode(question), end, *([] if answer is None else [*encode(answer), end])]

    def _embed(self, sequences: list[list[int]]) -> Sequence[Tensor]:
        rows = [torch.tensor(tokens, device=self.log_scale.device) for tokens in sequences]
        ids = pad_sequence(rows, batch_first=True)
        is_token = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        inputs = self.bert.get_input_embeddings()(ids.clamp(min=0))
        if self.config.representation == "markers":
            inputs = torch.where((ids < 0)[..., None], self.markers[ids.clamp(max=-1)], inputs)
        outputs = self.bert(inputs_embeds=inputs, attention_mask=is_token).last_hidden_state
        # The first token is [CLS] or <q>. With <a>, the score is the mean of two cosines.
        read = (ids == _OPEN_A).to(outputs.dtype)
        read[:, 0] = 1
        summed = (nn.functional.normalize(outputs, dim=-1) * read[..., None]).sum(1)
        return (summed / read.sum(1, keepdim=True)).unbind()


def _choose_trained_weights(bert: Any, config: ScorerConfig) -> None:
    """Freeze all of DistilBERT but its top layers, or their adapters."""
    top_layers = list(bert.transformer.layer)[::-1][: config.trained_layers]
    if config.trained_layers is not None or config.lora_rank:
        bert.requires_grad_(False)
    for layer in top_layers:
        if config.lora_rank:
            add_adapters(layer, config.lora_rank)
        else:
            layer.requires_grad_(True)
    if config.base == RANDOM_BASE:  # frozen weights are not saved, and these have no source
        bert.requires_grad_(True)


def _load_bert(config: ScorerConfig, vocabulary_size: int) -> Any:
    options: dict[str, Any] = {"dropout": config.dropout, "attention_dropout": config.dropout}
    if config.base != RANDOM_BASE:
        return load_pretrained(transformers.DistilBertModel, config.base, **options)
    options |= {"dim": 16, "hidden_dim": 16, "n_layers": 1, "n_heads": 2}
    options |= {"vocab_size": vocabulary_size, "max_position_embeddings": 2 * config.max_tokens + 4}
    return transformers.DistilBertModel(transformers.DistilBertConfig(**options))
