"""The chat's page and its few requests, for a browser on the same machine."""

import threading
from importlib.resources import files
from typing import Annotated, TypeVar

import msgspec
from flask import Flask, Response, abort, request
from msgspec import Meta, Struct
from werkzeug.exceptions import HTTPException

from elba_pl.apps.chat.session import QUALITY, ChatSession
from elba_pl.report.viewer.fragment import kinds_script, static_text, viewer_html
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import parse_json

T = TypeVar("T")
Words = Annotated[str, Meta(max_length=500)]  # the page's fields take no more

_HOSTS = ["127.0.0.1", "localhost"]  # any other name is another site's, pointed at this machine
_MAX_BODY = 16 << 10
_POLICY = (
    "default-src 'self'; img-src 'self' data:; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; frame-ancestors 'none'"
)


class _Start(Struct, forbid_unknown_fields=True):
    """A task, or a room and an instruction."""

    task: str | None = None
    room: str = ""
    instruction: Words = ""


class _Turn(Struct, forbid_unknown_fields=True):
    token: str
    text: Words | None = None


def create_app(session: ChatSession, lock: threading.Lock) -> Flask:
    """`lock` is held for each use of `session`."""
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=_MAX_BODY, TRUSTED_HOSTS=_HOSTS)
    app.before_request(_refuse_other_sites)
    app.after_request(_with_policy)

    @app.get("/")
    def page() -> str:
        own = files(__package__).joinpath("static")
        css, html, js = (
            own.joinpath(f"chat.{e}").read_text("utf-8") for e in ("css", "html", "js")
        )
        shared = [kinds_script(), static_text("dom.js"), static_text("stage.js")]
        script = "\n".join(['"use strict";', *shared, js])
        style = static_text("viewer.css") + css
        return _document(f"<style>{style}</style>{html}<script>{script}</script>")

    @app.get("/menu")
    def menu() -> Response:
        return _json(session.menu())

    @app.get("/preview")
    def preview() -> Response:
        with lock:
            return _json(session.preview(request.args.get("room", "")))

    @app.get("/state")
    def state() -> Response:
        with lock:
            return _json(session.state())

    @app.post("/start")
    def start() -> Response:
        body = _body(_Start)
        with lock:
            if body.task:
                session.start_task(body.task)
            else:
                session.start_typed(body.room, body.instruction)
            return _json(session.state())

    @app.post("/<any(step, answer, say, end):verb>")
    def turn(verb: str) -> Response:
        body = _body(_Turn)
        if not (text := (body.text or "").strip()) and verb == "say":
            raise ElbaError("The message is empty. Type something.")
        with lock:
            live = session.live_episode(body.token)
            if verb == "step":
                live.step()
            elif verb == "answer":
                live.reply(text or None)
            elif verb == "say":
                live.say(text)
            else:
                live.leave()
            session.save_if_over()
            return _json(session.state())

    @app.get("/frames/<token>/<int:number>")
    def frame(token: str, number: int) -> Response:
        with lock:
            album = session.live_episode(token).album
        if number >= len(album.frames):
            abort(404)
        headers = {"Cache-Control": "private, max-age=3600"}
        return Response(album.webp(number, QUALITY), mimetype="image/webp", headers=headers)

    @app.get("/saved/<token>")
    def saved(token: str) -> str:
        if token not in session.saved:
            abort(404)
        with lock:
            fragment = viewer_html([session.saved[token]], session.config.data, 1)
        return _document(f'<body style="max-width: 1200px; margin: 20px auto">{fragment}')

    app.register_error_handler(ElbaError, lambda error: _text(str(error), 400))
    app.register_error_handler(OSError, lambda e: _text(f"{e}. Check --out, and go on.", 500))
    app.register_error_handler(HTTPException, lambda error: _text(str(error), error.code))
    return app


def _refuse_other_sites() -> None:
    if request.origin not in (None, request.host_url.removesuffix("/")):
        abort(403, "The chat takes requests only from its own page.")


def _with_policy(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response


def _body(kind: type[T]) -> T:
    if not request.is_json:  # which another site's form cannot send
        abort(415, "Send application/json.")
    return parse_json(request.get_data(), "The request", kind, "Reload the page.")


def _document(body: str) -> str:
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>ELBA chat</title>'
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">'
        f"{body}</html>"
    )


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), mimetype="application/json")


def _text(message: str, status: int) -> Response:
    return Response(message, status, mimetype="text/plain")
