"""facekin sorts a photo collection by person, on your own machine.

`measure_photos` turns photos into a face table, `FaceRefiner` groups such a table, and `Library` opens what
the commands have stored.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from facekin.library import Library
    from facekin.measuring import measure_photos
    from facekin.pipeline.errors import UserError
    from refine.errors import InputError
    from refine.estimator import FaceRefiner

    __version__: str

__all__ = ["FaceRefiner", "InputError", "Library", "UserError", "measure_photos"]

_MODULES = {
    "FaceRefiner": "refine.estimator",
    "InputError": "refine.errors",
    "Library": "facekin.library",
    "UserError": "facekin.pipeline.errors",
    "measure_photos": "facekin.measuring",
}


def __getattr__(name: str) -> object:
    """Imports a public name on first use. Every command and worker imports this package, and needs none."""
    if name == "__version__":
        return import_module("importlib.metadata").version("facekin")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
