"""A T5 that maps text to text, for the Planner and the QA Generator.

Finished rows are dropped. The samples of a source share its keys and values, and those that have
drawn the same tokens so far are one row.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers.activations import NewGELUActivation

from elba_pl.contracts.timeline import Utterance, transcript
from elba_pl.learning.batches import IGNORED, map_by_length
from elba_pl.learning.config import RANDOM_BASE, T5Config
from elba_pl.learning.module import Figures, LearnedModule
from elba_pl.learning.pretrained import add_adapters, load_pretrained, load_tokenizer
from elba_pl.learning.rouge import rouge_l
from elba_pl.storage.memo import Memo

_SPARSEST = 0.6  # share of sources still running; dropping the others copies keys and values
_PASS_TOKENS = 768  # in one pass of the encoder on a CPU; more falls out of its cache

Memory = tuple[Tensor, Tensor]  # a layer's keys and values, each (rows, heads, tokens, head width)


@torch.no_grad()
def decode(
    t5: Any, inputs: Any, samples: int, length: int, choose: Callable[[Tensor, Tensor, int], Tensor]
) -> Tensor:
    """Tokens, (sources, samples, length), padded after their end.

    `choose` gives the next tokens from the decoder's states, their rows' numbers and the step.
    """
    config, device, count = t5.config, t5.device, len(inputs["input_ids"])
    rows = torch.arange(count * samples, device=device)
    tokens = torch.full((len(rows), length), config.pad_token_id, device=device)
    prefixes = rows // samples  # of each row
    last = torch.full((count,), config.decoder_start_token_id, device=device)
    decoder = _Decoder(t5, inputs["input_ids"], inputs["attention_mask"].bool(), length)
    for step in range(length):
        chosen = choose(decoder.step(last, step)[prefixes], rows, step)
        tokens[rows, step] = chosen
        if not len(going := (chosen != config.eos_token_id).nonzero()[:, 0]):
            break
        longer = (prefixes * config.vocab_size + chosen)[going]
        distinct, prefixes = longer.unique(return_inverse=True)
        rows, last = rows[going], distinct % config.vocab_size
        decoder.keep(distinct // config.vocab_size)
    return tokens.view(count, samples, length)


class _Decoder:
    """A T5's decoder, a token at a time. It holds prefixes, in the order of their sources."""

    def __init__(self, t5: Any, ids: Tensor, mask: Tensor, length: int) -> None:
        self._stack, self._heads = t5.decoder, t5.config.num_heads
        self._layers = [block.layer for block in self._stack.block]
        self._bias = self._layers[0][0].SelfAttention.compute_bias(length, length)
        encoded = _encode(t5.encoder, ids, mask)
        self._sources = [
            self._memory(cross.EncDecAttention, encoded) for _, cross, _ in self._layers
        ]
        self._mask = mask[:, None, None]
        self._source_of = torch.arange(len(ids), device=ids.device)  # each prefix
        self._pasts: list[Memory] = [(k[:, :, :0], v[:, :, :0]) for k, v in self._sources]

    def step(self, tokens: Tensor, step: int) -> Tensor:
        """Add a token to each prefix, and return the states, (prefixes, width)."""
        hidden = self._stack.embed_tokens(tokens)[:, None]
        bias = self._bias[:, :, step : step + 1, : step + 1]
        # Each source's prefixes stand side by side, as the queries of one sequence.
        firsts = torch.searchsorted(self._source_of, self._source_of)
        place = self._source_of, torch.arange(len(tokens), device=tokens.device) - firsts
        widest = int(place[1].max()) + 1
        for depth, (own, cross, feed_forward) in enumerate(self._layers):
            attention, normed = own.SelfAttention, own.layer_norm(hidden)
            (keys, values), (key, value) = self._pasts[depth], self._memory(attention, normed)
            past = self._pasts[depth] = torch.cat((keys, key), 2), torch.cat((values, value), 2)
            hidden = hidden + attention.o(self._attend(attention.q(normed), past, bias))

            attention = cross.EncDecAttention
            queries = attention.q(cross.layer_norm(hidden))[:, 0]
            grouped = queries.new_zeros(len(self._mask), widest, queries.shape[-1])
            grouped[place] = queries
            mixed = self._attend(grouped, self._sources[depth], self._mask)[place]
            hidden = feed_forward(hidden + attention.o(mixed[:, None]))
        return self._stack.final_layer_norm(hidden)[:, 0]

    def keep(self, prefixes: Tensor) -> None:
        """Go on with these prefixes, which are in order and may repeat."""
        self._pasts = _rows_of(self._pasts, prefixes)
        self._source_of = self._source_of[prefixes]
        running, renumbered = self._source_of.unique_consecutive(return_inverse=True)
        if len(running) < _SPARSEST * len(self._mask):
            self._sources, self._mask = _rows_of(self._sources, running), self._mask[running]
            self._source_of = renumbered

    def _memory(self, attention: Any, tokens: Tensor) -> Memory:
        return self._by_head(attention.k(tokens)), self._by_head(attention.v(tokens))

    def _attend(self, queries: Tensor, memory: Memory, mask: Tensor) -> Tensor:
        mixed = scaled_dot_product_attention(self._by_head(queries), *memory, mask, scale=1.0)
        return mixed.transpose(1, 2).flatten(2)

    def _by_head(self, rows: Tensor) -> Tensor:
        return rows.unflatten(-1, (self._heads, -1)).transpose(1, 2)


