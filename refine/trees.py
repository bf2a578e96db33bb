"""LightGBM, set up to give the same trees on every run."""

from collections.abc import Sequence
from typing import Any

from refine.arrays import Floats, Mask
from refine.errors import InputError

try:
    import lightgbm
except OSError as error:
    raise InputError(f"LightGBM could not be loaded; on macOS, run `brew install libomp`: {error}") from error

Trees = lightgbm.Booster


def grow(
    matrix: Floats, same: Mask, weight: Floats, directions: Sequence[int], count: int, **options: Any
) -> Trees:
    """`count` trees whose log-odds never run against a feature's direction."""
    fixed = {"objective": "binary", "deterministic": True, "force_col_wise": True, "verbose": -1}
    options |= fixed | {"monotone_constraints": list(directions)}
    return lightgbm.train(options, lightgbm.Dataset(matrix, same, weight=weight, params=options), count)
