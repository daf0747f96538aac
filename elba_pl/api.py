"""The Python API, which `elba_pl` exports. Its functions import torch only when called."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from elba_pl.agents import eval_config, named_parts
from elba_pl.contracts.agent import Inquiry as Inquiry
from elba_pl.contracts.agent import Move as Move
from elba_pl.contracts.agent import SilentAgent as SilentAgent
from elba_pl.contracts.ask_context import AskContext as AskContext
from elba_pl.contracts.questions import Answer as Answer
from elba_pl.contracts.questions import Question as Question
from elba_pl.contracts.records import EpisodeRecord
from elba_pl.goal_agent.text.episode import TextAgent as TextAgent
from elba_pl.oracle.answerers.scene import SceneAnswerer as SceneAnswerer
from elba_pl.report.episode_rows import episode_row
from elba_pl.report.results import Results
from elba_pl.report.run import Run
from elba_pl.report.run_folder import RunFolder
from elba_pl.report.summaries import results_table
from elba_pl.settings.base import Preset
from elba_pl.storage.errors import ElbaError as ElbaError
from elba_pl.teach.actions import Action as Action

if TYPE_CHECKING:
    from lightning import LightningDataModule, LightningModule
    from pandas import DataFrame

    from elba_pl.evaluation.episodes import EpisodeDataModule as EpisodeDataModule
    from elba_pl.evaluation.inference import ELBAInferenceModule as ELBAInferenceModule


@dataclass(frozen=True)
class Result:
    """A finished evaluation. Rates are fractions; printing it gives the table of `elba eval`."""

    success_rate: float
    net_success: float | None  # less the price of the answers; None without a price
    goal_condition_rate: float
    questions: float  # put to the answerer, as a mean over episodes
    broken: int  # episodes that an exception or the simulator ended; they count as failures
    folder: Path
    episodes: list[EpisodeRecord] = field(repr=False)
    metrics: dict[str, Any] = field(repr=False)  # as in metrics.json

    def __str__(self) -> str:
        return results_table(Results.of_run(Run(self.folder, self.metrics)))

    def to_dataframe(self) -> "DataFrame":
        """Return a row for each episode, by its id: its scores, goal, plan and cause of failure."""
        try:
            import pandas
        except ImportError as error:
            raise ElbaError("to_dataframe needs pandas. Run `pip install pandas`.") from error
        return pandas.DataFrame(map(episode_row, self.episodes)).set_index("instance_id")


def evaluate(*, preset: Preset | None = None, **settings: Any) -> Result:
    """Run or resume what `elba eval` would with these flags, spelled with underscores.

    A setting that names a class, such as `agent` or `policy`, may also be that class or an object.
    """
    with named_parts(settings) as parts:
        config = eval_config(({"preset": preset} if preset else {}) | settings | parts)
        if (config.devices or 1) * (config.nodes or 1) > 1:
            raise ElbaError("The Python API runs in one process. For more, use `elba eval`.")
        config.check_data(config.split)

        from elba_pl.cli.model_commands import quiet_libraries
        from elba_pl.evaluation.evaluate import evaluate as run

        quiet_libraries()
        metrics = run(config)
    folder = Path(metrics.pop("run_folder"))
    return Result(
        metrics["success"]["success_rate"],
        metrics["net_success"],
        metrics["goal_condition_success"]["goal_condition_success_rate"],
        metrics["questions"]["consulted"],
        len(metrics["broken"]),
        folder,
        RunFolder(folder).records(),
        metrics,
    )


def build(
    name: str,
    *,
    preset: Preset | None = None,
    weights: str | Path | None = None,
    subclass: type | None = None,
    **settings: Any,
) -> tuple["LightningModule", "LightningDataModule"]:
    """Return a learned module and its DataModule, for any Trainer to fit, validate and test.

    Args:
        name: actioner, planner, generator, evaluator or pointer, of the paper's agent; or belief
            or reader, of the goal agent.
        preset: Gives the settings' defaults. Default: cpu-et or cpu, whichever has the module, or
            with `weights` the settings that they were trained with.
        weights: The bundle to build on. The module starts from its weights, unless `start` says
            otherwise, and `save` copies the other modules from it. Default: the preset's.
        subclass: Your class, whose methods replace the module's, such as `loss(batch)`. It needs no
            base class to call `super()`. The bundle records its name.
        **settings: Those of `elba train`, such as `data`. A group is a mapping, as in
            `planner={"schedule": {"learning_rate": 1e-3}}`.
    """
    from elba_pl.evaluation.bundles import build_on, specialise

    job = build_on(name, preset, weights, settings)
    if subclass is not None:
        specialise(job.module, subclass)
    return job.module, job.data


def save(module: "LightningModule | str | Path", folder: str | Path) -> Path:
    """Write a whole bundle around a trained module, and return its folder.

    The other modules are copied from the bundle that it was built on. Any that are lacking, or
    that do not fit it, are trained, after a warning. Nothing in the folder is deleted.

    Args:
        module: One from `build`, or the path of its checkpoint.
        folder: The bundle, for `weights=`, `--weights` and `from_bundle`.
    """
    from elba_pl.evaluation.bundles import save_bundle

    root = Path(folder).expanduser()
    save_bundle(module, root)
    return root
