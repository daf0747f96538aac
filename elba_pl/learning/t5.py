"""A T5 that maps text to text, for the Planner and the QA Generator."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from transformers.activations import NewGELUActivation

from elba_pl.contracts.timeline import Utterance, transcript
from elba_pl.learning.adapters import add_adapters
from elba_pl.learning.batches import map_by_length
from elba_pl.learning.config import RANDOM_BASE, T5Config
from elba_pl.learning.pretrained import load_pretrained, load_tokenizer
from elba_pl.learning.t5_decoding import decode
from elba_pl.storage.memo import Memo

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
        labels = wanted["input_ids"].masked_fill(wanted["attention_mask"] == 0, -100)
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