def _encode(encoder: Any, ids: Tensor, mask: Tensor) -> Tensor:
    """(sources, tokens, width). A CPU takes a few sources at a time, without shared padding."""
    size = max(1, _PASS_TOKENS // ids.shape[1]) if ids.is_cpu else len(ids)
    parts = []
    for some, is_token in zip(ids.split(size), mask.split(size), strict=True):
        longest = int(is_token.any(0).nonzero()[-1]) + 1
        part = encoder(some[:, :longest], is_token[:, :longest]).last_hidden_state
        parts.append(torch.nn.functional.pad(part, (0, 0, 0, ids.shape[1] - longest)))
    return torch.cat(parts)


def _rows_of(memories: list[Memory], rows: Tensor) -> list[Memory]:
    return [(keys.index_select(0, rows), values.index_select(0, rows)) for keys, values in memories]


_GENERATION_BATCH = 192


class TextToText(nn.Module):
    def __init__(self, config: T5Config) -> None:
        super().__init__()
        self.config = config
        self.tokenizer = load_tokenizer(config.base, "$A [SEP]")
        self.t5: Any = _load_t5(config, len(self.tokenizer))
        if config.lora_rank:
            add_adapters(self.t5, config.lora_rank)
        if config.base == RANDOM_BASE:  # frozen weights are not saved, and these have no source
            self.requires_grad_(True)
        self.memo: Memo[str] = Memo("texts", capacity=0)  # to be replaced once weights are final
        self.train()  # `from_pretrained` leaves eval mode on

    def recent(self, dialogue: Sequence[Utterance]) -> str:
        """The end of a dialogue, as much as the model reads."""
        text = transcript(dialogue)
        encoding = self.tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        kept = encoding["offset_mapping"][-self.config.dialogue_tokens :]
        return text[kept[0][0] :].strip() if kept else ""

    def loss(self, sources: Sequence[str], targets: Sequence[str]) -> Tensor:
        """Mean cross-entropy of each target, averaged, so that long targets do not dominate."""
        wanted = self.encode(targets, truncation=True, max_length=self.config.output_tokens)
        labels = wanted["input_ids"].masked_fill(wanted["attention_mask"] == 0, IGNORED)
        shifted = self.t5.prepare_decoder_input_ids_from_labels(labels)
        logits = self.t5(**self.encode(sources), decoder_input_ids=shifted, use_cache=False).logits
        losses = nn.functional.cross_entropy(
            logits.flatten(0, 1), labels.flatten(), reduction="none"
        )
        return (losses.view_as(labels).sum(1) / wanted["attention_mask"].sum(1)).mean()

    def complete(self, sources: Sequence[str]) -> list[str]:
        """Greedy decoding."""
        return self.memo.map(
            lambda new: map_by_length(self._decode, new, self._length, _GENERATION_BATCH), sources
        )

    def _length(self, source: str) -> int:
        return len(self.tokenizer.encode(source, verbose=False))

    @torch.no_grad()
    def _decode(self, sources: list[str]) -> list[str]:
        def likeliest(hidden: Tensor, rows: Tensor, step: int) -> Tensor:
            return self.t5.lm_head(hidden).argmax(-1)

        tokens = decode(self.t5, self.encode(sources), 1, self.config.output_tokens, likeliest)
        return self.tokenizer.batch_decode(tokens[:, 0].tolist(), skip_special_tokens=True)

    def encode(self, texts: Sequence[str], **options: Any) -> Any:
        encoding = self.tokenizer(
            list(texts), padding=True, return_tensors="pt", return_token_type_ids=False, **options
        )
        return encoding.to(self.t5.device)


def _load_t5(config: T5Config, vocabulary_size: int) -> Any:
    if config.base != RANDOM_BASE:
        kind = transformers.AutoModelForSeq2SeqLM
        t5 = load_pretrained(kind, config.base, dropout_rate=config.dropout)
        for layer in list(t5.modules()):
            if isinstance(getattr(layer, "act", None), NewGELUActivation):
                layer.act = nn.GELU("tanh")  # the same function, in one pass and not eight
        return t5
    sizes: dict[str, Any] = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    tiny = transformers.T5Config(vocab_size=vocabulary_size, dropout_rate=config.dropout, **sizes)
    tiny.decoder_start_token_id = 0
    return transformers.T5ForConditionalGeneration(tiny)


class T5Module(LearnedModule, ABC):
    """Fine-tunes a T5 on pairs of texts, with Rouge-L as its validation curve."""

    survives_fp16 = False  # T5's activations overflow
    network: TextToText

    @abstractmethod
    def texts(self, batch: Any) -> tuple[list[str], list[str]]:
        """The sources and targets of a batch."""

    def loss(self, batch: Any) -> Tensor:
        return self.weighted(self.network.loss(*self.texts(batch)), len(batch))

    def measure(self, batch: Any) -> Figures:
        sources, targets = self.texts(batch)
        overlap = torch.tensor(fmean(map(rouge_l, self.network.complete(sources), targets)))
        return {"loss": (self.loss(batch), len(batch)), "rouge_l": (overlap, len(batch))}
