"""A hash of a live class or object: its code and the values that it reads, with no file needed."""

import dis
import hashlib
import logging
import pickle
import uuid
from functools import cached_property
from types import CodeType, FunctionType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

from elba_pl.storage.hashing import hash_value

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
