"""The reader's network: a bidirectional LSTM, with heads for the message and for each name."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from elba_pl.goal_agent.reader.batch import Messages
from elba_pl.goal_agent.reader.config import ReaderModelConfig
from elba_pl.goal_agent.reader.labels import FACETS, ROLES, STATES, UNSAID_COUNTS, UNSAID_PLACES
from elba_pl.language.names import CLASSES

_NEVER = -1e4  # as a logit; finite in every precision
_KEY = 32  # width of the queries and keys by which a goal points at its place and its count
_MARK_SIZES = [
    len(ROLES), len(CLASSES), len(STATES), len(UNSAID_PLACES), len(UNSAID_COUNTS), _KEY, _KEY,
]  # fmt: skip
_GUESS_SIZES = [len(CLASSES), len(CLASSES), len(STATES)]


class Logits(NamedTuple):
    """What the words say, and as `usual_*` what people who wrote such words meant."""

    facets: tuple[Tensor, ...]  # each (batch, choices)
    roles: Tensor  # (marks, roles)
    meanings: Tensor  # (marks, classes)
    places: Tensor  # (marks, unsaid places + length)
    counts: Tensor  # (marks, unsaid counts + length)
    states: Tensor  # (marks, states)
    usual_meanings: Tensor  # (marks, classes)
    usual_places: Tensor  # (marks, classes)
    usual_states: Tensor  # (marks, states)


class ReaderNetwork(nn.Module):
    def __init__(self, config: ReaderModelConfig) -> None:
        super().__init__()
        width = 2 * config.width
        self.embedding = nn.EmbeddingBag(config.buckets, config.embedding, mode="sum")
        nn.init.normal_(self.embedding.weight, std=0.2)
        self.dropout = nn.Dropout(config.dropout)
        self.lstm = nn.LSTM(config.embedding, config.width, 2, batch_first=True, bidirectional=True)
        self.facets = nn.Linear(width, sum(map(len, FACETS.values())))
        self.marks = nn.Sequential(
            nn.Linear(width, config.width + _KEY),
            nn.GELU(),
            nn.Linear(config.width + _KEY, sum(_MARK_SIZES)),
        )
        self.keys = nn.Linear(width, _KEY)
        self.guesses = nn.Linear(width, sum(_GUESS_SIZES))

    def forward(self, messages: Messages, marked: Tensor) -> Logits:
        """Read messages. The LSTM reads padding too, so they should be alike in length.

        Args:
            messages: The input.
            marked: (marks, 2), the message and the position of each token to be labelled.
        """
        features = messages.features % self.embedding.num_embeddings
        weights = messages.weights.to(self.embedding.weight.dtype)
        distinct = self.embedding(features, messages.offsets, weights)
        hidden = self.lstm(self.dropout(nn.functional.embedding(messages.tokens, distinct)))[0]
        pooled = hidden.masked_fill((messages.tokens == 0)[..., None], -1).max(1).values
        facets = self.facets(self.dropout(pooled)).split([len(each) for each in FACETS.values()], 1)

        rows, positions = marked.T
        own = self.dropout(hidden[rows, positions])
        heads = self.marks(own).split(_MARK_SIZES, 1)
        roles, meanings, states, places, counts, place_query, count_query = heads
        usual_meanings, usual_places, usual_states = self.guesses(own).split(_GUESS_SIZES, 1)
        is_no_meaning = ~messages.meanings[messages.tokens[rows, positions]]
        tokens, keys = messages.tokens[rows], self.keys(hidden)[rows]
        is_another = torch.arange(tokens.shape[1], device=tokens.device) != positions[:, None]

        def pointer(unsaid: Tensor, query: Tensor, allowed: Tensor) -> Tensor:
            scores = (keys * query[:, None]).sum(2).masked_fill(~allowed, _NEVER)
            return torch.cat([unsaid, scores], 1)

        return Logits(
            facets,
            roles,
            meanings.masked_fill(is_no_meaning, _NEVER),
            pointer(places, place_query, messages.is_thing[tokens] & is_another),
            pointer(counts, count_query, messages.is_number[tokens]),
            states,
            usual_meanings.masked_fill(is_no_meaning, _NEVER),
            usual_places,
            usual_states,
        )
