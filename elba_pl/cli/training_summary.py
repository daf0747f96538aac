"""A trained Evaluator's figures, beside those of the weights that it started from."""

from dataclasses import replace

from elba_pl.evaluation.agents import ground_truth_used
from elba_pl.evaluation.asking_curves import asking_config
from elba_pl.learning.data import VAL_SPLIT
from elba_pl.report.table import markdown_table
from elba_pl.settings.base import Preset
from elba_pl.training.architectures.table import actioner_in
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.bundle.curves import read_curves
from elba_pl.training.bundle.reference import started_from_reference
from elba_pl.training.config import ModuleName

# By tag: the label, and the format.
_FIGURES = {
    "val/sr": ("SR of the agent that asks with it", ".1%"),
    "val/sr_silent": ("SR of the same agent, silent", ".1%"),
    "val/gc": ("GC of the agent that asks with it", ".1%"),
    "val/questions": ("Questions an episode", ".1f"),
    "val/plan_rouge_l": ("Rouge-L of its plans, which the Planner makes", ".3f"),
    "val/question_gain": ("Gain of the question that it picks, nats", ".3f"),
    "val/random_gain": ("Gain of a random question, nats", ".3f"),
    "val/success_gain": ("Gain in success of the question that it picks", ".1%"),
    "val/random_success_gain": ("Gain in success of the questions tried, on average", ".1%"),
    "val/recall_at_1": ("Recall at 1, among 32 pairs", ".1%"),
    "val/recall_at_5": ("Recall at 5, among 32 pairs", ".1%"),
}


def evaluator_summary(bundle: Bundle, preset: Preset, name: ModuleName = "evaluator") -> str | None:
    """Return a table of the first and last point of its curves; None if they lack the start."""
    curves = read_curves(bundle, name)
    rows = [
        (label, format(points[0].value, form), format(points[-1].value, form))
        for tag, (label, form) in _FIGURES.items()
        if (points := curves.get(tag)) and points[0].step == 0
    ]
    if not rows:
        return None
    recipe = bundle.recipe(name)
    if name == "goal_evaluator":
        agent = "The agent follows goals"
        truth = ground_truth_used(replace(asking_config(preset, bundle, name), follow="goals"))
    else:
        actioner = actioner_in(bundle)
        agent = f"Actioner: {actioner.label}"
        truth = ground_truth_used(asking_config(preset, bundle), actioner.sees_masks)
    start = "Before" if recipe.started_from else "Untrained"
    if started_from_reference(bundle, name):
        start = "Shipped weights"
    return "\n\n".join(
        [
            f"The Evaluator, on part of {VAL_SPLIT} of {recipe.data_kind} games, in the twin (not "
            f"AI2-THOR).\n{agent}. Ground truth: {'; '.join(truth)}.",
            markdown_table(("Figure", start, "Trained"), rows),
            "So few episodes show a trend at most. An evaluation gives intervals.\n",
        ]
    )
