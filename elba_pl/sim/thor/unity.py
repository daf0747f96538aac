"""The supervisor: Unity processes with a deadline on every call, none of which outlives it."""

import contextlib
import logging
import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from pathlib import Path
from typing import Any, Self

from elba_pl.sim.thor import build
from elba_pl.sim.thor.config import ThorConfig
from elba_pl.sim.thor.events import EventState, Request
from elba_pl.storage.errors import ElbaError

log = logging.getLogger(__name__)


class SimulatorError(RuntimeError):
    """A simulator is stuck, dead, or not in the state asked of it. Another may do better."""


class LaunchError(SimulatorError):
    """Unity did not come up at all, which is no fault of the episode's."""


class Unity:
    """One worker process and its Unity."""

    def __init__(self, config: ThorConfig, display: str | None, with_depth: bool = False) -> None:
        self.display = display
        self.is_closed = False
        self._config = config
        self._with_depth = with_depth
        self._lock = threading.Lock()
        self._folder = tempfile.TemporaryDirectory(prefix="elba-unity-")  # for its pipes and log
        self._log = Path(self._folder.name) / "worker.log"
        self._socket, theirs = socket.socketpair()
        self._replies = self._socket.makefile("rb")
        with theirs, self._log.open("wb") as output:
            self._worker = subprocess.Popen(
                [sys.executable, "-P", "-m", "elba_pl.sim.thor.worker", str(theirs.fileno())],
                stdin=subprocess.PIPE,  # never written: its closing tells that this process is gone
                stdout=output,
                stderr=output,
                env=self._environment(),
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    def start(self, scene: str) -> EventState:
        config = self._config
        launch = {
            "scene": scene,
            "executable": str(build.executable(config)),
            "platform": config.platform,
            "base_folder": str(build.base_folder()),
            "with_depth": self._with_depth,
        }
        try:
            self._exchange(launch, config.start_timeout, "starting")
        except SimulatorError as error:
            raise LaunchError(str(error)) from error
        return self._exchange(None, config.start_timeout, f"loading {scene}")

    def call(self, request: Request) -> EventState:
        return self._exchange(request, self._config.call_timeout, request.action["action"])

    def close(self) -> None:
        """Safe from any thread, and more than once. A call in progress fails at once."""
        with self._lock:
            if self.is_closed:
                return
            # The worker is reaped only afterwards, so its group's id cannot have been reused.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._worker.pid, signal.SIGKILL)
            self._worker.communicate()
            self._replies.close()
            self._socket.close()
            self._folder.cleanup()
            self.is_closed = True

    def _exchange(self, message: object, seconds: float, doing: str) -> Any:
        try:
            self._socket.settimeout(seconds)
            if message is not None:
                self._socket.sendall(pickle.dumps(message))
            return pickle.load(self._replies)
        except TimeoutError:
            cause = f"no answer in {seconds:g} s"
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            cause = self._last_words()
        self.close()
        raise SimulatorError(f"{doing}: {cause}")

    def _last_words(self) -> str:
        with contextlib.suppress(FileNotFoundError, IndexError):
            return self._log.read_text(errors="replace").strip().splitlines()[-1]
        return "the simulator was killed"

    def _environment(self) -> dict[str, str]:
        environment = os.environ | {"TMPDIR": self._folder.name, "PYTHONWARNINGS": "ignore"}
        environment.pop("AI2THOR_VISIBILITY_DISTANCE", None)  # it would override TEACh's
        if self.display:  # the display decides the GPU; ai2thor 5 would look it up in Vulkan
            environment.pop("CUDA_VISIBLE_DEVICES", None)
            environment["DISPLAY"] = self.display
        return environment


class UnityLauncher:
    """Starts simulators, each on the least busy display, and kills those left when it closes.

    Args:
        config: The build, the displays and the deadlines.
        with_depth: Whether they render depth, which then comes with every call.
    """

    def __init__(self, config: ThorConfig, with_depth: bool = False) -> None:
        build.package_version(config)
        build.require_build(config)
        self.config = config
        self._with_depth = with_depth
        self._displays = build.displays(config)
        self._running: list[Unity] = []
        self._lock = threading.Lock()
        self._is_closed = False
        self._failed_launches: Counter[str] = Counter()

    def launch(self) -> Unity:
        with self._lock:
            if self._is_closed:
                raise SimulatorError("the run has ended")
            self._running = [unity for unity in self._running if not unity.is_closed]
            load = Counter(unity.display for unity in self._running)
            display = min(self._displays, key=load.__getitem__, default=None)
            self._running.append(Unity(self.config, display, self._with_depth))
            return self._running[-1]

    def may_retry(self, name: str, attempt: int, error: SimulatorError) -> bool:
        """Report a failed attempt. If Unity never came up for `name`, the machine is at fault:
        the run ends, where it would otherwise score every episode left as a failure."""
        attempts = self.config.attempts
        log.warning("%s, attempt %d of %d: %s", name, attempt, attempts, error)
        self._failed_launches[name] += isinstance(error, LaunchError)
        if self._failed_launches[name] >= attempts:
            raise ElbaError(
                f"Unity did not come up in {attempts} attempts ({error}). See `elba doctor` and "
                f"{build.base_folder() / 'log/unity.log'}, then run the same command to resume."
            ) from error
        return attempt < attempts

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for unity in self._running:
                unity.close()

    def __enter__(self) -> Self:
        """Within it, SIGTERM leaves at once. A Trainer would first wait out a frozen call."""
        self._is_main = threading.current_thread() is threading.main_thread()
        if self._is_main:
            self._on_sigterm = signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        return self

    def __exit__(self, *exception: object) -> None:
        if self._is_main:
            signal.signal(signal.SIGTERM, self._on_sigterm)
        self.close()
