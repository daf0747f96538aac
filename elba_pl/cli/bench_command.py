"""`elba bench`"""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Literal

from elba_pl.apps.bench.finding import Report
from elba_pl.cli.model_commands import quiet_libraries
from elba_pl.cli.parser import command_parser, parse_config
from elba_pl.evaluation.config import EvalConfig
from elba_pl.report.table import markdown_table

log = logging.getLogger(__name__)

_USUAL = ["actioner", "rollout", "twin"]
_EPISODES, _STEPS = 8, 100  # without caches, a confused step takes about a second


def bench(argv: Sequence[str]) -> int:
    """Measure each fast path beside its baseline, or check a GPU."""
    parser = command_parser("bench", bench.__doc__)
    parser.add_argument(
        "names",
        type=Literal["actioner", "rollout", "twin", "scaling", "gpu"],
        nargs="*",
        help=f"What to measure. Default: {', '.join(_USUAL)}.",
    )
    parser.add_argument("--json", action="store_true", help="Print JSON instead of tables.")
    config, arguments = parse_config(parser, EvalConfig, argv, only=EvalConfig.names_for("bench"))
    quiet_libraries()
    figures: dict[str, float | str] = {}
    for name, measure in _benchmarks(config, arguments.names or _USUAL).items():
        log.info("Measuring: %s", name)
        caption, findings = measure()
        figures[f"{name}_caption"] = caption
        figures |= {finding.key: finding.value for finding in findings}
        if not arguments.json:
            rows = [(f.label, f"{f.value:.3g} {f.unit}".strip()) for f in findings]
            print(f"{caption}\n\n{markdown_table(('Measure', 'Value'), rows)}\n", flush=True)
    if arguments.json:
        print(json.dumps(figures))
    return 0


def _benchmarks(config: EvalConfig, names: Sequence[str]) -> dict[str, Callable[[], Report]]:
    """What is lacking is reported before anything is measured."""
    from elba_pl.apps.bench import actioner, gpu, rollout, scaling, twin
    from elba_pl.evaluation.experiments.definition import read_experiment
    from elba_pl.settings.presets import amend
    from elba_pl.settings.workspace import open_corpus

    if "twin" in names:
        twin.check_miniworld()
    if "gpu" in names:
        gpu.check_gpu()
    corpus = cache(lambda: open_corpus(config))
    load = actioner.TINY if config.preset.startswith("tiny") else actioner.Load()
    asking = replace(
        amend(config, read_experiment("table2").settings),
        limit=config.limit or _EPISODES,
        max_traj_steps=min(config.max_traj_steps, _STEPS),
    )
    benchmarks = {
        "actioner": lambda: actioner.bench_actioner(load),
        "rollout": lambda: rollout.bench_rollouts(asking, corpus()),
        "twin": lambda: twin.bench_twin(corpus(), config.split),
        "scaling": lambda: scaling.bench_scaling(config, corpus()),
        "gpu": lambda: gpu.bench_gpu(load, config.devices or 1),
    }
    return {name: benchmarks[name] for name in names}
