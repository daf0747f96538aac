"""Classes of the user's own, named in YAML or a flag, or handed over in Python."""

import dis
import hashlib
import inspect
import logging
import pickle
import pkgutil
import re
import traceback
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

import msgspec

from elba_pl.storage.errors import ElbaError, PartError, users_code
from elba_pl.storage.hashing import hash_files, hash_value

log = logging.getLogger(__name__)

_READS = ("LOAD_GLOBAL", "LOAD_NAME")
# What Python itself puts into a class.
_BOOKKEEPING = {"__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "_abc_impl"}


def fingerprint(value: object, home: str) -> str:
    """Code of the module `home` and of `__main__` counts by content, other code by name.

    Equal values may hash apart, which costs a rerun. So does a value that pickle cannot describe.
    """
    digest = hashlib.sha256()
    try:
        _Describer(SimpleNamespace(write=digest.update), {home, "__main__"}).dump(value)
    except Exception as error:  # a user's __reduce__ may raise anything
        log.warning("This run cannot be resumed, as changes to it cannot be told: %s", error)
        return hash_value(uuid.uuid4())
    return hash_value(digest.hexdigest())


class _Describer(pickle.Pickler):
    """Its output is hashed, and never loaded."""

    def __init__(self, file: Any, homes: set[str]) -> None:
        super().__init__(file, protocol=5)
        self._homes = homes

    def reducer_override(self, obj: Any) -> Any:
        # As state, the parts are written after the object is known, so cycles end.
        return NotImplemented if (parts := self._parts(obj)) is None else (object, (), parts)

    def _parts(self, obj: Any) -> list[Any] | None:
        if isinstance(obj, ModuleType):
            return [obj.__name__]
        if isinstance(obj, CodeType):  # without its file and lines, which differ in each kernel
            code = [obj.co_code, obj.co_exceptiontable, obj.co_names, obj.co_varnames]
            constants = [sorted(c, key=repr) if type(c) is frozenset else c for c in obj.co_consts]
            return [*code, constants]
        if isinstance(obj, MappingProxyType):
            return [dict(obj)]
        if isinstance(obj, property):
            return [obj.fget, obj.fset]
        if isinstance(obj, cached_property):
            return [obj.func]
        if isinstance(obj, type):
            if not self._is_own(obj):
                return None
            return [obj.__bases__, {k: v for k, v in vars(obj).items() if k not in _BOOKKEEPING}]
        if isinstance(obj, FunctionType) and self._is_own(obj):
            return _function_parts(obj)
        if callable(obj) or isinstance(obj, classmethod):  # such as a cache around a function
            wrapped = getattr(obj, "__dict__", {}).get("__wrapped__")
            wrapped = obj.__func__ if isinstance(obj, classmethod | staticmethod) else wrapped
            return None if wrapped is None else [type(obj).__name__, wrapped]
        return None

    def _is_own(self, obj: type | FunctionType) -> bool:
        return obj.__module__ in self._homes or "<" in obj.__qualname__


def _function_parts(function: FunctionType) -> list[Any]:
    names = sorted(_names(function.__code__) & function.__globals__.keys())
    return [
        function.__code__,
        function.__defaults__,
        function.__kwdefaults__,
        [cell.cell_contents for cell in function.__closure__ or ()],
        {name: function.__globals__[name] for name in names},
    ]


def _names(code: CodeType) -> set[str]:
    """The globals that code reads, with those of the functions inside it."""
    own = {op.argval for op in dis.get_instructions(code) if op.opname in _READS}
    return own.union(*(_names(c) for c in code.co_consts if isinstance(c, CodeType)))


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
