"""webpith: the web for coding agents."""

from importlib import import_module
from typing import TYPE_CHECKING

from . import exports

__version__ = "0.2.0"

if TYPE_CHECKING:
    from .exports import *  # noqa: F403
else:
    __all__ = exports.__all__

    def __getattr__(name: str) -> object:
        """Imports each public name on first use, which keeps `import webpith` and the command's start quick."""
        if name not in exports.HOMES:
            raise AttributeError(f"module 'webpith' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f".{exports.HOMES[name]}", __name__), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
