"""Arrays in, people out."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from refine.estimator import FaceRefiner

__all__ = ["FaceRefiner"]


def __getattr__(name: str) -> object:
    """scikit-learn takes a second to import, which no command should pay."""
    if name in __all__:
        return getattr(import_module("refine.estimator"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
