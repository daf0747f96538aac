"""The process that holds one `ai2thor` Controller. It leads a process group with its Unity.

It has no deadlines: the supervisor keeps those, and ends it by killing the group.
"""

import inspect
import os
import pickle
import select
import shlex
import signal
import socket
import sys
import threading
from collections.abc import Callable
from typing import Any, NoReturn

import ai2thor.controller

from elba_pl.sim.backend import SCREEN
from elba_pl.sim.thor.events import read_event, read_metadata

_TEACH_SETTINGS = {
    "width": SCREEN,
    "height": SCREEN,
    "gridSize": 0.25,
    "snapToGrid": True,
    "visibilityDistance": 1.5,
    "agentCount": 1,
}


class _Controller(ai2thor.controller.Controller):
    """Runs the build that it is given, and neither fetches nor deletes any other."""

    def __init__(self, launch: dict[str, Any], on_launch: Callable[[], None]) -> None:
        self._launch, self._on_launch = launch, on_launch
        threading.Thread(target=self._watch, daemon=True).start()
        # 3.1.0 would pass arguments that it does not know on to Unity.
        has_timeouts = "server_timeout" in inspect.signature(super().__init__).parameters
        endless = {"server_timeout": None, "server_start_timeout": 1e6} if has_timeouts else {}
        # It goes to Unity's `Initialize`, and holds for every later call.
        depth = {"renderDepthImage": True} if launch["with_depth"] else {}
        super().__init__(
            scene=launch["scene"],
            local_executable_path=shlex.quote(launch["executable"]),  # it is split like a command
            **_TEACH_SETTINGS,
            **endless,
            **depth,
        )

    @property
    def base_dir(self) -> str:
        return str(self._launch["base_folder"])

    def find_build(self, *arguments: object) -> NoReturn:
        raise AssertionError("the build is always given")

    def prune_releases(self) -> None:
        pass

    def start(self, **arguments: Any) -> None:
        if self.last_event is not None:  # its own restart after a crash would lose the episode
            _end("Unity crashed")
        if self._launch["platform"] == "CloudRendering":  # any given program passes for Linux64
            self._build.platform = ai2thor.platform.CloudRendering
        super().start(**arguments)
        self._on_launch()

    def _watch(self) -> None:
        """End with the parent, even a killed one, and with Unity, which `ai2thor` can wait on."""
        while not select.select([sys.stdin], [], [], 0.2)[0]:
            unity = getattr(getattr(self, "server", None), "unity_proc", None)
            if unity and unity.poll() is not None:
                _end(f"Unity exited with status {unity.returncode}")
        _end("The supervisor is gone")


def _end(reason: str) -> None:
    try:
        print(reason, file=sys.stderr, flush=True)
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


def _serve(channel: Any) -> None:
    def send(message: object) -> None:
        pickle.dump(message, channel)
        channel.flush()

    controller = _Controller(pickle.load(channel), lambda: send(None))
    send(read_metadata(controller.last_event.metadata))
    while True:
        request = pickle.load(channel)
        send(read_event(controller.step(request.action), request))


if __name__ == "__main__":
    connection = socket.socket(fileno=int(sys.argv[1])).makefile("rwb")
    try:
        _serve(connection)
    except BaseException as error:
        _end(f"{type(error).__name__}: {' '.join(str(error).split())[:400]}")
