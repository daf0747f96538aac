"""Planners that learn nothing, as yardsticks for Rouge-L."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from elba_pl.learning.batches import spread
from elba_pl.learning.rouge import rouge_l
from elba_pl.paper_agent.planner.t5.module import PlanExample


def constant_plan(train: Sequence[PlanExample]) -> str:
    """The training plan with the best mean Rouge-L against other training plans."""
    plans = [example.plan for example in train]
    references = spread(plans, 400)
    frequent = [plan for plan, _ in Counter(plans).most_common(50)]
    return max(
        dict.fromkeys([*frequent, *spread(plans, 150)]),
        key=lambda plan: fmean(rouge_l(plan, reference) for reference in references),
    )


def nearest_plans(
    train: Sequence[PlanExample], queries: Sequence[PlanExample], utterances: int | None
) -> list[str]:
    """The plan of the training dialogue nearest by TF-IDF cosine, on the last `utterances`."""

    def bag(example: PlanExample) -> Counter[str]:
        said = example.dialogue[-utterances:] if utterances else example.dialogue
        return Counter(re.findall(r"\w+", " ".join(u.text for u in said).lower()))

    bags = [bag(example) for example in train]
    documents = Counter(word for each in bags for word in each)
    rarity = {word: math.log(len(bags) / count) for word, count in documents.items()}
    postings: dict[str, list[tuple[int, float]]] = {word: [] for word in rarity}
    for index, each in enumerate(bags):
        norm = math.hypot(*(count * rarity[word] for word, count in each.items())) or 1.0
        for word, count in each.items():
            postings[word].append((index, count * rarity[word] / norm))

    def nearest(query: PlanExample) -> str:
        similarity = [0.0] * len(train)
        for word, count in bag(query).items():
            for index, weight in postings.get(word, ()):
                similarity[index] += count * rarity[word] * weight
        return train[similarity.index(max(similarity))].plan

    return [nearest(query) for query in queries]
