"""Classes of the user's own, named in YAML or a flag."""

import inspect
import pkgutil
from pathlib import Path
from typing import Any

import msgspec

from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_files

# A class path, or a mapping with `class_path` and `init_args`.
PluginSpec = dict[str, Any] | str


class _Named(msgspec.Struct, forbid_unknown_fields=True):
    class_path: str
    init_args: dict[str, Any] = {}


def _resolve(flag: str, spec: PluginSpec) -> tuple[_Named, Any]:
    try:
        named = _Named(spec) if isinstance(spec, str) else msgspec.convert(spec, _Named)
        cls = pkgutil.resolve_name(named.class_path)
    except (ImportError, AttributeError, ValueError, msgspec.ValidationError) as error:
        raise ElbaError(
            f"{flag} {spec}: {error}. Give a choice from --help, or the path of a class that "
            "Python can import, such as my_module.MyClass."
        ) from error
    return named, cls


def plugin_class(flag: str, spec: PluginSpec) -> Any:
    return _resolve(flag, spec)[1]


def source_hash(flag: str, spec: PluginSpec) -> str | None:
    """The hash of the file that defines the class, so that editing it makes a new run."""
    _, cls = _resolve(flag, spec)
    file = getattr(inspect.getmodule(cls), "__file__", None)  # a notebook's classes have none
    return hash_files([Path(file)]) if file else None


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
    try:
        return cls(*arguments, **defaults | named.init_args)
    except TypeError as error:
        raise ElbaError(f"{flag} {named.class_path}: {error}. Check its init_args.") from error
