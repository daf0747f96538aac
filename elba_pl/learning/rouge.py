"""Rouge-L, as `rouge-score` computes it."""

from collections.abc import Sequence

from rouge_score.rouge_scorer import RougeScorer
from torchmetrics import MeanMetric

# Plain `rougeL` splits no sentences, so it needs none of NLTK's data.
_SCORER = RougeScorer(["rougeL"])


def rouge_l(prediction: str, reference: str) -> float:
    return float(_SCORER.score(reference, prediction)["rougeL"].fmeasure)


class RougeL(MeanMetric):
    """Mean F-measure over examples."""

    def update(self, predictions: Sequence[str], references: Sequence[str]) -> None:  # type: ignore[override]
        for prediction, reference in zip(predictions, references, strict=True):
            super().update(rouge_l(prediction, reference))
