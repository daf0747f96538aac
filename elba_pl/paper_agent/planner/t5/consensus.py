"""Minimum-Bayes-risk decoding: of several drawn plans, the one most like the others.

Humans do one task in many ways, so the likeliest next token leads to plans that stop after two
sub-goals or repeat one forever. The most central sample has neither fault.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import torch

from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.plans import read_plan
from elba_pl.learning.batches import map_by_length
from elba_pl.learning.rouge import rouge_l
from elba_pl.paper_agent.planner.effects import Forecast, SamplingPlanner
from elba_pl.paper_agent.planner.t5.network import T5Planner, split_plan
from elba_pl.paper_agent.planner.t5.sampling import draws_for, sample_tokens
from elba_pl.storage.memo import Memo
from elba_pl.teach.actions import INTERACTIONS
from elba_pl.teach.lexicon import OBJECT_CLASSES
from elba_pl.teach.subgoals import NAVIGATE, SEPARATOR, SubGoal

_ROWS = 256  # samples decoded at once

# Training weighs every plan alike, so each token of a short plan counts for more and samples end
# too soon. The last two values make up for that. All were chosen on divided_val_seen.
_TEMPERATURE = 0.9
_END_PENALTY = 0.8
_LENGTH_POWER = 0.4


class ConsensusPlanner(SamplingPlanner):
    def __init__(
        self, network: T5Planner, samples: int, memo: Memo[Forecast] | None = None, seed: int = 0
    ) -> None:
        self._network = network
        self._samples, self._seed = samples, seed
        self._memo = memo or Memo("plans")
        goals = [
            SubGoal(verb, name, "object").text + SEPARATOR
            for verb in (NAVIGATE, *INTERACTIONS)
            for name in OBJECT_CLASSES[1:]
        ]
        self._allowed = sorted({i for ids in network.tokenizer(goals)["input_ids"] for i in ids})

    @torch.no_grad()
    def forecasts(self, briefings: Sequence[Briefing]) -> list[Forecast]:
        sources = [self._network.source(briefing.dialogue) for briefing in briefings]
        return self._memo.map(self._central_plans, sources)

    def _central_plans(self, sources: list[str]) -> list[Forecast]:
        """With no samples, the plans are greedy. It has no measure of doubt."""
        if self._samples:
            drawn = map_by_length(self._draw, sources, len, max(1, _ROWS // self._samples))
            plans = map(most_central, drawn)
        else:
            plans = map(split_plan, self._network.complete(sources))
        return [Forecast(read_plan(plan), 1.0) for plan in plans]

    def _draw(self, sources: list[str]) -> list[list[Plan]]:
        network, length = self._network, self._network.config.output_tokens
        draws = torch.stack(
            [draws_for(source, self._samples, length, self._seed) for source in sources]
        )
        tokens = sample_tokens(
            network.t5, network.encode(sources), self._allowed, draws, _TEMPERATURE, _END_PENALTY
        )
        return [[self._read(row) for row in samples] for samples in tokens.tolist()]

    def _read(self, tokens: list[int]) -> Plan:
        tokenizer = self._network.tokenizer
        plan = split_plan(str(tokenizer.decode(tokens, skip_special_tokens=True)))
        was_cut_off = tokens[-1] != tokenizer.pad_token_id and len(plan) > 1
        return plan[:-1] if was_cut_off else plan


def most_central(plans: Sequence[Plan]) -> Plan:
    """The plan with the best expected Rouge-L against all of them; long ones count for more."""
    counts = Counter(SEPARATOR.join(plan) for plan in plans)
    similarity = cache(rouge_l)

    def expected(text: str) -> float:
        return sum(
            count * len(other.split()) ** _LENGTH_POWER * similarity(*sorted((text, other)))
            for other, count in counts.items()
        )

    return split_plan(max(counts, key=expected))
