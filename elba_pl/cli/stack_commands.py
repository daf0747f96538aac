"""The commands that join ELBA to TEACh's weights, simulator and runner."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from elba_pl.actioner.config import RELEASED_QUIRKS, Quirks
from elba_pl.cli.parser import command_parser, underscored

log = logging.getLogger(__name__)

# Those of `elba eval`'s settings that mean something without a simulator.
AGENT_SETTINGS = """preset weights plan_samples ask qa confusion policy planner generator seed
action_threshold object_threshold gradient_threshold interval top_k patience spacy_pipeline
detector""".split()


def import_et(argv: Sequence[str]) -> int:
    """Make TEACh's released E.T. the Actioner of a weight bundle."""
    parser = command_parser("import-et", import_et.__doc__)
    parser.add_argument("model", type=Path, help="baseline_models/et, or a checkpoint in it.")
    parser.add_argument("--out", type=Path, required=True, help="Folder of the weight bundle.")
    parser.add_argument(
        "--backbone",
        type=Path | None,
        help="fasterrcnn_model.pth. Default: the one unpacked beside baseline_models/.",
    )
    parser.add_class_arguments(Quirks, "quirks", default=asdict(RELEASED_QUIRKS))
    arguments = parser.parse_args(underscored(argv))

    from elba_pl.training import importing

    quirks = Quirks(**arguments.quirks.as_dict())
    importing.import_et(arguments.model, arguments.backbone, quirks, arguments.out)
    return 0
