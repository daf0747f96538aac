"""ELBA w/E with combined questions, as it runs by default, against batch 1 with no cache."""

import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from elba_pl.apps.bench.finding import Finding, Report
from elba_pl.assembly.models import open_models
from elba_pl.contracts.records import EpisodeRecord
from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.evaluate import evaluate_with
from elba_pl.report.comparison import differing_share
from elba_pl.report.run_folder import RunFolder
from elba_pl.settings.evaluation import EvalConfig

_SETTING_UP = ("loading", "other")  # the same on both sides, and once however long the run is


def bench_rollouts(config: EvalConfig, corpus: Corpus) -> Report:
    with TemporaryDirectory() as scratch:

        def run(name: str, settings: EvalConfig) -> tuple[float, list[EpisodeRecord]]:
            out = Path(scratch, name)
            models = open_models(corpus, settings, memos=Path(scratch, "memos"))
            evaluate_with(replace(settings, out=out), corpus, models)
            (spent,) = json.loads((out / "timing.json").read_text())["seconds_by_rank"]
            seconds = sum(each for phase, each in spent.items() if phase not in _SETTING_UP)
            return seconds, RunFolder(out).records()

        run(
            "starts", replace(config, ask="never", max_traj_steps=1)
        )  # which are made once for a dataset
        (cold, records), (warm, _) = run("cold", config), run("warm", config)
        plain, plain_records = run("plain", replace(config, batch_size=1, cache="none"))
    differ = differing_share(records, plain_records)
    return Report(
        f"--preset {config.preset}: {len(records)} instances of {corpus.kind} games in the "
        f"twin, of at most {config.max_traj_steps} steps, without the time to load",
        [
            Finding("rollout_plain_s", "Batch 1, no cache", plain, "s"),
            Finding("rollout_cold_s", "Default, from cold question caches", cold, "s"),
            Finding("rollout_warm_s", "Default, from warm ones", warm, "s"),
            Finding("rollout_speedup", "Speed-up, cold", plain / cold, "×"),
            Finding("rollout_warm_speedup", "Speed-up, warm", plain / warm, "×"),
            Finding("rollout_differing_share", "Share of episodes that differ", differ),
        ],
    )
