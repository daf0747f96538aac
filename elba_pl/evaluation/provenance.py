"""What a result records of how it came about."""

import platform
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from elba_pl.assembly.built import BuiltAgent
from elba_pl.assembly.models import Models
from elba_pl.corpus.corpus import Corpus, InstanceSet
from elba_pl.corpus.cutting import CUT_VERSION
from elba_pl.learning.precision import default_accelerator
from elba_pl.report.run_folder import CODE
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.storage.hashing import hash_value
from elba_pl.storage.own_code import code_hash
from elba_pl.storage.plugins import source_hash

# Any other setting is in a manifest only when it is off its default.
_ALWAYS_IN_KEY = """preset split benchmark instances limit seed agent ask answerer budget sim
max_traj_steps max_api_fails""".split()
_LIBRARIES = {"twin": ["elba_pl", "torch", "lightning", "transformers", "numpy", "numba"]}
_LIBRARIES["thor"] = [*_LIBRARIES["twin"], "ai2thor"]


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
    needs_twin = config.sim == "twin" or played.source == "cut"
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
        "cut_version": CUT_VERSION if needs_twin else None,
        "instance_source": played.source,
        "instances_hash": hash_value(played.instances),
        "left_out": played.left_out,
        **models.identity(config),
        **built.identity,
    }


def circumstances(config: EvalConfig, models: Models) -> dict[str, Any]:
    """Return what is recorded with a result, but is no reason to refuse to resume it."""
    versions = {name: version(name) for name in _LIBRARIES[config.sim]}
    return {
        "versions": versions | {"python": platform.python_version()},
        "machine": f"{platform.system()} {platform.machine()} {default_accelerator()}",
        **models.description(config),
        "sample_games": config.sample_games,
        "data_folder": config.data and str(config.data.absolute()),
    }
