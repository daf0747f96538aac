"""The commands that train and evaluate, and what they say when they end.

They import torch only once their flags have been read.
"""

import json
import logging
import os
import shlex
import shutil
import sys
import warnings
from pathlib import Path
from typing import Literal

from elba_pl.agents import MODULES, train_config
from elba_pl.cli.finished import unless_finished
from elba_pl.cli.parser import CommandLine
from elba_pl.contracts.records import never_acted
from elba_pl.evaluation.experiments.definition import Request, read_experiment, shipped_experiments
from elba_pl.report.results import Results, read_results
from elba_pl.report.run import Run, read_run
from elba_pl.report.sheet import markdown_table
from elba_pl.report.summaries import results_table
from elba_pl.settings.base import DataConfig
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.workspace import open_corpus
from elba_pl.storage.errors import ElbaError
from elba_pl.training.config import TrainConfig

log = logging.getLogger(__name__)

_LISTED = 10  # broken episodes
_PART_OF = {"filter": "generator"}  # what is assessed, and is no module of its own


def train(command: CommandLine) -> None:
    """Train one module or all of them. A stopped training resumes."""
    command.add("module", choices=[*MODULES, "all"], help="What to train.")
    given, inherited = command.read_settings(TrainConfig)
    module = command.arguments.module
    config = command.config(train_config, given, inherited, module)
    config.check_data("train")
    start(config)

    from elba_pl.training.training import train as run

    names = config.modules if module == "all" else [module]
    bundle = run(config, names)
    if "evaluator" in names and (summary := _evaluator_summary(bundle.root)):
        print(summary)
    print(_tensorboard_hint(bundle.root))
    own_preset = config.preset if config.preset != config.shipped else None
    variables = {"WEIGHTS": config.out, "DATA": config.data, "PRESET": own_preset}
    words = [f"{name}={shlex.quote(str(value))}" for name, value in variables.items() if value]
    print(f"To evaluate these weights: {' '.join(['make', 'eval-seen', *words])}")


def calibrate(command: CommandLine) -> None:
    """Set the confusion thresholds of the paper's agent on divided_val_*."""
    command.add(
        "--budgets", type=int, nargs="+", default=[1, 3, 5, 10], help="Questions an episode."
    )
    config = command.read_evaluation("cpu-et")
    if min(command.arguments.budgets) < 1:
        raise ElbaError(f"--budgets has {min(command.arguments.budgets)}. Give 1 or more.")
    quiet_libraries()

    from elba_pl.assembly.models import open_models

    corpus = open_corpus(config)
    root, found = open_models(corpus, config).calibrate(config, command.arguments.budgets)
    rows = [(str(budget), f"{t.action:.3f}", f"{t.gradient:.3f}") for budget, t in found.items()]
    print(f"Thresholds of {root}, from {corpus.kind} games in the twin\n")
    print(markdown_table(("Budget", "Entropy", "Gradient"), rows))


def evaluate(command: CommandLine) -> int:
    """Roll one agent out on a split. A stopped evaluation resumes."""
    config = command.read_evaluation()

    def run() -> Path:
        start(config)

        from elba_pl.evaluation.evaluate import evaluate

        return Path(evaluate(config)["run_folder"])

    folder = unless_finished(run, config, "eval")
    return _conclude(folder, Results.of_run(read_run(folder)))


def assess(command: CommandLine) -> None:
    """Score the Planner, Generator, filter, Evaluator and belief, each apart from rollouts."""
    choices = Literal["planner", "generator", "filter", "evaluator", "belief", "all"]
    command.add("module", type=choices, help="What to assess.")
    command.add("--json", action="store_true", help="Print JSON instead of a table.")
    first = "".join(command.words[:1])
    owner = MODULES.get(_PART_OF.get(first, first))
    config = command.read_evaluation(owner.training.shipped if owner else None)
    chosen = command.arguments.module
    quiet_libraries()

    from elba_pl.apps.checks.assess import ASSESSMENTS
    from elba_pl.assembly.models import open_models

    corpus = open_corpus(config)
    corpus.folder.game_files(config.split)  # a wrong split should fail before any training
    models = open_models(corpus, config)
    names = [n for n in ASSESSMENTS if _PART_OF.get(n, n) in models.training.module_names]
    if chosen not in (*names, "all"):
        raise ElbaError(f"These weights have no {chosen}. Choose {', '.join(names)}.")
    figures = {n: ASSESSMENTS[n](config, corpus, models) for n in names if chosen in (n, "all")}
    if command.arguments.json:
        print(json.dumps(figures))
        return
    rows = [(f"{n}: {label}", f"{x:.3f}") for n in figures for label, x in figures[n].items()]
    print(f"{config.split} of {corpus.kind} games, in the twin (not AI2-THOR)\n")
    print(markdown_table(("Measure", "Value"), rows))


def start(config: DataConfig) -> None:
    """Join the ranks. Only the first speaks, but for errors."""
    quiet_libraries()

    from elba_pl.learning import ranks

    ranks.join(config.devices, config.nodes)
    if not ranks.is_first():
        logging.getLogger("elba_pl").setLevel(logging.ERROR)
        sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115  (until the process ends)


