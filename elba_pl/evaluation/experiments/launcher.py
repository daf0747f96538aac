"""An experiment's cells as the jobs of a SLURM array, through submitit."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec

from elba_pl.settings.evaluation import EvalConfig
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import check_version
from elba_pl.storage.reading import read_yaml

log = logging.getLogger(__name__)


class Launcher(msgspec.Struct, forbid_unknown_fields=True):
    format_version: int
    cluster: Literal["slurm", "local"] = "slurm"
    python: str | None = None  # the command that starts a SLURM job's interpreter
    parameters: dict[str, Any] = {}  # of submitit's `update_parameters`

    def run(self, cells: Sequence[EvalConfig], logs: Path) -> list[Path]:
        """Wait for every job, and return their run folders."""
        from submitit.core.utils import FailedJobError, UncompletedJobError

        try:
            jobs = self.executor(logs).map_array(_run_cell, cells)
        except FailedJobError as error:
            raise ElbaError(f"No job was submitted: {error}") from error
        log.info("Waiting for %d jobs. Their logs are in %s", len(jobs), logs)
        folders, failures = [], []
        try:
            for job in jobs:
                try:
                    folders.append(job.results()[0])  # of its first rank
                except UncompletedJobError:
                    failures.append(job.paths.stderr)
        except KeyboardInterrupt:
            for job in jobs:
                job.cancel(check=False)
            raise
        if failures:
            raise ElbaError(
                f"{len(failures)} of {len(jobs)} jobs failed or ran out of time; see "
                f"{failures[0]}. The same command resumes them."
            )
        return folders

    def executor(self, logs: Path) -> Any:
        try:
            import submitit
        except ImportError as error:
            raise ElbaError("It needs submitit. Run `pip install elba_pl[slurm]`.") from error
        options = {"slurm_python": self.python} if self.python else {}
        try:
            executor = submitit.AutoExecutor(logs, self.cluster, **options)
            executor.update_parameters(**{"name": "elba", **self.parameters})
        except (RuntimeError, NameError, ValueError, AssertionError) as error:
            raise ElbaError(f"submitit refuses it: {error}") from error
        return executor


def read_launcher(path: Path) -> Launcher:
    launcher = read_yaml(path, Launcher, "(cluster/slurm.yaml is an example.)")
    try:
        launcher.executor(path.parent)  # its complaints should come before any training
    except ElbaError as error:
        raise ElbaError(f"{path}: {error} (cluster/slurm.yaml is an example.)") from error
    check_version(path, "config", launcher.format_version)
    return launcher


def _run_cell(config: EvalConfig) -> Path:
    from elba_pl.evaluation.evaluate import evaluate
    from elba_pl.learning import ranks

    logging.basicConfig(level=logging.WARNING)
    logging.getLogger("elba_pl").setLevel(logging.INFO)
    ranks.join(config.devices, config.nodes)
    return Path(evaluate(config)["run_folder"])
