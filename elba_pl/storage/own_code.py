"""A hash of the package's own code, so that nothing that other code made passes for its work."""

from functools import cache
from pathlib import Path

from elba_pl.storage.hashing import hash_files

_ROOT = Path(__file__).parents[1]
_ONLY_SHOWS = ("apps", "cli", "experiments", "report", "weights")  # they change no episode


@cache
def code_hash(*packages: str) -> str:
    """Return the hash of these packages' source. Default: all that can change an episode."""
    names = packages or [each.name for each in _ROOT.iterdir() if each.name not in _ONLY_SHOWS]
    files = (path for name in names for path in (_ROOT / name).rglob("*"))
    return hash_files(path for path in files if path.suffix in (".py", ".txt", ".yaml"))
