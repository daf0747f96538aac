"""A pretrained encoder of short English texts, which ships with the package.

It is `SOURCE` (Reimers and Gurevych, 2019; Apache-2.0), with its weights rounded so that they
compress, and only its ASCII word pieces. `python -m elba_pl.language.encoder` makes the file again.
It runs in NumPy, since the Commander needs no torch.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import ArrayLike, NDArray
from safetensors.numpy import load_file
from tokenizers.models import WordPiece

from elba_pl.language.tokens import TOPIC, Token
from elba_pl.storage.atomic import write_bytes

Floats = NDArray[np.float32]
Weights = Mapping[str, Floats]

SOURCE = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH, LAYERS, HEADS = 384, 6, 12
POSITIONS = 96  # later pieces share the last
END = Token("[SEP]")
WORDS, TYPES = (f"embeddings.{each}_embeddings.weight" for each in ("word", "token_type"))
_FILE = Path(__file__).parents[1] / "weights" / "minilm.npz"
_WORD_STEP, _STEP = 0.7, 0.27  # of rounding, in standard deviations of a row
_CONTRACTION = re.compile(r"^(\w*(?:do|did|es|is|are|as|ave|ld|st|ca|wo)n|you|they|that)(t|re|s)$")


def rounded(name: str, matrix: Floats, steps: Floats) -> dict[str, np.ndarray]:
    """Return the arrays that store a matrix as whole numbers of each row's step."""
    return {name: (matrix / steps).round().clip(-127, 127).astype(np.int8), f"{name}.step": steps}


def read_weights(path: Path) -> tuple[list[str], dict[str, Floats]]:
    """Return a file's word pieces or words, and its weights, whether `rounded` or not."""
    with np.load(path) as file:
        arrays = dict(file)
    pieces = arrays.pop("pieces").tobytes().decode().split()
    steps = {k.removesuffix(".step"): arrays.pop(k) for k in [*arrays] if k.endswith(".step")}
    return pieces, {name: each * steps.get(name, np.float32(1)) for name, each in arrays.items()}


def write_weights(path: Path, pieces: Sequence[str], arrays: Mapping[str, np.ndarray]) -> None:
    """Write what `read_weights` reads."""
    listed, file = np.frombuffer(" ".join(pieces).encode(), np.uint8), BytesIO()
    np.savez_compressed(file, pieces=listed, **arrays)  # type: ignore[arg-type]
    write_bytes(path, file.getvalue())


@cache
def pretrained() -> tuple[WordPiece, Weights]:
    """Return the tokenizer and the weights that ship."""
    pieces, weights = read_weights(_FILE)
    return WordPiece({piece: at for at, piece in enumerate(pieces)}, unk_token="[UNK]"), weights


@lru_cache(65_536)
def pieces_of(token: Token) -> list[int]:
    """Return a token's word pieces. A misspelt name is put right, and a lost apostrophe back."""
    word = "[CLS]" if token == TOPIC else (token.is_misspelt and token.name) or token.text
    parts = _CONTRACTION.sub(r"\1 ' \2", word).split() or ["[UNK]"]
    return [piece.id for part in parts for piece in pretrained()[0].tokenize(part)]


def known_words() -> list[str]:
    """Return the words that are one piece."""
    return [each for each in read_weights(_FILE)[0] if each.isalpha()]


def token_vectors(sentences: Sequence[Sequence[Token]]) -> list[Floats]:
    """Return for each sentence (tokens, `WIDTH`). The first token's vector is the whole's.

    Each is the mean over the layers, and over the token's pieces.
    """
    spelt = [[*map(pieces_of, (*sentence, END))] for sentence in sentences]
    words = [word for sentence in spelt for word in sentence]
    lengths = np.array([sum(map(len, sentence)) for sentence in spelt])
    hidden = np.mean(layer_states(pretrained()[1], np.concatenate(words), 0, lengths), 0)
    sizes = np.array([*map(len, words)])
    means = np.add.reduceat(hidden, sizes.cumsum() - sizes)
    means /= sizes[:, None]
    return [each[:-1] for each in np.split(means, np.cumsum([*map(len, spelt[:-1])], dtype=int))]


def layer_states(
    weights: Weights, pieces: ArrayLike, types: ArrayLike, lengths: NDArray[np.integer]
) -> list[Floats]:
    """Run BERT on sentences laid end to end, and return the embeddings and each layer's output."""
    is_piece = np.arange(lengths.max()) < lengths[:, None]

    def linear(name: str, x: Floats) -> Floats:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name: str, x: Floats) -> Floats:
        scale, bias = (weights[f"{name}.LayerNorm.{each}"] for each in ("weight", "bias"))
        return (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True) * scale + bias

    def by_head(x: Floats) -> Floats:
        padded = np.zeros((*is_piece.shape, WIDTH), np.float32)
        padded[is_piece] = x
        return padded.reshape(*is_piece.shape, HEADS, -1).swapaxes(1, 2)

    positions = is_piece.nonzero()[1].clip(max=POSITIONS - 1)
    x = weights["embeddings.position_embeddings.weight"][positions]
    x += weights[WORDS][np.asarray(pieces)]
    states = [x := norm("embeddings", x + weights[TYPES][np.asarray(types)])]
    for layer in (f"encoder.layer.{index}" for index in range(LAYERS)):
        q, k, v = (
            by_head(linear(f"{layer}.attention.self.{n}", x)) for n in ("query", "key", "value")
        )
        scores = np.where(is_piece[:, None, None], q @ k.swapaxes(2, 3), -np.inf)
        shares = np.exp((scores - scores.max(3, keepdims=True)) * (HEADS / WIDTH) ** 0.5)
        heard = (shares @ v / shares.sum(3, keepdims=True)).swapaxes(1, 2)[is_piece]
        heard = linear(f"{layer}.attention.output.dense", heard.reshape(-1, WIDTH))
        x = norm(f"{layer}.attention.output", x + heard)
        inner = linear(f"{layer}.intermediate.dense", x)
        inner *= 0.5 + 0.5 * np.tanh(inner * (0.797885 + 0.035677 * inner * inner))  # GELU
        states.append(x := norm(f"{layer}.output", x + linear(f"{layer}.output.dense", inner)))
    return states


def _pack() -> None:
    """Download `SOURCE`, and write the file that ships."""
    pieces = Path(hf_hub_download(SOURCE, "vocab.txt")).read_text("utf-8").split("\n")
    usable = re.compile(r"(##)?([a-z]+|\d\d?|[.,;:!?'])|\[(UNK|CLS|SEP)]")
    kept = [at for at, piece in enumerate(pieces) if piece.isascii() and usable.fullmatch(piece)]
    arrays: dict[str, np.ndarray] = {}
    for name, array in load_file(hf_hub_download(SOURCE, "model.safetensors")).items():
        if name == WORDS or (name.startswith("encoder") and array.ndim == 2):
            rows, step = (array[kept], _WORD_STEP) if name == WORDS else (array, _STEP)
            arrays |= rounded(name, rows, rows.std(1, keepdims=True) * step)
        elif not name.startswith(("pooler", "embeddings.position_ids")):
            arrays[name] = array[:POSITIONS] if "position" in name else array
    write_weights(_FILE, [pieces[at] for at in kept], arrays)


if __name__ == "__main__":
    _pack()
