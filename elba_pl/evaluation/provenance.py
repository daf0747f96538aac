"""What a result records of how it came about."""

import platform
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from elba_pl.contracts.scene import Answerer
from elba_pl.corpus.corpus import Corpus, InstanceSet
from elba_pl.corpus.cutting import CUT_VERSION
from elba_pl.evaluation.agents import ground_truth_used
from elba_pl.evaluation.config import EvalConfig
from elba_pl.learning.precision import default_accelerator
from elba_pl.report.run_folder import CODE
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.storage.hashing import hash_value
from elba_pl.storage.own_code import code_hash
from elba_pl.storage.plugins import source_hash

# Manifests have always spelt these out, so run keys depend on them. Never add to this: any other
# setting enters the key only when it is off its default, so that a new one renames no run.
_ALWAYS_IN_KEY = """preset split plan_samples agent ask qa answerer budget ask_first track repeat
gap wait keep choice fit_filter colours plan_doubt tamper blind subgoal_steps replans repeat_penalty
door_urge confusion policy planner generator sim benchmark instances limit seed action_threshold
object_threshold gradient_threshold interval top_k patience spacy_pipeline max_traj_steps
max_api_fails""".split()
_LIBRARIES = {"twin": ["elba_pl", "torch", "lightning", "transformers", "numpy", "numba"]}
_LIBRARIES["thor"] = [*_LIBRARIES["twin"], "ai2thor"]


def keyed_settings(config: EvalConfig) -> dict[str, Any]:
    """Return the settings that are part of a run's key, as its manifest holds them."""
    values, defaults = asdict(config), asdict(type(config)())
    if config.follow == "plans":  # as every run of the first release did, without saying so
        values["follow"] = None
    return {
        name: values[name]
        for name, traits in config.traits().items()
        if traits.get("in_run_key", True)
        and (name in _ALWAYS_IN_KEY or values[name] != defaults[name])
    }


def identity_of(
    config: EvalConfig,
    corpus: Corpus,
    played: InstanceSet,
    sees_masks: bool,
    answerer: Answerer | None = None,
) -> dict[str, Any]:
    """What decides the results, but for the weights and the world."""
    needs_twin = config.sim == "twin" or played.source == "cut"
    return {
        "settings": keyed_settings(config),
        CODE: code_hash(),
        "class_sources": {k: source_hash(f"--{k}", spec) for k, spec in config.plugins.items()},
        "ground_truth": ground_truth_used(config, sees_masks, answerer),
        "data_kind": corpus.kind,
        "data_hash": corpus.data_hash,
        "atlas_hash": hash_value(corpus.atlas) if needs_twin else None,
        "twin_version": TWIN_VERSION if needs_twin else None,
        "cut_version": CUT_VERSION if needs_twin else None,
        "instance_source": played.source,
        "instances_hash": hash_value(played.instances),
        "left_out": played.left_out,
    }


def circumstances(
    config: EvalConfig, weights_origin: str | None, actioner: str | None
) -> dict[str, Any]:
    """Recorded with a result, but no reason to refuse to resume it."""
    versions = {name: version(name) for name in _LIBRARIES[config.sim]}
    return {
        "versions": versions | {"python": platform.python_version()},
        "machine": f"{platform.system()} {platform.machine()} {default_accelerator()}",
        "weights_origin": weights_origin,
        "actioner": actioner,
        "sample_games": config.sample_games,
        "data_folder": config.data and str(config.data.absolute()),
    }
