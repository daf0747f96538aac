"""A frozen, pretrained encoder of short English texts, which ships with the package.

It is `SOURCE` (Reimers and Gurevych, 2019; Apache-2.0), with its weights rounded so that they
compress, and only its ASCII word pieces. `python -m elba_pl.learning.encoder` makes the file again.
"""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers.models import WordPiece
from torch import Tensor
from torch.nn import functional

SOURCE = "sentence-transformers/paraphrase-MiniLM-L3-v2"
WIDTH = 384
_FILE = Path(__file__).parents[1] / "weights" / "minilm.npz"
_LAYERS, _HEADS, _POSITIONS = 3, 12, 64  # later pieces share the last position
_WORDS = "embeddings.word_embeddings.weight"
_WORD_STEP, _STEP = 0.55, 0.2  # of rounding, in standard deviations of a row
_CONTRACTION = re.compile(r"^(\w*(?:do|did|es|is|are|as|ave|ld|st|ca|wo)n|you|they|that)(t|re|s)$")


@cache
def _stored() -> tuple[WordPiece, dict[str, Tensor]]:
    with np.load(_FILE) as file:
        arrays = dict(file)
    pieces = arrays.pop("pieces").tobytes().decode().split()
    weights = {
        name: torch.from_numpy(array * arrays.get(f"{name}.step", np.float32(1)))
        for name, array in arrays.items()
    }
    return WordPiece({piece: at for at, piece in enumerate(pieces)}, unk_token="[UNK]"), weights


def _pieces(word: str) -> list[int]:
    """A "word" may be several, such as "coffee maker". A lost apostrophe is put back."""
    parts = _CONTRACTION.sub(r"\1 ' \2", word).split() or ["[UNK]"]
    return [piece.id for part in parts for piece in _stored()[0].tokenize(part)]


@torch.no_grad()
@torch.autocast("cpu", enabled=False)
def word_vectors(sentences: Sequence[Sequence[str]]) -> list[Tensor]:
    """Return for each sentence (1 + words, `WIDTH`): a vector for the whole, then one a word.

    Each is the mean over the layers, and over the word's pieces. It runs on the CPU, in fp32.

    Args:
        sentences: Each as its words and marks of punctuation, in lower case.
    """
    spelt = [[_pieces(word) for word in ("[CLS]", *words, "[SEP]")] for words in sentences]
    words = [word for sentence in spelt for word in sentence]
    lengths = torch.tensor([sum(map(len, sentence)) for sentence in spelt])
    hidden = _hidden(torch.tensor([piece for word in words for piece in word]), lengths)
    means = torch.segment_reduce(hidden, "mean", lengths=torch.tensor([*map(len, words)]))
    return [each[:-1] for each in means.split([*map(len, spelt)])]


def _hidden(pieces: Tensor, lengths: Tensor) -> Tensor:
    """Run BERT on sentences laid end to end. Only attention pads them."""
    weights = _stored()[1]
    is_piece = torch.arange(int(lengths.max())) < lengths[:, None]

    def linear(name: str, x: Tensor) -> Tensor:
        return functional.linear(x, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def norm(name: str, x: Tensor) -> Tensor:
        scale, bias = (weights[f"{name}.LayerNorm.{each}"] for each in ("weight", "bias"))
        return functional.layer_norm(x, (WIDTH,), scale, bias, 1e-12)

    def by_head(x: Tensor) -> Tensor:
        padded = x.new_zeros(*is_piece.shape, WIDTH).index_put_((is_piece,), x)
        return padded.unflatten(2, (_HEADS, -1)).transpose(1, 2)

    positions = is_piece.nonzero()[:, 1].clamp(max=_POSITIONS - 1)
    x = weights[_WORDS][pieces] + weights["embeddings.position_embeddings.weight"][positions]
    states = [x := norm("embeddings", x + weights["embeddings.token_type_embeddings.weight"][0])]
    for layer in (f"encoder.layer.{index}" for index in range(_LAYERS)):
        q, k, v = (
            by_head(linear(f"{layer}.attention.self.{n}", x)) for n in ("query", "key", "value")
        )
        heard = functional.scaled_dot_product_attention(q, k, v, is_piece[:, None, None])
        heard = linear(
            f"{layer}.attention.output.dense", heard.transpose(1, 2)[is_piece].flatten(1)
        )
        x = norm(f"{layer}.attention.output", x + heard)
        inner = functional.gelu(linear(f"{layer}.intermediate.dense", x))
        states.append(x := norm(f"{layer}.output", x + linear(f"{layer}.output.dense", inner)))
    return torch.stack(states).mean(0)


def _pack() -> None:
    """Download `SOURCE`, and write the file that ships."""
    pieces = Path(hf_hub_download(SOURCE, "vocab.txt")).read_text("utf-8").split("\n")
    usable = re.compile(r"(##)?([a-z]+|\d\d?|[.,;:!?'])|\[(UNK|CLS|SEP)]")
    kept = [at for at, piece in enumerate(pieces) if piece.isascii() and usable.fullmatch(piece)]
    arrays = {"pieces": np.frombuffer(" ".join(pieces[at] for at in kept).encode(), np.uint8)}
    for name, array in load_file(hf_hub_download(SOURCE, "model.safetensors")).items():
        if name == _WORDS or (name.startswith("encoder") and array.ndim == 2):
            rows = array[kept] if name == _WORDS else array
            step = rows.std(1, keepdims=True) * (_WORD_STEP if name == _WORDS else _STEP)
            arrays[name] = (rows / step).round().clip(-127, 127).astype(np.int8)
            arrays[f"{name}.step"] = step
        elif not name.startswith(("pooler", "embeddings.position_ids")):
            arrays[name] = array[:_POSITIONS] if "position" in name else array
    np.savez_compressed(_FILE, **arrays)  # type: ignore[arg-type]


if __name__ == "__main__":
    _pack()
