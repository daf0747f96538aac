"""Parts of an agent that a Python program passes as classes or objects, and not by their paths."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import msgspec

from elba_pl.agents import EVAL_CONFIGS
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.plugins import PluginSpec, given

_PARTS = sorted(
    {n for kind in EVAL_CONFIGS for n, traits in kind.traits().items() if "built_in" in traits}
)


@contextmanager
def named_parts(settings: Mapping[str, Any]) -> Iterator[dict[str, PluginSpec | None]]:
    """Yield the parts among these settings as class paths, which hold until the block ends."""
    with ExitStack() as stack:
        yield {name: _named(name, settings[name], stack) for name in _PARTS if name in settings}


def _named(setting: str, part: Any, stack: ExitStack) -> PluginSpec | None:
    """A part as the settings hold it: by a class path."""
    if part is None or isinstance(part, str):
        return part
    if not isinstance(part, Mapping):
        return stack.enter_context(given(part))
    try:
        msgspec.to_builtins(part.get("init_args"))
    except TypeError as error:  # the settings would turn it into text
        raise ElbaError(
            f"{setting}: init_args must be plain values ({error}). Pass the object itself."
        ) from error
    return {**part, "class_path": _named(setting, part.get("class_path"), stack)}
