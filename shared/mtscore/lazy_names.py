"""A package's public names, each imported on first use, so that one light module of it does not cost them all."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def lazy_names(package: str, **names_by_module: str) -> Callable[[str], Any]:
    """The package's `__getattr__`. Each keyword is one of its modules, with that module's names between spaces."""
    module_of = {name: module for module, names in names_by_module.items() for name in names.split()}

    def find(name: str) -> Any:
        if name not in module_of:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        found = getattr(import_module(f"{package}.{module_of[name]}"), name)
        setattr(import_module(package), name, found)
        return found

    return find
