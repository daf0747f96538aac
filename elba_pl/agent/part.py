"""The boundary around a user's part: every call to it, and every value from it, passes here.

NumPy and torch values become Python's. A value of the wrong type or number, NaN, or an unknown
object class stops the run. An unknown action, or an interaction with no object, fails as in TEACh.

An exception or `sys.exit` in `answer`, `should_ask`, `should_keep`, `is_high`, `has_fallen`,
`trace`, `first_plan`, `account` or `end` crashes only its episode. After one in any other method,
the running episodes begin again, each alone, and one that raises again has crashed.
"""

import logging
import reprlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import msgspec

from elba_pl.storage.errors import ElbaError, PartError, users_code
from elba_pl.storage.plugins import PluginSpec, build_plugin, part_name

log = logging.getLogger(__name__)

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 120


class Part:
    """A user's object. What it raises becomes a `PartError`, and what it returns is checked.

    Args:
        flag: The flag that named it, such as `--agent`.
        spec: Its class, and that class's arguments.
        interface: The protocol whose methods it must have.
        ours: What ELBA's code may raise while the part calls it. The part is not to blame.
    """

    def __init__(
        self, flag: str, spec: PluginSpec, interface: type, ours: tuple[type[Exception], ...] = ()
    ) -> None:
        self._object = build_plugin(flag, spec, interface)
        self._name = part_name(flag, spec)
        self._ours = ours
        self._has_explained = False
        self._warned: set[str] = set()

    def attribute(self, name: str, default: Any = None) -> Any:
        """Return an attribute that the interface makes optional."""
        return getattr(self._object, name, default)

    def call(self, method: str, *arguments: object) -> Any:
        """Call a method."""
        with self.blamed(method):
            result = getattr(self._object, method)(*arguments)
            return list(result) if isinstance(result, Iterator) else result  # it runs late

    @contextmanager
    def blamed(self, method: str) -> Iterator[None]:
        """Run a method's code. The part's first exception is shown with its traceback."""
        try:
            with users_code(*self._ours):
                yield
        except PartError as error:
            if not self._has_explained:
                log.error("%s: %s raised:", self._name, method, exc_info=error.__cause__)
            self._has_explained = True
            raise

    def checked(self, method: str, value: object, kind: Any, expected: str) -> Any:
        """Return a value as it would be read back from a record, or refuse it.

        NumPy's and torch's values become Python's. NaN and infinity, which JSON lacks, are refused.

        Args:
            method: What returned the value.
            value: What it returned, or a piece of that.
            kind: The type that the value must have.
            expected: That type in words, for the user.
        """
        try:
            return msgspec.json.decode(msgspec.json.encode(value, enc_hook=_plain), type=kind)
        except (TypeError, ValueError, OverflowError, msgspec.MsgspecError) as error:
            raise self.refusal(method, value, expected) from error

    def checked_rows(
        self, method: str, rows: object, count: int, kind: Any, each: str
    ) -> list[Any]:
        """Return a list of `count` checked values, or refuse it. `each` describes one of them."""
        expected = f"a list of length {count}, in which each is {each}"
        checked = self.checked(method, rows, list[kind], expected)
        if len(checked) != count:
            raise self.refusal(method, rows, expected)
        return checked

    def refusal(self, method: str, value: object, expected: str) -> ElbaError:
        """Return the error for a value that breaks the interface. It ends the run."""
        return ElbaError(
            f"{self._name}: {method} gave {_SHORT.repr(value)}. Expected {expected}. "
            "See docs/extending.md."
        )

    def warn(self, value: object, problem: str) -> None:
        """Say, once for each problem, that a value is allowed but is likely a mistake."""
        if problem not in self._warned:
            self._warned.add(problem)
            log.warning("%s gave %s. %s", self._name, _SHORT.repr(value), problem)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # an array or a tensor, or a scalar of either
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterator):
        return list(value)
    for builtin in (str, float, int):
        if isinstance(value, builtin):  # of a subclass
            return builtin(value)
    raise TypeError(f"a record cannot hold a {type(value).__name__}")
