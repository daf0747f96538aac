"""Classes of the user's own, named in YAML or a flag."""

import pkgutil
from typing import Any

import msgspec

from elba_pl.storage.errors import ElbaError

# A class path, or a mapping with `class_path` and `init_args`.
PluginSpec = dict[str, Any] | str


class _Named(msgspec.Struct, forbid_unknown_fields=True):
    class_path: str
    init_args: dict[str, Any] = {}


def build_plugin(flag: str, spec: PluginSpec, interface: type) -> Any:
    try:
        named = _Named(spec) if isinstance(spec, str) else msgspec.convert(spec, _Named)
        cls = pkgutil.resolve_name(named.class_path)
    except (ImportError, AttributeError, ValueError, msgspec.ValidationError) as error:
        raise ElbaError(
            f"{flag} {spec}: {error}. Give a choice from --help, or the path of a class that "
            "Python can import, such as my_module.MyClass."
        ) from error
    methods = [name for name in vars(interface) if not name.startswith("_")]
    if missing := [name for name in methods if not hasattr(cls, name)]:
        raise ElbaError(
            f"{flag} {named.class_path}: it lacks {', '.join(missing)} of the "
            f"{interface.__name__} interface. See docs/extending.md."
        )
    try:
        return cls(**named.init_args)
    except TypeError as error:
        raise ElbaError(f"{flag} {named.class_path}: {error}. Check its init_args.") from error
