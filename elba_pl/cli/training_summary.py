"""A trained Evaluator's figures: before, after, and those of the shipped one."""

from elba_pl.learning.data import VAL_SPLIT
from elba_pl.report.table import markdown_table
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.bundle.curves import read_curves

# By tag: the label, and the format.
_FIGURES = {
    "sr": ("SR of the agent that asks with it", ".1%"),
    "sr_silent": ("SR of the same agent, silent", ".1%"),
    "gc": ("GC of the agent that asks with it", ".1%"),
    "questions": ("Questions an episode", ".1f"),
    "rouge_l": ("Rouge-L of its top pair against the reference pair", ".3f"),
    "plan_rouge_l": ("Rouge-L of the plans, which it does not change", ".3f"),
    "gain": ("Gain of the pair that it picks, nats", ".3f"),
    "random_gain": ("Gain of a random pair, nats", ".3f"),
    "success_gain": ("Gain in success of the question that it picks", ".1%"),
    "random_success_gain": ("Gain in success of the questions tried, on average", ".1%"),
    "recall_at_1": ("Recall at 1, among 32 pairs", ".1%"),
}


def evaluator_summary(bundle: Bundle, name: str) -> str | None:
    """Return a table of the first and last point of its curves; None if they lack the start."""
    curves = read_curves(bundle, name)
    has_shipped = "shipped/sr" in curves
    rows = []
    for tag, (label, form) in _FIGURES.items():
        if (points := curves.get(f"val/{tag}")) and points[0].step == 0:
            shipped = curves.get(f"shipped/{tag}", points)[-1:] if has_shipped else []
            shown = (points[0], points[-1], *shipped)
            rows.append((label, *(format(point.value, form) for point in shown)))
    if not rows:
        return None
    recipe = bundle.recipe(name)
    before = "Before" if recipe.started_from else "Before (untrained)"
    return "\n\n".join(
        [
            f"The Evaluator, on part of {VAL_SPLIT} of {recipe.data_kind} games, in the twin (not "
            "AI2-THOR).",
            markdown_table(("Figure", before, "After", *["Shipped"] * has_shipped), rows),
            "So few episodes show a trend at most. An evaluation gives intervals, and lists the "
            "ground truth that the agent uses.\n",
        ]
    )
