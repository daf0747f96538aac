"""`elba experiment`"""

import json
import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from jsonargparse import Namespace

from elba_pl.cli.finished import unless_finished
from elba_pl.cli.hints import report_hint, tensorboard_hint
from elba_pl.cli.model_commands import quiet_libraries, start
from elba_pl.cli.parser import command_parser, parse_config
from elba_pl.cli.verdict import exit_status
from elba_pl.evaluation.config import EvalConfig
from elba_pl.evaluation.experiments.definition import Changes, read_experiment, shipped_experiments
from elba_pl.evaluation.experiments.launcher import read_launcher
from elba_pl.report.results import read_results
from elba_pl.report.table import results_table
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.dataset import DatasetFolder

log = logging.getLogger(__name__)


def experiment(argv: Sequence[str]) -> int:
    """Run the rows of an experiment, such as table2, and print its table."""
    config, arguments = _parse(argv)
    design = read_experiment(arguments.name)
    bundles = [Path(bundle) for bundle in arguments.bundles]
    if bundles and config.weights:
        raise ElbaError("--bundles takes the place of --weights. Give only one of them.")
    # The file's settings go first, as a --config, so that the user's flags override them.
    weights = [f"--weights={bundle}" for bundle in bundles[:1]]
    flags = [f"--config={json.dumps(design.settings)}", *weights, *argv]
    config, _ = _parse(flags)

    parsed = cache(lambda *own: _parse([*flags, *own])[0])

    def settings_for(model: Changes) -> EvalConfig:
        own = [f"--{name}={value}" for name, value in model.items() if value is not None]
        return parsed(*own) if own else config

    if config.data:
        for split in {str(row.changes.get("split", config.split)) for row in design.rows}:
            DatasetFolder(config.data).check(split)
    seeds = arguments.seeds or ([config.seed] if _gives_seed(argv) else [])
    launcher = arguments.launcher and read_launcher(arguments.launcher)

    def run() -> Path:
        if launcher:  # its jobs join their own ranks
            quiet_libraries()
        else:
            start(config)

        from elba_pl.evaluation.experiments.run import run_experiment

        return run_experiment(design, settings_for, seeds, bundles, launcher)

    if launcher:
        folder = run()
    else:
        own = [settings_for(row.model) for row in design.rows]
        folder = unless_finished(run, config, design, own, seeds, bundles)
    results = read_results(folder)
    metrics = {label: [run.metrics for run in runs] for label, runs in results.runs.items()}
    print(results_table(metrics, results.index.baselines))
    status = exit_status({run.root: run.metrics for runs in results.runs.values() for run in runs})
    log.info("\n%s\n%s", report_hint(folder), tensorboard_hint(folder))
    return status


def _parse(argv: Sequence[str]) -> tuple[EvalConfig, Namespace]:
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
    return parse_config(parser, EvalConfig, argv, checks_data=False)  # rows may name splits


def _gives_seed(argv: Sequence[str]) -> bool:
    """As a flag or in a --config: either overrides the seed of an earlier --config."""
    return len({_parse([f"--config=seed: {seed}", *argv])[0].seed for seed in (0, 1)}) == 1
