"""What to do after a command, in words that can be pasted into the same shell."""

import os
import shlex
import shutil
import sys
from pathlib import Path


def report_hint(folder: Path) -> str:
    page = folder / "report" / "index.html"
    return (
        "For the report, with figures and episodes to watch:\n"
        f"  {_command('elba', 'report', folder)}\n"
        f"  and open {page.absolute().as_uri()}"
    )


def tensorboard_hint(folder: Path) -> str:
    return (
        "For the SR and Rouge-L curves:\n"
        f"  {_command('elba', 'tensorboard', folder)}\n"
        "  and open http://localhost:6006"
    )


def _command(program: str, *words: str | Path) -> str:
    """`make` does not activate its environment, so a program off the PATH is named by its file."""
    beside = Path(sys.executable).with_name(program)
    if beside.exists() and shutil.which(program) != str(beside):
        is_below = beside.is_relative_to(Path.cwd())
        program = os.path.relpath(beside) if is_below else str(beside)
    return shlex.join([program, *map(str, words)])
