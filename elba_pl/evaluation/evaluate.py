"""One evaluation: roll an agent out on a split, and write its run folder."""

import logging
import platform
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock
from lightning import Trainer
from tqdm import tqdm

from elba_pl.assembly.models import BuiltAgent, Models, open_models
from elba_pl.contracts.records import BROKEN, EpisodeRecord
from elba_pl.corpus.corpus import Corpus, InstanceSet
from elba_pl.corpus.cutting import CUT_VERSION
from elba_pl.evaluation.curves import log_run
from elba_pl.evaluation.episodes import EpisodeDataModule
from elba_pl.evaluation.inference import ELBAInferenceModule
from elba_pl.learning import ranks
from elba_pl.learning.precision import default_accelerator
from elba_pl.report.privileges import departures
from elba_pl.report.run_folder import CODE, RunFolder
from elba_pl.rollout.metrics import elba_summary, teach_summary, traj_stats
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.workspace import open_corpus, runs_folder
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.sim.twin.rough import refusals_hash
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import code_hash, hash_value
from elba_pl.storage.plugins import source_hash
from elba_pl.storage.stopwatch import lap, phase
from elba_pl.teach.instance import Instance
from elba_pl.training.bundle.bundle import CURVES

log = logging.getLogger(__name__)

# Any other setting is in a manifest only when it is off its default.
_ALWAYS_IN_KEY = """preset split benchmark instances limit seed agent ask answerer budget sim
max_traj_steps max_api_fails""".split()
_LIBRARIES = ["elba_pl", "torch", "lightning", "transformers", "numpy", "numba"]


def keyed_settings(config: EvalConfig) -> dict[str, Any]:
    """Return the settings that are part of a run's key, as its manifest holds them."""
    values, defaults, unread = asdict(config), asdict(type(config)()), config.unread()
    return {
        name: values[name]
        for name, traits in config.traits().items()
        if name in _ALWAYS_IN_KEY
        or (
            traits.get("in_run_key", True) and name not in unread and values[name] != defaults[name]
        )
    }


def identity_of(
    config: EvalConfig, corpus: Corpus, played: InstanceSet, models: Models, built: BuiltAgent
) -> dict[str, Any]:
    """Return what decides the results, but for the simulator's build."""
    needs_twin = config.sim != "thor" or played.source == "cut"
    return {
        "agent_kind": config.kind,
        "settings": keyed_settings(config),
        CODE: code_hash(),
        "class_sources": {k: source_hash(f"--{k}", spec) for k, spec in config.plugins.items()},
        "ground_truth": list(built.truth),
        "data_kind": corpus.kind,
        "data_hash": corpus.data_hash,
        "atlas_hash": hash_value(corpus.atlas) if needs_twin else None,
        "twin_version": TWIN_VERSION if needs_twin else None,
        **({"roughness": refusals_hash()} if config.sim == "rough" else {}),
        "cut_version": CUT_VERSION if needs_twin else None,
        "instance_source": played.source,
        "instances_hash": hash_value(played.instances),
        "left_out": played.left_out,
        **models.identity(config),
        **built.identity,
    }


def circumstances(config: EvalConfig, models: Models) -> dict[str, Any]:
    """Return what is recorded with a result, but is no reason to refuse to resume it."""
    versions = {name: version(name) for name in _LIBRARIES + ["ai2thor"] * (config.sim == "thor")}
    return {
        "versions": versions | {"python": platform.python_version()},
        "machine": f"{platform.system()} {platform.machine()} {default_accelerator()}",
        **models.description(config),
        "sample_games": config.sample_games,
        "data_folder": config.data and str(config.data.absolute()),
    }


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
    config, agent, _ = module.prepare(episodes)
    precision = config.precision or models.precision  # fp32 is left unsaid, as a CPU's default
    config = replace(config, precision=None if precision == "32-true" else precision)
    identity = identity_of(config, corpus, episodes.chosen, models, agent) | episodes.world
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
    metrics = {
        **teach_summary(records, config.max_traj_steps, config.max_api_fails),
        **elba_summary(records),
        "protocol": {"followed": not departures(provenance), "departures": departures(provenance)},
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
