"""Commands run in some checkout of ELBA, each in a new process, and timed in CPU-seconds."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from elba_pl.storage.errors import ElbaError

# One thread and no workers, so that no time goes to waiting, and all of it is counted.
_ONE_CORE = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT"), "1")


class Cost(NamedTuple):
    seconds: float  # user and system
    gigabytes: float  # at the peak
    printed: str


@dataclass(frozen=True)
class Checkout:
    """A version of ELBA, with a cache of its own that starts empty.

    Args:
        root: The folder that holds its `elba_pl/`.
        scratch: For its cache and its runs.
    """

    root: Path
    scratch: Path

    def __post_init__(self) -> None:
        if not (self.root / "elba_pl" / "__init__.py").is_file():
            raise ElbaError(f"{self.root}: it holds no elba_pl/. Give a checkout of ELBA.")
        self.scratch.mkdir(parents=True, exist_ok=True)

    @property
    def cache(self) -> Path:
        return self.scratch / "cache"

    def elba(self, *words: object) -> Cost:
        return self.python("-m", "elba_pl", *words)

    def python(self, *words: object) -> Cost:
        own = {"PYTHONPATH": str(self.root.absolute()), "ELBA_CACHE": str(self.cache)}
        command = [sys.executable, "-P", *map(str, words)]  # -P: only this checkout is imported
        with TemporaryFile("w+") as out, TemporaryFile("w+") as errors:
            with subprocess.Popen(
                command,
                cwd=self.scratch,
                env={**os.environ, **_ONE_CORE, **own},
                stdout=out,
                stderr=errors,
            ) as process:
                _, status, used = os.wait4(process.pid, 0)
            for file in (out, errors):
                file.seek(0)
            if status:
                said = "".join(errors.read().strip().splitlines()[-1:])
                raise ElbaError(f"{self.root}: a measured command failed: {said}")
            unit = 1 if sys.platform == "darwin" else 1024
            return Cost(used.ru_utime + used.ru_stime, used.ru_maxrss * unit / 1e9, out.read())
