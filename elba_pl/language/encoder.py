"""A frozen, pretrained encoder of short English texts, which ships with the package.

It is `SOURCE` (Reimers and Gurevych, 2019; Apache-2.0), with its weights rounded so that they
compress, and only its ASCII word pieces. `python -m elba_pl.language.encoder` makes the file again.
It runs in NumPy, since the Commander needs no torch.
"""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers.models import WordPiece

from elba_pl.language.tokens import Token

Floats = NDArray[np.float32]

SOURCE = "sentence-transformers/paraphrase-MiniLM-L3-v2"
WIDTH = 384
_FILE = Path(__file__).parents[1] / "weights" / "minilm.npz"
_LAYERS, _HEADS, _POSITIONS = 3, 12, 64  # later pieces share the last position
_WORDS = "embeddings.word_embeddings.weight"
_WORD_STEP, _STEP = 0.55, 0.2  # of rounding, in standard deviations of a row
_CONTRACTION = re.compile(r"^(\w*(?:do|did|es|is|are|as|ave|ld|st|ca|wo)n|you|they|that)(t|re|s)$")


@cache
def _stored() -> tuple[WordPiece, dict[str, Floats]]:
    with np.load(_FILE) as file:
        arrays = dict(file)
    pieces = arrays.pop("pieces").tobytes().decode().split()
    weights = {
        name: array * arrays.get(f"{name}.step", np.float32(1)) for name, array in arrays.items()
    }
    return WordPiece({piece: at for at, piece in enumerate(pieces)}, unk_token="[UNK]"), weights


def _pieces(word: str) -> list[int]:
    """A "word" may be several, such as "coffee maker". A lost apostrophe is put back."""
    parts = _CONTRACTION.sub(r"\1 ' \2", word).split() or ["[UNK]"]
    return [piece.id for part in parts for piece in _stored()[0].tokenize(part)]


def known_words() -> list[str]:
    """Return the words that are one piece."""
    with np.load(_FILE) as file:
        return [each for each in file["pieces"].tobytes().decode().split() if each.isalpha()]


def token_vectors(sentences: Sequence[Sequence[Token]]) -> list[Floats]:
    """Return for each sentence (tokens, `WIDTH`). The first token's vector is the whole's.

    Each is the mean over the layers, and over the token's pieces. A misspelt name is put right.
    """
    texts = ([t.name if t.name and t.is_misspelt else t.text for t in s[1:]] for s in sentences)
    spelt = [[_pieces(word) for word in ("[CLS]", *words, "[SEP]")] for words in texts]
    words = [word for sentence in spelt for word in sentence]
    lengths = np.array([sum(map(len, sentence)) for sentence in spelt])
    hidden = _hidden(np.concatenate(words), lengths)
    sizes = np.array([*map(len, words)])
    means = np.add.reduceat(hidden, sizes.cumsum() - sizes)
    means /= sizes[:, None]
    return [each[:-1] for each in np.split(means, np.cumsum([*map(len, spelt[:-1])], dtype=int))]


def _hidden(pieces: NDArray[np.integer], lengths: NDArray[np.integer]) -> Floats:
    """Run BERT on sentences laid end to end. Only attention pads them."""
    weights = _stored()[1]
    is_piece = np.arange(lengths.max()) < lengths[:, None]

    def linear(name: str, x: Floats) -> Floats:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name: str, x: Floats) -> Floats:
        scale, bias = (weights[f"{name}.LayerNorm.{each}"] for each in ("weight", "bias"))
        return (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True) * scale + bias

    def by_head(x: Floats) -> Floats:
        padded = np.zeros((*is_piece.shape, WIDTH), np.float32)
        padded[is_piece] = x
        return padded.reshape(*is_piece.shape, _HEADS, -1).swapaxes(1, 2)

    positions = is_piece.nonzero()[1].clip(max=_POSITIONS - 1)
    x = weights[_WORDS][pieces] + weights["embeddings.position_embeddings.weight"][positions]
    states = [x := norm("embeddings", x + weights["embeddings.token_type_embeddings.weight"][0])]
    for layer in (f"encoder.layer.{index}" for index in range(_LAYERS)):
        q, k, v = (
            by_head(linear(f"{layer}.attention.self.{n}", x)) for n in ("query", "key", "value")
        )
        scores = np.where(is_piece[:, None, None], q @ k.swapaxes(2, 3), -np.inf)
        shares = np.exp((scores - scores.max(3, keepdims=True)) * (_HEADS / WIDTH) ** 0.5)
        heard = (shares @ v / shares.sum(3, keepdims=True)).swapaxes(1, 2)[is_piece]
        heard = linear(f"{layer}.attention.output.dense", heard.reshape(-1, WIDTH))
        x = norm(f"{layer}.attention.output", x + heard)
        inner = linear(f"{layer}.intermediate.dense", x)
        inner *= 0.5 + 0.5 * np.tanh(inner * (0.797885 + 0.035677 * inner * inner))  # GELU
        states.append(x := norm(f"{layer}.output", x + linear(f"{layer}.output.dense", inner)))
    return np.mean(states, 0)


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
