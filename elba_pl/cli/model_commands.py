"""The commands that need torch. They import it only once their flags have been read."""

import json
import logging
import os
import shlex
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from elba_pl.agents import MODULES, train_config
from elba_pl.cli.closing import evaluator_summary, exit_status, report_hint, tensorboard_hint
from elba_pl.cli.finished import unless_finished
from elba_pl.cli.parser import command_parser, parse_evaluation, parse_settings
from elba_pl.evaluation.experiments.definition import Request, read_experiment, shipped_experiments
from elba_pl.evaluation.experiments.launcher import read_launcher
from elba_pl.report.results import read_results
from elba_pl.report.table import markdown_table, results_table, run_table
from elba_pl.settings.base import DataConfig
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.workspace import open_corpus
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_versioned
from elba_pl.teach.dataset import DatasetFolder
from elba_pl.training.config import TrainConfig

log = logging.getLogger(__name__)


def train(argv: Sequence[str]) -> int:
    """Train one module or all of them. A stopped training resumes."""
    parser = command_parser("train", train.__doc__)
    parser.add_argument("module", choices=[*MODULES, "all"], help="What to train.")
    given, inherited, arguments, _ = parsed = parse_settings(parser, TrainConfig, argv)
    with parsed.naming_files():
        config = parsed.checked(train_config(given, inherited, arguments.module), "train")
    start(config)

    from elba_pl.training.training import train as run

    names = config.modules if arguments.module == "all" else [arguments.module]
    bundle = run(config, names)
    if "evaluator" in names and (summary := evaluator_summary(bundle.root, "evaluator")):
        print(summary)
    print(tensorboard_hint(bundle.root))
    own_preset = config.preset if config.preset != config.shipped else None
    variables = {"WEIGHTS": config.out, "DATA": config.data, "PRESET": own_preset}
    words = [f"{name}={shlex.quote(str(value))}" for name, value in variables.items() if value]
    print(f"To evaluate these weights: {' '.join(['make', 'eval-seen', *words])}")
    return 0


def calibrate(argv: Sequence[str]) -> int:
    """Set the confusion thresholds of the paper's agent on divided_val_*."""
    parser = command_parser("calibrate", calibrate.__doc__)
    parser.add_argument(
        "--budgets", type=int, nargs="+", default=[1, 3, 5, 10], help="Questions an episode."
    )
    config, arguments = parse_evaluation(parser, argv, "calibrate", "cpu-et")
    if min(arguments.budgets) < 1:
        raise ElbaError(f"--budgets has {min(arguments.budgets)}. Give 1 or more.")
    quiet_libraries()

    from elba_pl.assembly.models import open_models

    corpus = open_corpus(config)
    root, found = open_models(corpus, config).calibrate(config, arguments.budgets)
    rows = [(str(budget), f"{t.action:.3f}", f"{t.gradient:.3f}") for budget, t in found.items()]
    print(f"Thresholds of {root}, from {corpus.kind} games in the twin\n")
    print(markdown_table(("Budget", "Entropy", "Gradient"), rows))
    return 0


def evaluate(argv: Sequence[str]) -> int:
    """Roll one agent out on a split. A stopped evaluation resumes."""
    config, _ = parse_evaluation(command_parser("eval", evaluate.__doc__), argv)

    def run() -> Path:
        start(config)

        from elba_pl.evaluation.evaluate import evaluate

        return Path(evaluate(config)["run_folder"])

    folder = unless_finished(run, config, "eval")
    metrics = read_versioned(folder / "metrics.json", "run", "Delete it, and evaluate again.")
    print(run_table(metrics))
    status = exit_status({folder: metrics})
    log.info("\n%s\n%s", report_hint(folder), tensorboard_hint(folder))
    return status


def assess(argv: Sequence[str]) -> int:
    """Score the Planner, Generator, filter, Evaluator and belief, each apart from rollouts."""
    parser = command_parser("assess", assess.__doc__)
    choices = Literal["planner", "generator", "filter", "evaluator", "belief", "all"]
    parser.add_argument("module", type=choices, help="What to assess.")
    parser.add_argument("--json", action="store_true", help="Print JSON instead of a table.")
    # The filter is the Generator's.
    named = (MODULES.get(word.replace("filter", "generator")) for word in argv[:1])
    preset = next((agent.training.shipped for agent in named if agent), None)
    config, arguments = parse_evaluation(parser, argv, "assess", preset)
    quiet_libraries()

    from elba_pl.apps.checks.assess import ASSESSMENTS
    from elba_pl.assembly.models import open_models

    corpus = open_corpus(config)
    corpus.folder.game_files(config.split)  # a wrong split should fail before any training
    models = open_models(corpus, config)
    names = [
        n for n in ASSESSMENTS if n.replace("filter", "generator") in models.training.module_names
    ]
    if arguments.module not in (*names, "all"):
        raise ElbaError(f"These weights have no {arguments.module}. Choose {', '.join(names)}.")
    names = names if arguments.module == "all" else [arguments.module]
    figures = {name: ASSESSMENTS[name](config, corpus, models) for name in names}
    if arguments.json:
        print(json.dumps(figures))
        return 0
    rows = [
        (f"{name}: {label}", f"{value:.3f}")
        for name in names
        for label, value in figures[name].items()
    ]
    print(f"{config.split} of {corpus.kind} games, in the twin (not AI2-THOR)\n")
    print(markdown_table(("Measure", "Value"), rows))
    return 0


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


def experiment(argv: Sequence[str]) -> int:
    """Run the rows of an experiment, such as table2, and print its table."""
    parser = command_parser("experiment", experiment.__doc__)
    names = ", ".join(shipped_experiments())
    parser.add_argument("name", type=str, help=f"{names}, or a YAML file of your own.")
    parser.add_argument(
        "--seeds",
        type=int,
        nargs="+",
        default=[],
        help="Seeds of the rollouts' draws; rows are means over them. Default: --seed if it is "
        "given, else those of the file.",
    )
    parser.add_argument(
        "--bundles", type=str, nargs="+", default=[], help="A weight bundle for each seed."
    )
    parser.add_argument(
        "--launcher",
        type=Path | None,
        help="A YAML file for submitit, such as cluster/slurm.yaml: each cell becomes a job.",
    )
    flags, inherited, arguments, _ = parsed = parse_settings(parser, EvalConfig, argv)
    bundles = [Path(bundle) for bundle in arguments.bundles]
    if bundles and flags.get("weights"):
        raise ElbaError("--bundles takes the place of --weights. Give only one of them.")
    request = Request(read_experiment(arguments.name), flags, inherited, arguments.seeds, bundles)
    with parsed.naming_files():
        config = parsed.checked(request.base(*bundles[:1]))
    for split in {each.split for _, each in request.cells()}:
        if config.data:
            DatasetFolder(config.data).check(split)
    launcher = arguments.launcher and read_launcher(arguments.launcher)

    def run() -> Path:
        if launcher:  # its jobs join their own ranks
            quiet_libraries()
        else:
            start(config)

        from elba_pl.evaluation.experiments.run import run_experiment

        return run_experiment(request, launcher)

    folder = run() if launcher else unless_finished(run, config, request)
    results = read_results(folder)
    print(results_table(results))
    status = exit_status({run.root: run.metrics for run in results.all_runs})
    log.info("\n%s\n%s", report_hint(folder), tensorboard_hint(folder))
    return status
