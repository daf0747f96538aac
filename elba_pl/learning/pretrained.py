"""Pretrained models and tokenisers, and their tiny random stand-ins."""

from collections.abc import Iterator
from contextlib import contextmanager

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import AutoTokenizer, PreTrainedTokenizerBase, PreTrainedTokenizerFast

from elba_pl.contracts.questions import LEXICON_WORDS
from elba_pl.learning.config import RANDOM_BASE
from elba_pl.storage.errors import ElbaError


@contextmanager
def fetching(base: str) -> Iterator[None]:
    """Turn a failure to load a pretrained model into an error with a remedy."""
    try:
        yield
    except OSError as error:
        cause = str(error).strip().splitlines()[0]
        raise ElbaError(
            f"Cannot load the pretrained model {base}: {cause} Connect to huggingface.co once, "
            "or name a folder that holds the model."
        ) from error


def load_tokenizer(base: str, framing: str) -> PreTrainedTokenizerBase:
    """`framing` places the special tokens of the random stand-in, such as `$A [SEP]`."""
    if base != RANDOM_BASE:
        with fetching(base):
            return AutoTokenizer.from_pretrained(base)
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
