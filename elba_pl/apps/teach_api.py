"""The agent in a simulator that someone else runs, and TEACh's HTTP API over it.

A body is a form or JSON. `GET /`, `/ping` and `/test` give a fixed reply.

- `POST /start_new_edh_instance` takes `edh_instance`, or the `edh_name` of a file under `--data`.
  The files `edh_history_images` may come with it; else they are read from `images/` there.
- `POST /get_next_action` takes the file `img`, or the `img_name` of one in `--images-dir`. It
  returns `action`, and `obj_relative_coord` as `[y, x]` or null.

A refusal is plain text. The status is 413 for a body over 256 MiB, and 400 for a name that leads
out of its folder, an image over 2,048 px, or a history with more or fewer images than actions.
"""

import contextlib
import logging
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np
import torch
from flask import Flask, Response, request
from PIL import Image
from werkzeug.exceptions import HTTPException

from elba_pl.assembly.models import open_models
from elba_pl.contracts.agent import Fault, Inquiry
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questions import Answer
from elba_pl.contracts.timeline import Briefing, Frames, Utterance, dialogue_of
from elba_pl.rollout.engine import decide
from elba_pl.settings.evaluation import AgentConfig
from elba_pl.settings.presets import amend
from elba_pl.settings.workspace import RUNS, open_corpus
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import parse_json
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.actions import INTERACTIONS
from elba_pl.teach.files import read_teach_file
from elba_pl.teach.game import Event, Speaker
from elba_pl.teach.images import resized
from elba_pl.training.bundle.bundle import SHIPPED

log = logging.getLogger(__name__)

_SLOT = 0
_CORNER = (0.0, 0.0)  # the runner needs a click, even if the object is not in view


class _Step(msgspec.Struct):
    action_name: str


class InstanceHistory(msgspec.Struct):
    """All that is read of an instance. TEACh hands models the future and the goal as well."""

    dialog_history: list[tuple[Speaker, str]]
    game_id: str = ""
    instance_id: str = ""
    driver_action_history: list[_Step] = []
    driver_image_history: list[str] = []
    interactions: list[Event] = []

    @classmethod
    def of(cls, instance: Mapping[str, Any]) -> "InstanceHistory":
        try:
            history = instance.get("interactions", [])[: instance.get("pred_start_idx", 0)]
            return msgspec.convert({**instance, "interactions": history}, cls)
        except (msgspec.ValidationError, AttributeError, TypeError, KeyError) as error:
            raise ElbaError(f"edh_instance: {error}. Give a TEACh instance's content.") from error


def _no_answers(inquiries: Mapping[int, Inquiry]) -> dict[int, list[Answer | None]]:
    """TEACh's runner has nobody to ask."""
    return {slot: [None] * len(inquiry.questions) for slot, inquiry in inquiries.items()}


def _needs_games(config: AgentConfig) -> bool:
    """Return whether the weights are to be found, or trained, by the games."""
    if config.weights:
        return False
    has_trained = any(RUNS.glob(f"*/{config.preset}/actioner"))
    return has_trained or config.preset not in SHIPPED


class ServedAgent:
    """Plays one episode at a time from frames that are sent to it.

    Args:
        config: The agent's settings. Its weights must be an E.T.'s, which needs no masks.
        process_index: Chooses the GPU, if there are any.
    """

    def __init__(self, config: AgentConfig, process_index: int = 0) -> None:
        gpus = torch.cuda.device_count()
        device = torch.device(f"cuda:{process_index % gpus}" if gpus else "cpu")
        corpus = open_corpus(config) if _needs_games(config) else None
        models = open_models(corpus, config)
        detector = getattr(config, "detector", None)
        if "pointer" not in models.training.module_names or models.architecture.sees_masks:
            raise ElbaError(
                f"{models.bundle.root}: this agent sees the simulator's masks, which TEACh's "
                "runner does not send. Give the weights of an E.T., or use `elba eval --sim thor`."
            )
        pointer = {"pointer": "detector" if detector else "learned", "sim": "thor"}
        built = models.build(models.settled(amend(config, pointer)))
        for network in models.networks.values():
            network.to(device)
        self._agent, self.frame_size, self._seed = built.agent, built.shown.frame_size, config.seed
        self._detector, self._pointer = built.shown.detector, None if detector else models.pointer()
        self._episode: str | None = None
        self._step = 0
        if config.asks:
            log.info("With no scene to see, only questions that the Planner answers are asked.")

    def start(self, past: InstanceHistory, images: Iterable[Image.Image | Frames]) -> None:
        """Begin an episode, given its past and the view before each of the past's actions."""
        self.stop()
        actions, size = tuple(s.action_name for s in past.driver_action_history), self.frame_size
        views = [resized(image, size) for image in images]
        if len(views) != len(actions):
            raise ElbaError(
                f"The history has {len(actions)} actions and {len(views)} images. Give the "
                "runner all of TEACh's images/."
            )
        frames = np.array(views, np.uint8).reshape(-1, size, size, 3)
        dialogue = dialogue_of(past.interactions) or tuple(
            Utterance(*said, step=0) for said in past.dialog_history
        )
        name = past.instance_id or f"{past.game_id}.tfd"
        self._agent.begin({_SLOT: Briefing(name, dialogue, actions, frames)})
        self._episode, self._step = name, 0

    def stop(self) -> None:
        if self._episode is not None:
            self._agent.end(_SLOT)
        self._episode = None

    def next_action(self, image: Image.Image) -> tuple[str, list[float] | None]:
        """Return the next action's name and, for an interaction, its point as `[y, x]`."""
        if self._episode is None:
            raise ElbaError("No episode is running. Call start_new_edh_instance first.")
        observation = Observation(resized(image, self.frame_size))
        move = decide(self._agent, {_SLOT: observation}, _no_answers)[_SLOT]
        if isinstance(move, Fault):
            raise ElbaError(f"{self._episode} ends in error: {move.reason}.")
        rng = keyed_random(self._seed, self._episode, self._step, "click")
        self._step += 1
        if move.action not in INTERACTIONS:
            return str(move.action), None
        x, y = _CORNER
        if self._detector and move.object_class:
            x, y = self._detector(np.array(image.convert("RGB")), move.object_class, rng)
        elif self._pointer and move.object_class:
            frame = resized(image, self._pointer.frame_size)
            x, y = self._pointer.point(frame, move.object_class) or _CORNER
        return str(move.action), [y, x]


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
    return parse_json(text, what, dict[str, Any], "Send a JSON object.")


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
