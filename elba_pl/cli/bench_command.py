"""`elba bench`"""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, get_args

import elba_pl
from elba_pl.apps.bench.checkout import Checkout
from elba_pl.apps.bench.finding import Report
from elba_pl.apps.bench.waits import Waits
from elba_pl.cli.model_commands import quiet_libraries
from elba_pl.cli.parser import command_parser, parse_config
from elba_pl.evaluation.config import EvalConfig
from elba_pl.report.table import markdown_table
from elba_pl.storage.errors import ElbaError

log = logging.getLogger(__name__)

Benchmarks = dict[str, Callable[[], Report]]
Wait = Literal["first", "env", "table2", "bf16", "paper"]  # the methods of `Waits`

_WAITS = get_args(Wait)
_USUAL = ["actioner", "rollout", "twin"]
_EPISODES, _STEPS = 8, 100  # without caches, a confused step takes about a second


def bench(argv: Sequence[str]) -> int:
    """Measure each fast path beside its baseline, or check a GPU."""
    parser = command_parser("bench", bench.__doc__)
    parser.add_argument(
        "names",
        type=Literal["actioner", "rollout", "twin", "scaling", "gpu", "generator", Wait],
        nargs="*",
        help=f"What to measure. Default: {', '.join(_USUAL)}.",
    )
    parser.add_argument(
        "--baseline",
        type=Path | None,
        help=f"Another checkout of ELBA, to time just before this one in {', '.join(_WAITS)}.",
    )
    parser.add_argument("--json", action="store_true", help="Print JSON instead of tables.")
    config, arguments = parse_config(parser, EvalConfig, argv, only=EvalConfig.names_for("bench"))
    names = arguments.names or _USUAL
    with TemporaryDirectory() as scratch:
        benchmarks = _waits(config, names, arguments.baseline, Path(scratch))
        benchmarks |= _benchmarks(config, [name for name in names if name not in _WAITS])
        _report({name: benchmarks[name] for name in names}, arguments.json)
    return 0


def _report(benchmarks: Benchmarks, as_json: bool) -> None:
    figures: dict[str, float | str] = {}
    for name, measure in benchmarks.items():
        log.info("Measuring: %s", name)
        caption, findings = measure()
        figures[f"{name}_caption"] = caption
        figures |= {finding.key: finding.value for finding in findings}
        if not as_json:
            rows = [(f.label, f"{_number(f.value)} {f.unit}".strip()) for f in findings]
            print(f"{caption}\n\n{markdown_table(('Measure', 'Value'), rows)}\n", flush=True)
    if as_json:
        print(json.dumps(figures))


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _waits(
    config: EvalConfig, names: Sequence[str], baseline: Path | None, scratch: Path
) -> Benchmarks:
    if not (wanted := [name for name in names if name in _WAITS]):
        if baseline:
            raise ElbaError(f"--baseline is only for {', '.join(_WAITS)}. Name one of those.")
        return {}
    if not config.data:
        raise ElbaError(f"{wanted[0]} is measured on a dataset. Give its folder as --data.")
    roots = [*filter(None, [baseline]), Path(elba_pl.__file__).parents[1]]
    checkouts = [Checkout(root, scratch / str(number)) for number, root in enumerate(roots)]
    waits = Waits(checkouts, config.data, config.split, config.limit)
    return {name: getattr(waits, name) for name in wanted}


def _benchmarks(config: EvalConfig, names: Sequence[str]) -> Benchmarks:
    """What is lacking is reported before anything is measured."""
    if not names:
        return {}
    quiet_libraries()

    from elba_pl.apps.bench import actioner, generator, gpu, rollout, scaling, twin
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
        "generator": lambda: generator.bench_generator(replace(config, cache="none"), corpus()),
        "gpu": lambda: gpu.bench_gpu(load, config.devices or 1),
    }
    return {name: benchmarks[name] for name in names}
