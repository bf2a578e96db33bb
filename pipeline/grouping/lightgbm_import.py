"""Loads LightGBM without the libraries that it would import only because they are installed."""

import sys
from contextlib import suppress
from importlib import import_module

OPTIONAL = ("sklearn", "pandas", "matplotlib", "dask")
"""LightGBM tries each of these, for wrappers that `refine` does not use. Together they take a second."""


def load_lightgbm_alone() -> None:
    """Call it before importing `refine`'s classifier. The others can still be imported afterwards.

    LightGBM's wrappers for them stay off in this process, so this is for the application to choose.
    """
    # An entry of None makes an import fail as if the package were absent.
    hidden = [name for name in OPTIONAL if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        # `refine` explains a missing OpenMP runtime, when it tries in its turn.
        with suppress(OSError):
            import_module("lightgbm")
    finally:
        for name in hidden:
            del sys.modules[name]
