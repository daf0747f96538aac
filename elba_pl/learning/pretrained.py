"""Pretrained models and tokenisers, and their tiny random stand-ins."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from torch import nn
from transformers import AutoTokenizer, PreTrainedTokenizerBase, PreTrainedTokenizerFast

from elba_pl.language.questions import (
    LEXICON_WORDS,
)
from elba_pl.learning.config import RANDOM_BASE
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_value

_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
_VOCABULARIES = ("tokenizer.json", "spiece.model", "vocab.txt")
_PATIENCE = 10  # seconds


@contextmanager
def fetching(base: str, cause: type[Exception] = OSError) -> Iterator[None]:
    """Turn a failure to load a pretrained model into an error with a remedy."""
    try:
        yield
    except (cause, ValueError) as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".: ") or type(error).__name__
        raise ElbaError(
            f"Cannot load the pretrained model {base}: {reason}. Connect to huggingface.co once "
            "(`elba fetch models`), or name a folder that holds the model."
        ) from error


def load_pretrained(kind: Any, base: str, **options: Any) -> Any:
    """Load a model in fp32, like the layers that are added to it, however it was stored."""
    return _load(kind, base, _WEIGHTS, dtype=torch.float32, **options)


def _load(kind: Any, base: str, files: Sequence[str], **options: Any) -> Any:
    """`kind.from_pretrained`, which without a network would retry for minutes, cached or not.

    A model that has one of `files` in the cache is read from there, and the hub is not asked.
    """
    if not Path(base).is_dir():
        with suppress(OSError, ValueError):  # half a download, or no name of the hub's
            cached = (try_to_load_from_cache(base, name) for name in files)
            if file := next((each for each in cached if isinstance(each, str)), None):
                # By folder, since even with `local_files_only` it asks the hub for adapters.
                return kind.from_pretrained(str(Path(file).parent), **options)
        with fetching(base, Exception):  # the hub passes on its HTTP library's own errors
            get_hf_file_metadata(hf_hub_url(base, "config.json"), timeout=_PATIENCE)
    with fetching(base):
        return kind.from_pretrained(base, **options)


def frozen_hash(network: nn.Module) -> str | None:
    """Of the parameters that come from a pretrained base; None if there are none."""
    frozen = [weight for weight in network.parameters() if not weight.requires_grad]
    # As bytes, since NumPy has no bf16.
    contents = (weight.cpu().contiguous().view(-1).view(torch.uint8) for weight in frozen)
    digests = [hashlib.sha256(content.numpy().data).hexdigest() for content in contents]
    return hash_value(digests) if frozen else None


def load_tokenizer(base: str, framing: str) -> PreTrainedTokenizerBase:
    """`framing` places the special tokens of the random stand-in, such as `$A [SEP]`."""
    if base != RANDOM_BASE:
        return _load(AutoTokenizer, base, _VOCABULARIES)
    special = ["[PAD]", "[SEP]", "[UNK]", "[CLS]"]
    vocabulary = {word: index for index, word in enumerate([*special, *LEXICON_WORDS])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single=framing, special_tokens=[(token, vocabulary[token]) for token in special]
    )
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        pad_token="[PAD]",
        sep_token="[SEP]",
        unk_token="[UNK]",
        cls_token="[CLS]",
    )
