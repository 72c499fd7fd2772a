"""The failures that reach a user, each as one sentence that names its cause."""

import importlib
from types import ModuleType


class IflyError(Exception):
    """Something could not be done. The CLI exits with 1."""


class InputError(IflyError):
    """The request itself is at fault. The CLI exits with 2; LSP answers InvalidParams."""


class Cancelled(IflyError):
    def __init__(self) -> None:
        super().__init__("The request was cancelled.")


def require(module: str, extra: str) -> ModuleType:
    """Import a library that comes with an extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise IflyError(
            f"This needs the '{extra}' extra ({module} is missing): "
            f"run pip install '.[{extra}]' in a checkout of ifly-ls."
        ) from error
