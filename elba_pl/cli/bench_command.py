"""`elba bench`"""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Literal

from elba_pl.cli.model_commands import quiet_libraries
from elba_pl.cli.parser import command_parser, parse_evaluation
from elba_pl.report.table import markdown_table
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.workspace import open_corpus

if TYPE_CHECKING:  # it imports torch
    from elba_pl.apps.bench.measuring import Report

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
    config, arguments = parse_evaluation(parser, argv, "bench", "cpu-et")
    figures: dict[str, float | str] = {}
    for name, measure in _benchmarks(config, arguments.names or _USUAL).items():
        log.info("Measuring: %s", name)
        caption, findings = measure()
        figures[f"{name}_caption"] = caption
        figures |= {finding.key: finding.value for finding in findings}
        if not arguments.json:
            rows = [(f.label, f"{_number(f.value)} {f.unit}".strip()) for f in findings]
            print(f"{caption}\n\n{markdown_table(('Measure', 'Value'), rows)}\n", flush=True)
    if arguments.json:
        print(json.dumps(figures))
    return 0


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _benchmarks(config: EvalConfig, names: Sequence[str]) -> dict[str, Callable[[], "Report"]]:
    """What is lacking is reported before anything is measured."""
    quiet_libraries()

    from elba_pl.apps.bench import actioner, evaluations, gpu, twin

    if "twin" in names:
        twin.check_miniworld()
    if "gpu" in names:
        gpu.check_gpu()
    corpus = cache(lambda: open_corpus(config))
    load = actioner.TINY if config.preset.startswith("tiny") else actioner.Load()
    steps = min(config.max_traj_steps, _STEPS)
    short = replace(config, limit=config.limit or _EPISODES, max_traj_steps=steps)
    benchmarks = {
        "actioner": lambda: actioner.bench_actioner(load),
        "rollout": lambda: evaluations.bench_rollouts(short, corpus()),
        "twin": lambda: twin.bench_twin(corpus(), config.split),
        "scaling": lambda: evaluations.bench_scaling(config, corpus()),
        "gpu": lambda: gpu.bench_gpu(load, config.devices or 1),
    }
    return {name: benchmarks[name] for name in names}
