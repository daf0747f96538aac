"""Classes of the user's own, named in YAML or a flag."""

import pkgutil
from dataclasses import dataclass, field
from typing import Any

from elba_pl.storage.errors import ElbaError


@dataclass(frozen=True)
class Plugin:
    """A class and its arguments.

    Args:
        class_path: Import path such as my_package.my_module.MyClass; empty for the built-in one.
        init_args: Keyword arguments of its constructor.
    """

    class_path: str = ""
    init_args: dict[str, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.class_path)

    def build(self, interface: type) -> Any:
        try:
            cls = pkgutil.resolve_name(self.class_path)
        except (ImportError, AttributeError, ValueError) as error:
            raise ElbaError(
                f"Cannot import {self.class_path}: {error}. Check the name, and put its folder "
                "on PYTHONPATH."
            ) from error
        methods = [name for name in vars(interface) if not name.startswith("_")]
        if missing := [name for name in methods if not hasattr(cls, name)]:
            raise ElbaError(
                f"{self.class_path} lacks {', '.join(missing)} of the {interface.__name__} "
                "interface. See docs/extending.md."
            )
        try:
            return cls(**self.init_args)
        except TypeError as error:
            raise ElbaError(f"Cannot build {self.class_path}: {error}. Check init_args.") from error
