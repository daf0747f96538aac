"""`elba experiment`"""

import logging
from collections.abc import Sequence
from pathlib import Path

from elba_pl.cli.finished import unless_finished
from elba_pl.cli.hints import report_hint, tensorboard_hint
from elba_pl.cli.model_commands import quiet_libraries, start
from elba_pl.cli.parser import command_parser, parse_settings
from elba_pl.cli.verdict import exit_status
from elba_pl.evaluation.experiments.definition import read_experiment, shipped_experiments
from elba_pl.evaluation.experiments.launcher import read_launcher
from elba_pl.evaluation.experiments.rows import Request
from elba_pl.report.results import read_results
from elba_pl.report.table import results_table
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.dataset import DatasetFolder

log = logging.getLogger(__name__)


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
    flags, inherited, arguments = parsed = parse_settings(parser, EvalConfig, argv)
    bundles = [Path(bundle) for bundle in arguments.bundles]
    if bundles and flags.get("weights"):
        raise ElbaError("--bundles takes the place of --weights. Give only one of them.")
    request = Request(read_experiment(arguments.name), flags, inherited, arguments.seeds, bundles)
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
    metrics = {label: [run.metrics for run in runs] for label, runs in results.runs.items()}
    print(results_table(metrics, results.index.baselines))
    status = exit_status({run.root: run.metrics for runs in results.runs.values() for run in runs})
    log.info("\n%s\n%s", report_hint(folder), tensorboard_hint(folder))
    return status
