"""Weights from elsewhere: pretrained models, their tiny random stand-ins, and torch files."""

import hashlib
import json
import pickle
import re
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from torch import nn
from transformers import AutoTokenizer, PreTrainedTokenizerBase, PreTrainedTokenizerFast

from elba_pl.language.questions import LEXICON_WORDS
from elba_pl.learning.config import RANDOM_BASE
from elba_pl.storage.errors import ElbaError, ends_the_job
from elba_pl.storage.hashing import hash_value
from elba_pl.storage.watched import watch


def require_finite(source: Path | str, tensors: Mapping[str, object], remedy: str) -> None:
    """Refuse weights that hold NaN or infinity. Values that are not tensors are passed over."""
    for name, tensor in tensors.items():
        # A sum is far quicker than a test of each number, and no sound weights overflow it.
        if isinstance(tensor, torch.Tensor) and not tensor.sum(dtype=torch.float32).isfinite():
            raise ElbaError(f"{source}: it is damaged, as {name} holds NaN or infinity. {remedy}")


def add_adapters(network: nn.Module, rank: int) -> None:
    """Give each linear layer but a language model's head an adapter, and freeze all the rest."""
    config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
    inject_adapter_in_model(config, network)


def merge_adapters(network: nn.Module) -> None:
    """Fold any adapters into the base weights, for faster inference."""
    for layer in network.modules():
        if isinstance(layer, LoraLayer):
            layer.merge()


_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
_VOCABULARIES = ("tokenizer.json", "spiece.model", "vocab.txt")
_PATIENCE = 10  # seconds


@contextmanager
def fetching(base: str, cause: type[Exception] = OSError) -> Iterator[None]:
    """Turn a failure to load a pretrained model into an error with a remedy."""
    try:
        yield
    except (cause, ValueError) as error:
        raise ElbaError(
            f"Cannot load the pretrained model {base}: {_reason(error)}. Connect to huggingface.co "
            "once (`elba fetch models`), or name a folder that holds the model."
        ) from error


def load_pretrained(kind: Any, base: str, **options: Any) -> Any:
    """Load a model in fp32, like the layers that are added to it, however it was stored."""
    model = _load(kind, base, _WEIGHTS, dtype=torch.float32, **options)
    file = _stored_file(base, _WEIGHTS) or Path(base)
    watch(file.parent, "*")
    if not Path(base).is_dir():
        watch(file.parent.parent.parent, "refs/*")  # which snapshot the hub's name stands for
    require_finite(file, dict(model.named_parameters()), _remedy(base, file))
    return model


def _load(kind: Any, base: str, files: Sequence[str], **options: Any) -> Any:
    """`kind.from_pretrained`, which without a network would retry for minutes, cached or not.

    A model that has one of `files` in the cache is read from there, and the hub is not asked.
    """
    if file := _stored_file(base, files):
        try:
            # By folder, since even with `local_files_only` it asks the hub for adapters.
            return kind.from_pretrained(str(file.parent), **options)
        except Exception as error:  # each format's reader has its own, and tokenizers' is bare
            damaged = next(filter(_is_damaged, sorted(file.parent.iterdir())), None)
            if damaged:
                raise ElbaError(
                    f"{damaged}: it cannot be read ({_reason(error)}). {_remedy(base, damaged)}"
                ) from error
            if isinstance(error, MemoryError | ImportError) or ends_the_job(error):
                raise
            if not isinstance(error, OSError | ValueError):  # those mean half a download
                raise ElbaError(
                    f"{file}: loading it failed ({_reason(error)}). If it is damaged: "
                    f"{_remedy(base, file)}"
                ) from error
    if not Path(base).is_dir():
        with fetching(base, Exception):  # the hub passes on its HTTP library's own errors
            get_hf_file_metadata(hf_hub_url(base, "config.json"), timeout=_PATIENCE)
    with fetching(base):
        return kind.from_pretrained(base, **options)


def _remedy(base: str, file: Path) -> str:
    if Path(base).is_dir():  # the user's own, which nothing can fetch again
        return "Restore it, or name another model."
    target = file.resolve()  # the hub's cache holds links
    return f"Restore it, or delete {target} and run `elba fetch models`."


def is_stored(base: str) -> bool:
    """Return whether a model is on this machine, without asking the hub."""
    return Path(base).is_dir() or _stored_file(base, _WEIGHTS) is not None


def _stored_file(base: str, names: Sequence[str]) -> Path | None:
    """Return the first of these files that a model's folder, or the hub's cache of it, holds."""
    if Path(base).is_dir():
        return next(filter(Path.is_file, (Path(base, name) for name in names)), None)
    with suppress(OSError, ValueError):  # no name of the hub's
        cached = (try_to_load_from_cache(base, name) for name in names)
        return next((Path(each) for each in cached if isinstance(each, str)), None)
    return None


def _is_damaged(file: Path) -> bool:
    """Try a file by itself, since the errors of transformers seldom say which one failed."""
    try:
        if file.suffix == ".json" and file.is_file():
            json.loads(file.read_bytes())
        elif file.suffix == ".safetensors" and file.is_file():
            safe_open(file, "pt")
    except (ValueError, SafetensorError):
        return True
    return False


def _reason(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".: ") or type(error).__name__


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


REFETCH = "Fetch it with `elba data download --archives weights`, or check the path."


class _Vocab:
    """Takes the attributes of a pickled `vocab.Vocab`."""

    _index2word: list[str]

    @property
    def words(self) -> list[str]:
        return self._index2word


# The two classes that TEACh's files name. Of dict subclasses, torch accepts only OrderedDict.
_STAND_INS: list[Any] = [
    (_Vocab, "vocab.vocab.Vocab"),
    (OrderedDict, "alfred.utils.helper_util.AttrDict"),
]


def read_checkpoint(path: Path) -> dict[str, Any]:
    """Only tensors and plain data are taken from a torch file; nothing in it runs."""
    try:
        with torch.serialization.safe_globals(_STAND_INS):
            saved = torch.load(path, map_location="cpu", weights_only=True)
    except OSError as error:
        raise ElbaError(f"{path}: {error.strerror}. {REFETCH}") from error
    except (pickle.UnpicklingError, RuntimeError, EOFError, IndexError, KeyError) as error:
        # Torch's own message goes on to advise unsafe loading.
        named = re.search(r"GLOBAL (\S+)", str(error))
        cause = f"it names {named[1]}, which is not safe to load" if named else "it is damaged"
        raise ElbaError(f"{path}: {cause}. {REFETCH}") from error
    if not isinstance(saved, dict):
        raise ElbaError(f"{path}: it holds a {type(saved).__name__}, not a checkpoint. {REFETCH}")
    require_finite(path, saved, REFETCH)
    return saved
