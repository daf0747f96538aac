"""The commands that join ELBA to TEACh's weights, simulator and runner."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path

from elba_pl.agents import train_config
from elba_pl.cli.data_commands import agreement_lines
from elba_pl.cli.model_commands import quiet_libraries
from elba_pl.cli.parser import command_parser, parse_evaluation, parse_settings, underscored
from elba_pl.paper_agent.actioner.et.config import RELEASED_QUIRKS, Quirks
from elba_pl.settings.workspace import open_corpus
from elba_pl.sim.thor.build import install_build
from elba_pl.sim.thor.config import ThorConfig
from elba_pl.storage.errors import ElbaError
from elba_pl.training.config import TrainConfig

log = logging.getLogger(__name__)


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

    from elba_pl.paper_agent.actioner.et import released

    quirks = Quirks(**arguments.quirks.as_dict())
    released.import_et(arguments.model, arguments.backbone, quirks, arguments.out)
    return 0


def fetch_models(argv: Sequence[str]) -> int:
    """Download a preset's pretrained models now, for nodes that are offline."""
    parser = command_parser("fetch models", fetch_models.__doc__)
    only = ("preset", "actioner", "planner", "generator", "evaluator")
    given, inherited, *_ = parsed = parse_settings(parser, TrainConfig, argv, only)
    config = parsed.checked(train_config(given, {"preset": "cpu-et"} | inherited))
    quiet_libraries()

    from elba_pl.training.job import recipes_of

    # Each network is built as in training, so that exactly the files that it needs are cached.
    bases = recipes_of(config).pretrained(config)
    for fetch in bases.values():
        fetch()
    log.info("Ready for HF_HUB_OFFLINE=1: %s", ", ".join(bases) or "none needed")
    return 0


def fetch_unity(argv: Sequence[str]) -> int:
    """Download TEACh's Unity build, to where ai2thor keeps builds."""
    parser = command_parser("fetch unity", fetch_unity.__doc__)
    others = {field.name for field in fields(ThorConfig)} - {"commit", "platform"}
    parser.add_class_arguments(ThorConfig, "thor", skip=others)
    parser.add_argument("--mirror", type=str | None, help="An address that serves builds/.")
    arguments = parser.parse_args(argv)
    path = install_build(ThorConfig(**arguments.thor.as_dict()), arguments.mirror)
    log.info("%s is ready.", path)
    return 0


def doctor(argv: Sequence[str]) -> int:
    """Say what this machine can run, and the remedy for each lack."""
    parser = command_parser("doctor", f"{doctor.__doc__} Without --data, it looks in data/teach.")
    config, _ = parse_evaluation(parser, argv, "doctor", "cpu-et", sim="thor")
    quiet_libraries()

    from elba_pl.apps.checks.doctor import ABILITIES, examine

    findings = list(examine(config))
    for finding in findings:
        print(f"{'ok' if finding.is_fine else 'LACKS':<7}{finding.subject:<13}{finding.text}")
    lacking = {finding.subject for finding in findings if not finding.is_fine}
    print()
    for ability, needs in ABILITIES.items():
        unmet = ", ".join(need for need in needs if need in lacking)
        print(f"{ability}: {f'lacks {unmet}' if unmet else 'ready'}")
    return 0


def serve(argv: Sequence[str]) -> int:
    """Offer the agent over TEACh's HTTP API."""
    parser = command_parser("serve", serve.__doc__)
    parser.add_argument("--host", default="127.0.0.1", help="The API has no authentication.")
    parser.add_argument("--port", type=int, default=5000, help="0 takes a free one.")
    parser.add_argument(
        "--images_dir", type=Path | None, help="Where the runner saves the frames that it names."
    )
    config, arguments = parse_evaluation(parser, argv, "serve", "cpu-et")
    if not 0 <= arguments.port < 1 << 16:
        raise ElbaError(f"--port is {arguments.port}. Give 0 to 65535.")
    quiet_libraries()

    from werkzeug.serving import make_server

    from elba_pl.apps.teach_api import ServedAgent, create_app

    app = create_app(ServedAgent(config), config.data, arguments.images_dir)
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # or a line for every step
    server = make_server(arguments.host, arguments.port, app, threaded=True)
    log.info("Serving TEACh's API at http://%s:%d", arguments.host, server.port)
    server.serve_forever()
    return 0


def verify(argv: Sequence[str]) -> int:
    """Test Unity against the games, the paper's E.T. scores, the twin and the main rows."""
    parser = command_parser("verify", f"{verify.__doc__} --out defaults to runs/verify.")
    parser.add_argument("--games", type=int, default=30, help="Games of --split to replay.")
    config, arguments = parse_evaluation(parser, argv, "verify", "paper", sim="thor", ask="never")
    if config.data is None or arguments.games < 1:
        raise ElbaError("Give TEACh's folder as --data, and at least 1 for --games.")
    quiet_libraries()

    from elba_pl.apps.checks.verify import verify as run

    out = config.out or Path("runs/verify")
    for text in run(config, open_corpus(config), arguments.games, out, agreement_lines):
        print(text, end="\n\n", flush=True)
    return 0
