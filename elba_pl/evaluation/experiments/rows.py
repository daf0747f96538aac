"""From an experiment and the command's flags to each row's config. It needs no torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from elba_pl.agents import agent_of, eval_config
from elba_pl.evaluation.experiments.definition import Changes, Experiment, ExperimentRow
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.presets import merged
from elba_pl.storage.errors import ElbaError


class Request(NamedTuple):
    """An experiment as a command asks for it.

    Attributes:
        flags: The settings that the user gave. They go to the rows that read them.
        inherited: Those of an older `--print_config`, which no row need read.
        seeds: Of the rollouts' draws. Default: the file's.
        bundles: The weights of each seed.
    """

    design: Experiment
    flags: Changes
    inherited: Changes
    seeds: Sequence[int] = ()
    bundles: Sequence[Path] = ()

    def base(self, bundle: Path | None = None) -> Any:
        """Return the config of a row that changes nothing, with the command's own agent."""
        flags = self.flags | ({"weights": bundle} if bundle else {})
        chosen = {name: flags[name] for name in ("preset", "weights") if flags.get(name)}
        config = eval_config(chosen, merged(merged(self.design.settings, self.inherited), flags))
        if (own := self.design.settings.get("preset")) and agent_of(own) != agent_of(config.preset):
            raise ElbaError(
                f"{self.design.name} is about {agent_of(own).title}, and the preset or the weights "
                f"are of {agent_of(config.preset).title}. Choose another experiment."
            )
        return config

    def cells(self) -> list[tuple[ExperimentRow, Any]]:
        """Return each row with its config, once for each seed. A flag must be read by one."""
        seeds = self._seeds()
        bundles: Sequence[Path | None] = self.bundles or [None] * len(seeds)
        cells = [
            (row, eval_config(row.changes | {"seed": seed, "out": None}, self._shared(row, bundle)))
            for row in self.design.rows
            for seed, bundle in zip(seeds, bundles, strict=True)
        ]
        for name, value in (self.design.settings | self.flags).items():
            if not any(_reads(config, name) for _, config in cells):
                for row, _ in cells:
                    eval_config({name: value} | row.changes, self._shared(row, bundles[0]))
        base = self.base(bundles[0])
        is_named = self.flags.get("preset") and all(c.preset != base.preset for _, c in cells)
        given = getattr(base, "weights", None)
        is_used = any(getattr(config, "weights", None) == given for _, config in cells)
        if is_named or (given and not is_used and not self.design.with_trained):
            raise ElbaError(
                f"No row of {self.design.name} would use {given or f'--preset {base.preset}'}: "
                "each has weights of its own, or another preset. Choose another experiment, such "
                "as table2."
            )
        return cells

    def _shared(self, row: ExperimentRow, bundle: Path | None) -> Changes:
        """The command's weights go with its preset, unless they are to stand beside the shipped."""
        base = self.base(bundle)
        shared = merged(merged(self.design.settings, self.inherited), self.flags)
        is_theirs = row.changes.get("preset", base.preset) == base.preset
        weights = getattr(base, "weights", None) if is_theirs else None
        return shared | {
            "preset": base.preset,
            "weights": None if self.design.with_trained else weights,
        }

    def _seeds(self) -> list[int]:
        given = self.seeds or ([self.flags["seed"]] if "seed" in self.flags else [])
        usual = self.design.seeds or [self.base().seed]
        chosen = list(given or range(len(self.bundles)) or usual)
        if len(set(chosen)) < len(chosen):
            raise ElbaError(f"The seeds {chosen} repeat one. Give each once.")
        if self.bundles and len(self.bundles) != len(chosen):
            raise ElbaError(
                f"--bundles has {len(self.bundles)} and --seeds {len(chosen)}. Give a bundle for "
                "each seed."
            )
        return chosen


def _reads(config: EvalConfig, name: str) -> bool:
    return name in config.traits() and name not in config.unread()
