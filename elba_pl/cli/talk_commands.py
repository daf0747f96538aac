"""`elba chat` and `elba read`"""

import json
import logging
import signal
import sys
import threading
from pathlib import Path
from typing import Any, Literal

import msgspec

from elba_pl.cli.model_commands import quiet_libraries
from elba_pl.cli.parser import CommandLine
from elba_pl.contracts.goals import SentenceReading
from elba_pl.language.names import CLASSES
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.reading import MB
from elba_pl.teach.lexicon import uncut_type

log = logging.getLogger(__name__)

# As a class of the user's, the person may be asked what to do, and a skip means nothing.
_PERSON = "elba_pl.apps.chat.live_episode.Person"


def chat(command: CommandLine) -> None:
    """Be the Commander, in a page on this machine. Each conversation is saved as a run."""
    command.add("--port", type=int, default=8050, help="0 takes a free one.")
    config = command.read_evaluation(answerer=_PERSON)
    if not 0 <= command.arguments.port < 1 << 16:
        raise ElbaError(f"--port is {command.arguments.port}. Give 0 to 65535.")
    quiet_libraries()

    from werkzeug.serving import make_server

    from elba_pl.apps.chat.server import create_app
    from elba_pl.apps.chat.session import ChatSession

    session, lock = ChatSession(config), threading.Lock()
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # or a line for every step
    server = make_server(
        "127.0.0.1", command.arguments.port, create_app(session, lock), threaded=True
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    log.info("Open http://127.0.0.1:%d in a browser. Ctrl-C ends the chat.", server.port)
    server.serve_forever()  # it returns on an interrupt
    with lock:
        session.close()


def read(command: CommandLine) -> None:
    """Read a sentence a line from standard input, and print what each means as a JSON line."""
    command.add(
        "--weights", type=Path | None, help="A bundle with a reader. Default: the shipped reader."
    )
    command.add("--topic", type=str | None, help='The object class that "it" means.')
    command.add(
        "--literal", action="store_true", help='Read as the agent does: "cup" is never a Mug.'
    )
    command.add(
        "--score",
        type=Path | None,
        help="ALFRED's json_2.1.0 folder: score the reader on it, and read no input.",
    )
    command.add(
        "--split",
        type=Literal["valid_seen", "valid_unseen", "held-out"],
        default="valid_seen",
        help="What --score reads. held-out is the part of train that training leaves out.",
    )
    arguments = command.read()
    if arguments.topic is not None and uncut_type(arguments.topic) not in CLASSES:
        raise ElbaError(f"--topic is {arguments.topic}. Give an object class, such as Mug.")
    if arguments.weights and not arguments.weights.exists():
        raise ElbaError(f"{arguments.weights}: no such folder. Give a bundle, or no --weights.")

    from elba_pl.agents import MODULES
    from elba_pl.goal_agent.config import GoalTrainConfig
    from elba_pl.goal_agent.reader.alfred import score_on_alfred
    from elba_pl.goal_agent.reader.module import ReaderModule
    from elba_pl.goal_agent.reader.reading import LearnedReader
    from elba_pl.training.bundle.bundle import Bundle, reference_for, source_of

    bundle = reference_for(GoalTrainConfig)
    bundle = Bundle.named(arguments.weights, list(MODULES)) if arguments.weights else bundle
    if (source := source_of(bundle, "reader", GoalTrainConfig)) != bundle:
        print(f"{bundle.root} has no reader, so this is the shipped one.", file=sys.stderr)
    reader = LearnedReader(source.load("reader", ReaderModule).network, arguments.literal)
    if arguments.score:
        scored = score_on_alfred(reader, arguments.score, arguments.split)
        right = sum(scored)
        share = right / len(scored)
        print(f"ALFRED's {arguments.split}: {right} of {len(scored)} right ({share:.1%})")
        return
    while line := sys.stdin.buffer.readline(MB + 1):
        if len(line) > MB:
            raise ElbaError("Standard input has a line of over 1 MB. Give a sentence a line.")
        text = line.decode(errors="replace").rstrip("\r\n")
        (reading,) = reader.read([text], [arguments.topic])
        print(json.dumps({"text": text} | _fields(reading)), flush=True)


def _fields(reading: SentenceReading) -> dict[str, Any]:
    """Leave out what is at its default, but for an instruction's `goal` and `avoid`."""
    always = {"goal": (), "avoid": ()} if reading.kind == "instruction" else {}
    return {"kind": reading.kind} | always | msgspec.to_builtins(reading)
