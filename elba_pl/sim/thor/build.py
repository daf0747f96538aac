"""Which Unity build runs, where it is installed, and what it needs of the machine."""

import os
import sys
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from elba_pl.sim.thor.config import TEACH_COMMIT, ThorConfig
from elba_pl.storage.download import install
from elba_pl.storage.errors import ElbaError

_BUCKET = "https://s3-us-west-2.amazonaws.com/ai2-thor-public"
_TEACH_BUILD = f"thor-Linux64-{TEACH_COMMIT}"


def base_folder() -> Path:
    """Where `ai2thor` keeps builds and logs, with TEACh's override."""
    return Path(os.environ.get("TEACH_AI2THOR_BASE_DIR") or Path.home() / ".ai2thor").absolute()


def executable(config: ThorConfig) -> Path:
    name = f"thor-{config.platform}-{config.commit}"
    return (config.executable or base_folder() / "releases" / name / name).absolute()


def provenance(config: ThorConfig) -> dict[str, Any]:
    """A build is known by its program's name, which holds its platform and commit."""
    name = executable(config).name
    return {"build": name, "comparable": name == _TEACH_BUILD and config.platform == "Linux64"}


def package_version(config: ThorConfig) -> str:
    try:
        found = version("ai2thor")
    except PackageNotFoundError:
        raise ElbaError("ai2thor is not installed. Run `make install EXTRAS=thor`.") from None
    if config.platform == "CloudRendering" and int(found.partition(".")[0]) < 5:
        raise ElbaError(f"ai2thor {found} has no CloudRendering. Install ai2thor 5.0.0.")
    return found


def require_build(config: ThorConfig) -> Path:
    """`ai2thor` would download a missing build, which no deadline could allow for."""
    if sys.platform != "linux":
        raise ElbaError(f"--sim thor does not run on {sys.platform}. Use Linux, or --sim twin.")
    path = executable(config)
    if not (path.is_file() and os.access(path, os.X_OK)):
        raise ElbaError(
            f"{path}: there is no Unity program here. Run `elba fetch unity`, or name one with "
            "--thor.executable."
        )
    return path


def displays(config: ThorConfig) -> list[str]:
    """The X displays to draw on; CloudRendering has none."""
    if config.platform == "CloudRendering":
        return []
    listed = config.displays or os.environ.get("ELBA_DISPLAYS")
    names = (listed or os.environ.get("DISPLAY", "")).replace(",", " ").split()
    if not names:
        raise ElbaError(
            "Unity needs an X server, and DISPLAY is not set. Run the command under "
            "cluster/with-x, or name one with --thor.displays."
        )
    return [name if ":" in name else f":{name}" for name in names]


def install_build(config: ThorConfig, mirror: str | None = None) -> Path:
    path = executable(config)
    if not config.executable:
        url = f"{(mirror or _BUCKET).rstrip('/')}/builds/{path.name}"
        install(f"{url}.zip", path.parent, ".", f"{url}.sha256")
        if path.is_file() and not os.access(path, os.X_OK):  # zipfile drops permissions
            path.chmod(0o755)
    return require_build(config)
