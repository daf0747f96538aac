"""YAML that a person typed: settings and experiments.

`1e-5` is a number, `010` is ten, and a date is text. A repeated key is refused.
"""

import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from elba_pl.storage.errors import ElbaError
from elba_pl.storage.reading import MAX_DEPTH, check_limit, read_text

T = TypeVar("T")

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
