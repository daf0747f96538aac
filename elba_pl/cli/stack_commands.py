"""The commands that join ELBA to TEACh's weights, simulator and runner, and try the machine."""

import json
import logging
from dataclasses import asdict, fields
from pathlib import Path
from typing import Literal

from elba_pl.agents import train_config
from elba_pl.cli.model_commands import quiet_libraries
from elba_pl.cli.parser import CommandLine
from elba_pl.paper_agent.module_configs import RELEASED_QUIRKS, Quirks
from elba_pl.report.sheet import markdown_table
from elba_pl.settings.workspace import open_corpus
from elba_pl.sim.thor.build import install_build
from elba_pl.sim.thor.config import ThorConfig
from elba_pl.storage.errors import ElbaError
from elba_pl.training.config import TrainConfig

log = logging.getLogger(__name__)


def import_et(command: CommandLine) -> None:
    """Make TEACh's released E.T. the Actioner of a weight bundle."""
    command.add("model", type=Path, help="baseline_models/et, or a checkpoint in it.")
    command.add("--out", type=Path, required=True, help="Folder of the weight bundle.")
    command.add(
        "--backbone",
        type=Path | None,
        help="fasterrcnn_model.pth. Default: the one unpacked beside baseline_models/.",
    )
    command.parser.add_class_arguments(Quirks, "quirks", default=asdict(RELEASED_QUIRKS))
    arguments = command.read()

    from elba_pl.paper_agent.actioner.et import released

    quirks = Quirks(**arguments.quirks.as_dict())
    released.import_et(arguments.model, arguments.backbone, quirks, arguments.out)


def fetch_models(command: CommandLine) -> None:
    """Download a preset's pretrained models now, for nodes that are offline."""
    only = ("preset", "actioner", "planner", "generator", "evaluator")
    given, inherited = command.read_settings(TrainConfig, only)
    config = command.config(train_config, given, {"preset": "cpu-et"} | inherited)
    quiet_libraries()

    from elba_pl.training.job import recipes_of

    # Each network is built as in training, so that exactly the files that it needs are cached.
    bases = recipes_of(config).pretrained(config)
    for fetch in bases.values():
        fetch()
    log.info("Ready for HF_HUB_OFFLINE=1: %s", ", ".join(bases) or "none needed")


def fetch_unity(command: CommandLine) -> None:
    """Download TEACh's Unity build, to where ai2thor keeps builds."""
    others = {field.name for field in fields(ThorConfig)} - {"commit", "platform"}
    command.parser.add_class_arguments(ThorConfig, "thor", skip=others)
    command.add("--mirror", type=str | None, help="An address that serves builds/.")
    arguments = command.read()
    path = install_build(ThorConfig(**arguments.thor.as_dict()), arguments.mirror)
    log.info("%s is ready.", path)


def doctor(command: CommandLine) -> None:
    """Say what this machine can run, and the remedy for each lack.

    Without --data, it looks in data/teach.
    """
    config = command.read_evaluation("cpu-et", sim="thor")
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


def serve(command: CommandLine) -> None:
    """Offer the agent over TEACh's HTTP API."""
    command.add("--host", default="127.0.0.1", help="The API has no authentication.")
    command.add("--port", type=int, default=5000, help="0 takes a free one.")
    command.add(
        "--images_dir", type=Path | None, help="Where the runner saves the frames that it names."
    )
    config = command.read_evaluation("cpu-et")
    if not 0 <= command.arguments.port < 1 << 16:
        raise ElbaError(f"--port is {command.arguments.port}. Give 0 to 65535.")
    quiet_libraries()

    from werkzeug.serving import make_server

    from elba_pl.apps.teach_api import ServedAgent, create_app

    app = create_app(ServedAgent(config), config.data, command.arguments.images_dir)
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # or a line for every step
    server = make_server(command.arguments.host, command.arguments.port, app, threaded=True)
    log.info("Serving TEACh's API at http://%s:%d", command.arguments.host, server.port)
    server.serve_forever()


def verify(command: CommandLine) -> None:
    """Test Unity against the games, the paper's E.T. scores, the twin and the main rows.

    --out defaults to runs/verify.
    """
    command.add("--games", type=int, default=30, help="Games of --split to replay.")
    config = command.read_evaluation("paper", sim="thor", ask="never")
    if config.data is None or command.arguments.games < 1:
        raise ElbaError("Give TEACh's folder as --data, and at least 1 for --games.")
    quiet_libraries()

    from elba_pl.apps.checks.verify import verify as run

    out = config.out or Path("runs/verify")
    for text in run(config, open_corpus(config), command.arguments.games, out):
        print(text, end="\n\n", flush=True)


_USUAL = ["actioner", "rollout", "twin"]


def bench(command: CommandLine) -> None:
    """Measure each fast path beside its baseline, or check a GPU."""
    command.add(
        "names",
        type=Literal["actioner", "rollout", "twin", "scaling", "gpu"],
        nargs="*",
        help=f"What to measure. Default: {', '.join(_USUAL)}.",
    )
    command.add("--json", action="store_true", help="Print JSON instead of tables.")
    config = command.read_evaluation("cpu-et")
    names, is_json = command.arguments.names or _USUAL, command.arguments.json
    quiet_libraries()

    from elba_pl.apps.bench.benchmarks import measure

    figures: dict[str, float | str] = {}
    for name, (caption, findings) in measure(config, names):
        figures[f"{name}_caption"] = caption
        figures |= {finding.key: finding.value for finding in findings}
        if not is_json:
            rows = [(finding.label, finding.text) for finding in findings]
            print(f"{caption}\n\n{markdown_table(('Measure', 'Value'), rows)}\n", flush=True)
    if is_json:
        print(json.dumps(figures))
