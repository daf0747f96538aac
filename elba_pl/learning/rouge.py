"""Rouge-L, as `rouge-score` computes it."""

from rouge_score.rouge_scorer import RougeScorer

from elba_pl.contracts.questioner import Plan
from elba_pl.teach.instance import Instance
from elba_pl.teach.subgoals import SEPARATOR, future_plan

# Plain `rougeL` splits no sentences, so it needs none of NLTK's data.
_SCORER = RougeScorer(["rougeL"])


def rouge_l(prediction: str, reference: str) -> float:
    return float(_SCORER.score(reference, prediction)["rougeL"].fmeasure)


def plan_rouge_l(plan: Plan | None, instance: Instance) -> float | None:
    """Return a plan's Rouge-L against the human's sub-goals; None if there was no plan."""
    return None if plan is None else rouge_l(SEPARATOR.join(plan), future_plan(instance))
