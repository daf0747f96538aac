"""Classes of the user's own, named in YAML or a flag, or handed over in Python."""

import inspect
import logging
import pkgutil
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from elba_pl.storage.blame import PartError, users_code
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.fingerprint import fingerprint
from elba_pl.storage.hashing import hash_files

log = logging.getLogger(__name__)

_SECRET = re.compile(
    r"(^|_)(api_?key|secret|password)($|_)|^((access|api|auth|hf)_)?token$|^key$", re.I
)

# A class path, or a mapping with `class_path` and `init_args`.
PluginSpec = dict[str, Any] | str

_given: dict[str, tuple[Any, str]] = {}  # by class path: a class or an object, and its fingerprint


class _Named(msgspec.Struct, forbid_unknown_fields=True):
    class_path: str
    init_args: dict[str, Any] = {}


@contextmanager
def given(part: Any) -> Iterator[str]:
    """A class path that stands for a class or an object for a while, importable or not."""
    cls = part if inspect.isclass(part) else type(part)
    path = f"{cls.__module__}.{cls.__qualname__}"
    while path in _given:
        path += "'"
    _given[path] = part, fingerprint(part, cls.__module__)
    try:
        yield path
    finally:
        del _given[path]


def part_name(flag: str, spec: PluginSpec) -> str:
    """Return how messages name a part. Its arguments are left out, as they may be private."""
    return f"{flag} {spec if isinstance(spec, str) else spec.get('class_path')}"


@contextmanager
def _loading(flag: str, spec: PluginSpec) -> Iterator[None]:
    """Name the part, and the line, if its module or its constructor raises."""
    try:
        with users_code(ElbaError):
            yield
    except PartError as error:
        assert error.__cause__
        line = traceback.extract_tb(error.__cause__.__traceback__)[-1]
        raise ElbaError(
            f"{part_name(flag, spec)}: loading it raised {error} ({line.filename}, line "
            f"{line.lineno}). Mend it, or its init_args."
        ) from error.__cause__


def _resolve(flag: str, spec: PluginSpec) -> tuple[_Named, Any]:
    with _loading(flag, spec):
        try:
            named = _Named(spec) if isinstance(spec, str) else msgspec.convert(spec, _Named)
            path = named.class_path
            cls = _given[path][0] if path in _given else pkgutil.resolve_name(path)
        except (ImportError, AttributeError, ValueError, msgspec.ValidationError) as error:
            raise ElbaError(
                f"{part_name(flag, spec)}: {error}. Give a choice from --help, or the path of a "
                "class that Python can import, such as my_module.MyClass."
            ) from error
    return named, cls


def plugin_class(flag: str, spec: PluginSpec) -> Any:
    return _resolve(flag, spec)[1]


def source_hash(flag: str, spec: PluginSpec) -> str:
    """A hash of what defines the class, so that editing it makes a new run."""
    named, cls = _resolve(flag, spec)
    if named.class_path in _given:
        return _given[named.class_path][1]
    file = getattr(inspect.getmodule(cls), "__file__", None)  # a notebook's classes have none
    return hash_files([Path(file)]) if file else fingerprint(cls, cls.__module__)


def missing_methods(flag: str, spec: PluginSpec, interface: type) -> list[str]:
    _, cls = _resolve(flag, spec)
    return [name for name in vars(interface) if not name.startswith("_") and not hasattr(cls, name)]


def build_plugin(
    flag: str, spec: PluginSpec, interface: type, *arguments: object, **defaults: object
) -> Any:
    """`arguments` come first, and `defaults` give way to the spec's `init_args`."""
    named, cls = _resolve(flag, spec)
    if missing := missing_methods(flag, spec, interface):
        raise ElbaError(
            f"{flag} {named.class_path}: it lacks {', '.join(missing)} of the "
            f"{interface.__name__} interface. See docs/extending.md."
        )
    if named.class_path in _given and not inspect.isclass(cls):
        if named.init_args:
            raise ElbaError(f"{flag} {named.class_path}: an object takes no init_args. Drop them.")
        return cls
    for name in filter(_SECRET.search, named.init_args):
        log.warning(
            "%s: init_args are written to the run's files. If %s is a secret, have the part read "
            "it from an environment variable.",
            part_name(flag, spec),
            name,
        )
    with _loading(flag, spec):
        try:
            return cls(*arguments, **defaults | named.init_args)
        except TypeError as error:
            raise ElbaError(f"{flag} {named.class_path}: {error}. Check its init_args.") from error
