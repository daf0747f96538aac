"""What a result records of how it came about."""

import platform
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from elba_pl.corpus.corpus import Corpus, InstanceSet
from elba_pl.corpus.cutting import CUT_VERSION
from elba_pl.evaluation.agents import ground_truth_used
from elba_pl.evaluation.config import EvalConfig
from elba_pl.learning.precision import default_accelerator
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.storage.hashing import hash_value
from elba_pl.storage.plugins import source_hash

# They say where things are and how fast they go, so a run may resume with other values.
_INCIDENTAL = "data out weights batch_size sample_games thor detector devices nodes cache".split()
# Left out unless they are set, so that runs from before they existed stay the same runs.
_OPTIONAL = ("pointer", "teach_files", "precision")
_LIBRARIES = {"twin": ["elba_pl", "torch", "lightning", "transformers", "numpy", "numba"]}
_LIBRARIES["thor"] = [*_LIBRARIES["twin"], "ai2thor"]


def identity_of(
    config: EvalConfig, corpus: Corpus, played: InstanceSet, sees_masks: bool
) -> dict[str, Any]:
    """What decides the results, but for the weights and the stage."""
    needs_twin = config.sim == "twin" or played.source == "cut"
    return {
        "settings": {
            key: value
            for key, value in asdict(config).items()
            if key not in _INCIDENTAL and (value or key not in _OPTIONAL)
        },
        "class_sources": {k: source_hash(f"--{k}", spec) for k, spec in config.plugins.items()},
        "ground_truth": ground_truth_used(config, sees_masks),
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
