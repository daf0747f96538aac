"""`elba chat`"""

import logging
import signal
import threading
from collections.abc import Sequence

from elba_pl.cli.model_commands import quiet_libraries
from elba_pl.cli.parser import command_parser, parse_evaluation
from elba_pl.storage.errors import ElbaError

log = logging.getLogger(__name__)

# As a class of the user's, the person may be asked what to do, and a skip means nothing.
_PERSON = "elba_pl.apps.chat.person.Person"


def chat(argv: Sequence[str]) -> int:
    """Be the Commander, in a page on this machine. Each conversation is saved as a run."""
    parser = command_parser("chat", chat.__doc__)
    parser.add_argument("--port", type=int, default=8050, help="0 takes a free one.")
    config, arguments = parse_evaluation(parser, argv, "chat", answerer=_PERSON)
    if not 0 <= arguments.port < 1 << 16:
        raise ElbaError(f"--port is {arguments.port}. Give 0 to 65535.")
    quiet_libraries()

    from werkzeug.serving import make_server

    from elba_pl.apps.chat.server import create_app
    from elba_pl.apps.chat.session import ChatSession

    session, lock = ChatSession(config), threading.Lock()
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # or a line for every step
    server = make_server("127.0.0.1", arguments.port, create_app(session, lock), threaded=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    log.info("Open http://127.0.0.1:%d in a browser. Ctrl-C ends the chat.", server.port)
    server.serve_forever()  # it returns on an interrupt
    with lock:
        session.close()
    return 0
