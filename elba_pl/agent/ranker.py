"""Which candidate to ask: score (Eq. 11), take the top k (Eq. 1), and draw one."""

import math
import random
from collections.abc import Sequence

import torch
from torch import Tensor

from elba_pl.contracts.questions import Candidate
from elba_pl.qa_evaluator.network import Pair, PairScorer

_REMEMBERED_PAIRS = 100_000  # about 300 MB


class Ranker:
    def __init__(self, scorer: PairScorer) -> None:
        self._scorer = scorer
        self._embeddings: dict[Pair, Tensor] = {}

    @torch.no_grad()
    def embed(self, candidates: Sequence[Candidate]) -> list[Tensor]:
        """The same texts recur at every step and in many episodes, so embeddings are kept."""
        if len(self._embeddings) > _REMEMBERED_PAIRS:
            self._embeddings.clear()
        pairs = [(c.question.text, c.answer.text if c.answer else None) for c in candidates]
        if new := [pair for pair in pairs if pair not in self._embeddings]:
            self._embeddings.update(zip(new, self._scorer.embed_pairs(new), strict=True))
        return [self._embeddings[pair] for pair in pairs]

    @torch.no_grad()
    def scores(self, hidden: Tensor, rivals: Sequence[Sequence[Candidate]]) -> list[list[float]]:
        """For each row of `hidden`, the scores of its own candidates."""
        embeddings = iter(self.embed([candidate for each in rivals for candidate in each]))
        return [
            (torch.stack([next(embeddings) for _ in each]) @ state).tolist() if each else []
            for state, each in zip(self._scorer.embed_states(hidden), rivals, strict=True)
        ]

    def draw(self, scores: Sequence[float], top_k: int, chance: random.Random) -> int:
        """One of the k best, by their softmax at the Evaluator's temperature."""
        # In list order, so that rounding that swaps two ranks does not change the draw.
        best = sorted(sorted(range(len(scores)), key=lambda index: -scores[index])[:top_k])
        temperature, top = self._scorer.temperature.item(), max(scores)
        return chance.choices(best, [math.exp((scores[i] - top) / temperature) for i in best])[0]
