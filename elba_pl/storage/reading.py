"""Text and YAML that somebody else saved, read within limits.

`1e-5` is a number, `010` is ten, and a date is text. A repeated key is refused.
"""

import json
import os
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
import yaml

from elba_pl.storage.errors import ElbaError

T = TypeVar("T")

MB = 1_000_000
MAX_DEPTH = 64  # of JSON and YAML
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{},"'))
_DEEPER = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")  # 1 and -1


def check_limit(count: float, limit: int, unit: str) -> None:
    """A ValueError, which a reader or msgspec completes with the file and the place."""
    if count > limit:
        raise ValueError(f"over the limit of {limit:,} {unit} (docs/data.md)")


def read_text(path: Path, max_bytes: int, remedy: str) -> str:
    """UTF-8, or the UTF-16 that Windows' shells write, with or without a byte-order mark."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            check_limit(size, max_bytes, "bytes")
            content = file.read((size or max_bytes) + 1)
        check_limit(len(content), max_bytes, "bytes")
        return content.decode(json.detect_encoding(content))
    except OSError as error:
        raise ElbaError(f"{path}: {error.strerror}. {remedy}") from error
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ElbaError(f"{path}: line {line} is not UTF-8 text. Save it as UTF-8.") from error
    except ValueError as error:
        raise ElbaError(f"{path}: {error}. {remedy}") from error


def check_json_shape(text: str, max_values: int) -> None:
    """Before parsing, since a few bytes of JSON can stand for many more in memory."""
    content = text.encode()
    if b"\\" in content:
        content = content.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = content.translate(None, _NOT_STRUCTURE).replace(b'""', b"")
    if len(marks) > max_values:
        check_limit(len(marks) - marks.count(b"]") - marks.count(b"}"), max_values, "values")
    brackets = re.sub(rb'"[^"]*"?', b"", marks).translate(_DEEPER, b",")
    depth = np.frombuffer(brackets, np.int8).cumsum().max(initial=0)
    check_limit(depth, MAX_DEPTH, "levels of nesting")


MAX_BYTES = 250_000
MAX_VALUES = 20_000  # with every alias written out
_TAG = "tag:yaml.org,2002:"
# Much as in YAML 1.2. PyYAML's 1.1 takes 1e-5 for text, 010 for 8, 1:30 for 90, and has dates.
_NUMBERS = {
    "int": r"[-+]?\d+(_\d+)*",
    "float": r"[-+]?((\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?|\.(inf|Inf|INF))",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {
        first: [each for each in resolvers if each[0].endswith(("bool", "null", "merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth = self._values = 0
        self._deepest = 0  # within the node that is being read
        self._extents: dict[yaml.Node, tuple[int, int]] = {}  # values and levels

    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        """Count as the file is read, so that an alias costs what its copy would."""
        is_alias, before, outer = self.check_event(yaml.AliasEvent), self._values, self._deepest
        self._deepest = self._depth = self._depth + 1
        check_limit(self._depth, MAX_DEPTH, "levels of nesting")
        node = super().compose_node(parent, index)
        assert node is not None
        self._depth -= 1
        if not is_alias:
            self._extents[node] = (self._values - before + 1, self._deepest - self._depth)
            _refuse_repeated_keys(node)
        elif node not in self._extents:
            raise ValueError(f"line {node.start_mark.line + 1}: an alias is inside its own value")
        values, levels = self._extents[node]
        self._values, self._deepest = before + values, max(outer, self._depth + levels)
        check_limit(self._values, MAX_VALUES, "values")
        check_limit(self._deepest, MAX_DEPTH, "levels of nesting")
        return node


for _name, _pattern in _NUMBERS.items():
    _Loader.add_implicit_resolver(_TAG + _name, re.compile(f"{_pattern}$"), list("-+.0123456789"))
_Loader.add_constructor(f"{_TAG}int", lambda _, node: int(str(node.value)))


def _refuse_repeated_keys(node: yaml.Node) -> None:
    lines: dict[str, int] = {}
    for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
        if isinstance(key, yaml.ScalarNode):
            line = key.start_mark.line + 1
            if key.value in lines:
                raise ValueError(f"line {line}: {key.value!r} repeats line {lines[key.value]}")
            lines[key.value] = line


def read_yaml(path: Path, kind: type[T], remedy: str) -> T:
    """The file as a `kind`. One that holds only comments is an empty mapping."""
    return parse_yaml(read_text(path, MAX_BYTES, remedy), str(path), kind, remedy)


def parse_yaml(text: str, name: str, kind: type[T], remedy: str) -> T:
    try:
        value = yaml.load(text, _Loader)
        return msgspec.convert({} if value is None else value, kind)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        cause = ", ".join(filter(None, (error.context, error.problem)))
        raise ElbaError(f"{name}: {line}{cause}. {remedy}") from error
    # PyYAML lets the last two escape from a tag on the wrong value, such as `!!bool 7`.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        raise ElbaError(f"{name}: {str(error).partition(chr(10))[0]}. {remedy}") from error
