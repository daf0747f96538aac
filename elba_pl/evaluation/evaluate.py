"""One evaluation: roll an agent out on a split, and write its run folder."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock
from lightning import Trainer
from tqdm import tqdm

from elba_pl.assembly.models import Models, open_models
from elba_pl.contracts.records import BROKEN, EpisodeRecord
from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.curves import log_run
from elba_pl.evaluation.episodes import EpisodeDataModule
from elba_pl.evaluation.inference import ELBAInferenceModule
from elba_pl.evaluation.provenance import circumstances, identity_of
from elba_pl.learning import ranks
from elba_pl.report.run_folder import CODE, RunFolder
from elba_pl.rollout.summary import elba_summary, teach_summary, traj_stats
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.workspace import open_corpus, runs_folder
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_value
from elba_pl.storage.stopwatch import lap, phase
from elba_pl.teach.instance import Instance
from elba_pl.training.bundle.curves import CURVES

log = logging.getLogger(__name__)


def evaluate(config: EvalConfig) -> dict[str, Any]:
    """Run or resume an evaluation, and return what `metrics.json` holds and its `run_folder`."""
    corpus = open_corpus(config)
    metrics = evaluate_with(config, corpus, open_models(corpus, config))
    run = RunFolder(Path(metrics["run_folder"]))
    ranks.share(lambda: log_run(run, corpus, run.root / CURVES))
    return metrics


def evaluate_with(config: EvalConfig, corpus: Corpus, models: Models) -> dict[str, Any]:
    """Run or resume an evaluation on games and modules that are already open."""
    module, episodes = ELBAInferenceModule(config, models), EpisodeDataModule.of(config, corpus)
    config, agent, _, world = module.prepare(episodes)
    precision = config.precision or models.precision  # fp32 is left unsaid, as a CPU's default
    config = replace(config, precision=None if precision == "32-true" else precision)
    identity = identity_of(config, corpus, episodes.chosen, models, agent) | world
    run = RunFolder(
        config.out or runs_folder(corpus, config) / "eval" / config.split / hash_value(identity)[:8]
    )
    provenance = identity | circumstances(config, models)
    origin = provenance["weights_origin"]
    log.info("Results: %s%s", run.root, f"; weights: {origin}" if origin else "")
    with ExitStack() as held:

        def claim() -> set[str]:
            run.root.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(run.root / ".lock"))
            return run.claim(identity)

        episodes.skip(ranks.share(claim))
        if remaining := episodes.remaining():
            ranks.share(run.withdraw_metrics)
            _roll_out(config, module, episodes, run)
            timing = {
                "episodes": len(remaining),
                "batch_size": config.batch_size,
                "seconds_by_rank": ranks.gather(lap()),
            }
            ranks.share(lambda: run.write_timing(timing))
        instances = episodes.chosen.instances
        metrics = ranks.share(lambda: _conclude(config, run, instances, provenance))
    return metrics | {"run_folder": str(run.root)}


def _conclude(
    config: EvalConfig, run: RunFolder, instances: Sequence[Instance], provenance: dict[str, Any]
) -> dict[str, Any]:
    if strays := run.merge() ^ {each.instance_id for each in instances}:
        raise ElbaError(
            f"{run.root}: its episodes are not those requested, which shows in {min(strays)}. "
            "All nodes must share this folder, and nothing else may write to it."
        )
    records, earlier = run.records(with_logs=False), run.provenance()
    # A finished run that is only shown again was still made there, and with those versions.
    provenance = provenance | {
        key: earlier[key] for key in ("versions", "machine") if key in earlier
    }
    provenance[CODE] = run.manifest().get(CODE)
    metrics = {
        **teach_summary(records, config.max_traj_steps, config.max_api_fails),
        **elba_summary(records),
        "broken": {r.instance_id: r.error_message for r in records if r.ended_by in BROKEN},
        "provenance": provenance,
        "traj_stats": traj_stats(records),
    }
    run.write_metrics(metrics)
    return metrics


def _roll_out(
    config: EvalConfig, module: ELBAInferenceModule, episodes: EpisodeDataModule, run: RunFolder
) -> None:
    trainer = Trainer(
        **ranks.trainer_options(),
        precision=config.precision or "32-true",
        logger=False,
        enable_progress_bar=False,  # it would count ticks, of which the total is unknown
        enable_checkpointing=False,
    )
    hidden = None if ranks.is_first() else True
    total = len(episodes.own_instances())
    with tqdm(total=total, desc="Rolling out", unit="episode", disable=hidden) as bar:

        def keep(record: EpisodeRecord) -> None:
            with phase("records"):
                run.append(record, ranks.rank())
            bar.update()

        module.write_to(run.root, keep)
        trainer.test(module, datamodule=episodes, verbose=False)
