"""A line of dialogue as one vector, with no vocabulary: words are bags of hashed letter triples.

So a misspelt or unseen word lies near the words that look like it.
"""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain

import torch
from torch import Tensor, nn

_MOST_WORDS = 32  # of a line


class LineEncoder(nn.Module):
    def __init__(self, buckets: int, word_width: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.words = nn.EmbeddingBag(buckets, word_width, mode="mean")
        self.dropout = nn.Dropout1d(dropout)  # whole words
        self.phrases = nn.Linear(3 * word_width, width)

    def forward(self, lines: Sequence[str]) -> Tensor:
        """(lines, width): the most of each feature over the line's three-word phrases."""
        device = self.words.weight.device
        split = [_words(line) for line in lines]
        rows = {word: row for row, word in enumerate(dict.fromkeys(["", *chain(*split)]))}
        bags = [_pieces(word, self.words.num_embeddings) for word in rows]
        starts = [0, *accumulate(map(len, bags[:-1]))]
        table = self.words(*(torch.tensor(v, device=device) for v in (list(chain(*bags)), starts)))
        padded = [[0, *map(rows.__getitem__, words), 0] for words in split]
        triples = [ids[i : i + 3] for ids in padded for i in range(len(ids) - 2)]
        owners = [line for line, words in enumerate(split) for _ in words]
        indices = torch.tensor(triples, dtype=torch.long, device=device).view(-1, 3)
        features = self.phrases(nn.functional.embedding(indices, self.dropout(table)).flatten(1))
        owner = torch.tensor(owners, dtype=torch.long, device=device)[:, None].expand_as(features)
        floor = features.new_zeros(len(lines), features.shape[1])
        return floor.scatter_reduce(0, owner, features, "amax")


@lru_cache(maxsize=65536)
def _words(line: str) -> list[str]:
    return re.findall(r"\w+|\?", line.lower())[-_MOST_WORDS:]


@lru_cache(maxsize=65536)
def _pieces(word: str, buckets: int) -> list[int]:
    framed = f"<{word}>"
    pieces = [framed, *(framed[i : i + 3] for i in range(len(word)))]
    return [zlib.crc32(piece.encode()) % buckets for piece in pieces]