def quiet_libraries() -> None:
    """Hide banners, and advice that does not apply to these data loaders and frozen models."""
    import lightning  # noqa: F401  (it sets its own log levels on import)
    import transformers

    transformers.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    for message in (".*does not have many workers.*", ".*LeafSpec.*", ".*in eval mode.*"):
        warnings.filterwarnings("ignore", message)


def experiment(command: CommandLine) -> int:
    """Run the rows of an experiment, such as table2, and print its table."""
    names = ", ".join(shipped_experiments())
    command.add("name", type=str, help=f"{names}, or a YAML file of your own.")
    command.add(
        "--seeds",
        type=int,
        nargs="+",
        default=[],
        help="Seeds of the rollouts' draws; rows are means over them. Default: --seed if it is "
        "given, else those of the file.",
    )
    command.add("--bundles", type=str, nargs="+", default=[], help="A weight bundle for each seed.")
    command.add(
        "--launcher",
        type=Path | None,
        help="A YAML file for submitit, such as cluster/slurm.yaml: each cell becomes a job.",
    )
    flags, inherited = command.read_settings(EvalConfig)
    arguments = command.arguments
    bundles = [Path(bundle) for bundle in arguments.bundles]
    if bundles and flags.get("weights"):
        raise ElbaError("--bundles takes the place of --weights. Give only one of them.")
    request = Request(read_experiment(arguments.name), flags, inherited, arguments.seeds, bundles)
    config = command.config(request.base, *bundles[:1])
    for split in {each.split for _, each in request.cells()}:
        config.check_data(split)
    launcher = arguments.launcher

    def run() -> Path:
        if launcher:  # its jobs join their own ranks
            quiet_libraries()
        else:
            start(config)

        from elba_pl.evaluation.experiments.run import read_launcher, run_experiment

        return run_experiment(request, launcher and read_launcher(launcher))

    folder = run() if launcher else unless_finished(run, config, request)
    return _conclude(folder, read_results(folder))


def _conclude(folder: Path, results: Results) -> int:
    """Print the table, what is wrong with its runs and what to do next. Return the exit status."""
    ranks = sys.modules.get("elba_pl.learning.ranks")  # a run that is only shown has joined none
    if ranks and not ranks.is_first():  # Lightning would take a failure for a crash of the rank
        return 0
    print(results_table(results))
    unsound = [_is_unsound(run) for run in {run.root: run for run in results.all_runs}.values()]
    log.info(
        "\nFor the report, with figures and episodes to watch:\n  %s\n  and open %s\n%s",
        _elba("report", folder),
        (folder / "report" / "index.html").absolute().as_uri(),
        _tensorboard_hint(folder),
    )
    return int(any(unsound))


def _tensorboard_hint(folder: Path) -> str:
    return (
        "For the SR and Rouge-L curves:\n"
        f"  {_elba('tensorboard', folder)}\n"
        "  and open http://localhost:6006"
    )


def _elba(*words: str | Path) -> str:
    """Return a command to type. `make` activates no environment, so `elba` may be off the PATH."""
    program, beside = "elba", Path(sys.executable).with_name("elba")
    if beside.exists() and shutil.which(program) != str(beside):
        program = os.path.relpath(beside) if beside.is_relative_to(Path.cwd()) else str(beside)
    return shlex.join([program, *map(str, words)])


def _is_unsound(run: Run) -> bool:
    if broken := run.metrics.get("broken"):
        log.error(
            "elba: %s: the machinery broke %d episodes, which count as failures. metrics.json "
            "lists them under `broken`, and the same command runs them again.",
            run.root,
            len(broken),
        )
        for name, cause in list(broken.items())[:_LISTED]:
            log.error("  %s: %s", name, cause)
    if faults := [each for each in run.episodes if each.ended_by == "error"]:
        name, cause = faults[0].instance_id, faults[0].error_message
        log.warning("The agent broke down in %d episodes, such as %s: %s", len(faults), name, cause)
    took_no_action = all(never_acted(each.ended_by, each.traj_len) for each in run.episodes)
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


def _evaluator_summary(root: Path) -> str | None:
    """Return a table of the first and last point of its curves; None if they lack the start."""
    from elba_pl.learning.data import VAL_SPLIT  # these import torch, which `--help` must not
    from elba_pl.training.bundle.bundle import Bundle, read_curves

    curves = read_curves(bundle := Bundle(root), "evaluator")
    has_shipped = "shipped/sr" in curves
    rows = []
    for tag, (label, form) in _FIGURES.items():
        if (points := curves.get(f"val/{tag}")) and points[0].step == 0:
            shipped = curves.get(f"shipped/{tag}", points)[-1:] if has_shipped else []
            shown = (points[0], points[-1], *shipped)
            rows.append((label, *(format(point.value, form) for point in shown)))
    if not rows:
        return None
    recipe = bundle.recipe("evaluator")
    before = "Before" if recipe.started_from else "Before (untrained)"
    table = markdown_table(("Figure", before, "After", *["Shipped"] * has_shipped), rows)
    return (
        f"The Evaluator, on part of {VAL_SPLIT} of {recipe.data_kind} games, in the twin (not "
        f"AI2-THOR).\n\n{table}\n\nSo few episodes show a trend at most. An evaluation gives "
        "intervals, and lists the ground truth that the agent uses.\n"
    )
