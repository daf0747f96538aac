"""TEACh's HTTP API over a `ServedAgent`.

A body is a form or JSON. `GET /`, `/ping` and `/test` give a fixed reply.

- `POST /start_new_edh_instance` takes `edh_instance`, or the `edh_name` of a file under `--data`.
  The files `edh_history_images` may come with it; else they are read from `images/` there.
- `POST /get_next_action` takes the file `img`, or the `img_name` of one in `--images-dir`. It
  returns `action`, and `obj_relative_coord` as `[y, x]` or null.

A refusal is plain text. The status is 413 for a body over 256 MiB, and 400 for a name that leads
out of its folder, an image over 2,048 px, or a history with more or fewer images than actions.
"""

import contextlib
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import msgspec
from flask import Flask, Response, request
from PIL import Image
from werkzeug.exceptions import HTTPException

from elba_pl.apps.teach_api.agent import InstanceHistory, ServedAgent
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.files import read_teach_file

MAX_BODY = 256 << 20  # bytes: over twice a history of 1,000 frames
_MAX_PARTS = 2000
_MAX_SIDE = 2048  # pixels; a small file can decode to gigabytes


def create_app(agent: ServedAgent, data: Path | None, images_dir: Path | None) -> Flask:
    """Files are read only from `data`'s instances and images, and from `images_dir`."""
    app = Flask(__name__, static_folder=None)
    app.config.update(
        MAX_CONTENT_LENGTH=MAX_BODY, MAX_FORM_MEMORY_SIZE=MAX_BODY, MAX_FORM_PARTS=_MAX_PARTS
    )
    one_at_a_time = threading.Lock()

    @app.get("/")
    @app.get("/ping")
    @app.get("/test")
    def ping() -> dict[str, Any]:
        return {"action": "Look Up", "obj_relative_coord": [0.1, 0.2]}  # the API's fixed reply

    @app.post("/start_new_edh_instance")
    def start() -> Response:
        with one_at_a_time:
            agent.stop()  # a refused start must not leave the last episode answering for this one
            past = InstanceHistory.of(_instance(_fields(), data))
            posted = [file.stream for file in request.files.getlist("edh_history_images")]
            sources = posted or _history_files(past, data)
            agent.start(past, (_image(source, "edh_history_images") for source in sources))
        return _text("success", 200)

    @app.post("/get_next_action")
    def next_action() -> dict[str, Any]:
        if file := request.files.get("img"):
            image = _image(file.stream, "img")
        else:
            name = _fields().get("img_name")
            path = _inside([images_dir] if images_dir else [], name, "img", "--images-dir")
            image = _image(path, path.name)
        with one_at_a_time:
            action, point = agent.next_action(image)
        return {"action": action, "obj_relative_coord": point}

    app.register_error_handler(ElbaError, lambda error: _text(str(error), 400))
    app.register_error_handler(HTTPException, lambda error: _text(str(error), error.code))
    return app


def _text(message: str, status: int) -> Response:
    return Response(message, status, mimetype="text/plain")


def _fields() -> Mapping[str, Any]:
    """TEACh's client sends a form, and its README shows JSON."""
    return _decoded(request.get_data(), "The body") if request.is_json else request.form


def _decoded(text: str | bytes, what: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ElbaError(f"{what}: {error}. Send a JSON object.") from error


def _instance(fields: Mapping[str, Any], data: Path | None) -> Mapping[str, Any]:
    if instance := fields.get("edh_instance"):
        return _decoded(instance, "edh_instance") if isinstance(instance, str) else instance
    folders = sorted(data.glob("*_instances/*")) if data else []
    path = _inside(folders, fields.get("edh_name"), "edh_instance", "--data")
    return read_teach_file(path, dict[str, Any])


def _history_files(past: InstanceHistory, data: Path | None) -> list[Path]:
    folders = sorted(data.glob("images/*")) if data else []
    return [
        _inside(folders, f"{past.game_id}/{name}", "edh_history_images", "--data")
        for name in past.driver_image_history
    ]


def _inside(folders: list[Path], name: object, field: str, flag: str) -> Path:
    """The file of this name in one of the folders. Whether it exists elsewhere is not told."""
    for folder in folders if isinstance(name, str) else []:
        with contextlib.suppress(OSError, ValueError, RuntimeError):  # not a name of any file
            path = (folder / str(name)).resolve()
            if path.is_relative_to(folder.resolve()) and path.is_file():
                return path
    raise ElbaError(
        f"The request has no {field}, and {name!r} is no file within the server's {flag}. Post "
        f"{field}, or start the server with the {flag} that holds it."
    )


def _image(source: IO[bytes] | Path, name: str) -> Image.Image:
    try:
        with Image.open(source, formats=("JPEG", "PNG")) as image:
            if max(image.size) > _MAX_SIDE:
                raise ElbaError(
                    f"{name}: it is larger than {_MAX_SIDE} pixels. Send a 900 px frame."
                )
            image.load()
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise ElbaError(f"{name}: not a JPEG or PNG image, or not a whole one.") from error
    return image
