"""What a command says when it ends: a summary, whether to trust it, and what to do next."""

import logging
import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from elba_pl.contracts.records import never_acted
from elba_pl.report.table import markdown_table

log = logging.getLogger(__name__)

_LISTED = 10  # broken episodes


def report_hint(folder: Path) -> str:
    page = folder / "report" / "index.html"
    return (
        "For the report, with figures and episodes to watch:\n"
        f"  {_command('elba', 'report', folder)}\n"
        f"  and open {page.absolute().as_uri()}"
    )


def tensorboard_hint(folder: Path) -> str:
    return (
        "For the SR and Rouge-L curves:\n"
        f"  {_command('elba', 'tensorboard', folder)}\n"
        "  and open http://localhost:6006"
    )


def _command(program: str, *words: str | Path) -> str:
    """`make` does not activate its environment, so a program off the PATH is named by its file."""
    beside = Path(sys.executable).with_name(program)
    if beside.exists() and shutil.which(program) != str(beside):
        is_below = beside.is_relative_to(Path.cwd())
        program = os.path.relpath(beside) if is_below else str(beside)
    return shlex.join([program, *map(str, words)])


def exit_status(results: Mapping[Path, Mapping[str, Any]]) -> int:
    """Of these run folders, each with its `metrics.json`. What is wrong with them is logged."""
    ranks = sys.modules.get("elba_pl.learning.ranks")  # a run that is only shown has joined none
    if ranks and not ranks.is_first():  # Lightning would take it for a crash, and kill the first
        return 0
    return max(int(_is_unsound(folder, metrics)) for folder, metrics in results.items())


def _is_unsound(folder: Path, metrics: Mapping[str, Any]) -> bool:
    if broken := metrics.get("broken"):
        log.error(
            "elba: %s: the machinery broke %d episodes, which count as failures. metrics.json "
            "lists them under `broken`, and the same command runs them again.",
            folder,
            len(broken),
        )
        for name, cause in list(broken.items())[:_LISTED]:
            log.error("  %s: %s", name, cause)
    episodes = metrics["traj_stats"].values()
    if faults := [each for each in episodes if each["ended_by"] == "error"]:
        name, cause = faults[0]["instance_id"], faults[0]["error_message"]
        log.warning("The agent broke down in %d episodes, such as %s: %s", len(faults), name, cause)
    took_no_action = all(never_acted(each["ended_by"], each["traj_len"]) for each in episodes)
    if took_no_action:
        log.error("elba: the agent never took an action. Mend it, and evaluate it again.")
    return bool(broken) or took_no_action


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
    "recall_at_1": ("Recall at 1, among 32 pairs", ".1%"),
}


def evaluator_summary(root: Path, name: str) -> str | None:
    """Return a table of the first and last point of its curves; None if they lack the start."""
    from elba_pl.learning.data import VAL_SPLIT  # these import torch, which `--help` must not
    from elba_pl.training.bundle.bundle import Bundle, read_curves

    curves = read_curves(bundle := Bundle(root), name)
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
