"""The Python API, which `elba_pl` exports. Only a call of `evaluate` imports torch."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from elba_pl.contracts.agent import Inquiry as Inquiry
from elba_pl.contracts.agent import Move as Move
from elba_pl.contracts.agent import SilentAgent as SilentAgent
from elba_pl.contracts.questions import Answer as Answer
from elba_pl.contracts.questions import Question as Question
from elba_pl.contracts.records import EpisodeRecord
from elba_pl.evaluation.config import EvalConfig
from elba_pl.oracle.answerers.scene import SceneAnswerer as SceneAnswerer
from elba_pl.report.run_folder import RunFolder
from elba_pl.report.table import results_table
from elba_pl.settings.base import Preset
from elba_pl.settings.presets import configure
from elba_pl.storage.errors import ElbaError as ElbaError
from elba_pl.storage.plugins import PluginSpec, given
from elba_pl.teach.actions import Action as Action
from elba_pl.teach.dataset import DatasetFolder

_PARTS = [name for name, traits in EvalConfig.traits().items() if "built_in" in traits]


@dataclass(frozen=True)
class Result:
    """A finished evaluation. Rates are fractions; printing it gives the table of `elba eval`."""

    success_rate: float
    goal_condition_rate: float
    questions: float  # put to the answerer, as a mean over episodes
    broken: int  # episodes that an exception or the simulator ended; they count as failures
    folder: Path
    episodes: list[EpisodeRecord] = field(repr=False)
    metrics: dict[str, Any] = field(repr=False)  # as in metrics.json

    def __str__(self) -> str:
        agent = self.metrics["provenance"]["settings"]["agent"]
        name = agent if isinstance(agent, str) else agent["class_path"]
        return results_table({name: self.metrics})


def evaluate(*, preset: Preset = "cpu", **settings: Any) -> Result:
    """Run or resume what `elba eval` would with these flags, spelled with underscores.

    An agent, answerer, confusion, policy, planner or generator may also be a class or an object.
    """
    with ExitStack() as stack:
        parts = {name: _named(name, settings[name], stack) for name in _PARTS if name in settings}
        config = configure(EvalConfig, preset, **settings | parts)
        if (config.devices or 1) * (config.nodes or 1) > 1:
            raise ElbaError("The Python API runs in one process. For more, use `elba eval`.")
        if config.data:
            DatasetFolder(config.data).check(config.split)

        from elba_pl.cli.model_commands import quiet_libraries
        from elba_pl.evaluation.evaluate import evaluate as run

        quiet_libraries()
        metrics = run(config)
    folder = Path(metrics.pop("run_folder"))
    return Result(
        metrics["success"]["success_rate"],
        metrics["goal_condition_success"]["goal_condition_success_rate"],
        metrics["questions"]["consulted"],
        len(metrics["broken"]),
        folder,
        RunFolder(folder).records(),
        metrics,
    )


def _named(setting: str, part: Any, stack: ExitStack) -> PluginSpec | None:
    """A part as the settings hold it: by a class path."""
    if part is None or isinstance(part, str):
        return part
    if not isinstance(part, Mapping):
        return stack.enter_context(given(part))
    try:
        msgspec.to_builtins(part.get("init_args"))
    except TypeError as error:  # the settings would turn it into text
        raise ElbaError(
            f"{setting}: init_args must be plain values ({error}). Pass the object itself."
        ) from error
    return {**part, "class_path": _named(setting, part.get("class_path"), stack)}
