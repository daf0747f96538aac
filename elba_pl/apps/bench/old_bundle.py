"""The shipped weights of the paper's method, in a form that the first release can load too."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from elba_pl.learning.adapters import merge_adapters
from elba_pl.paper_agent.evaluator.module import EvaluatorModule
from elba_pl.paper_agent.evaluator.network import PairScorer
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.bundle.reference import SHIPPED
from elba_pl.training.config import MODULES


def write_paper_bundle(folder: Path) -> None:
    """That release ships none, and its Evaluator has no adapters, so they are merged here."""
    for name in MODULES:
        shutil.copytree(SHIPPED["cpu-et"].folder(name), folder / name)
    adapted = Bundle(folder).load("evaluator", EvaluatorModule).network
    merge_adapters(adapted)
    state = adapted.state_dict()
    recipe = json.loads((file := folder / "evaluator" / "config.json").read_text())
    plain = PairScorer(replace(adapted.config, lora_rank=0), recipe["arguments"]["state_width"])
    plain.load_state_dict(
        {key.replace(".base_layer", ""): state[key] for key in state if "lora_" not in key}
    )
    Bundle(folder).save_weights("evaluator", plain)
    del recipe["arguments"]["config"]["model"]["lora_rank"]
    file.write_text(json.dumps(recipe))
