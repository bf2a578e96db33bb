"""LightGBM, set up to give the same trees on every run."""

from refine.arrays import Floats, Mask
from refine.errors import InputError

try:
    import lightgbm
except OSError as error:
    raise InputError(f"LightGBM could not be loaded; on macOS, run `brew install libomp`: {error}") from error

Trees = lightgbm.Booster


OPTIONS = {
    "objective": "binary",
    # Few, small trees, since an album may give only dozens of pairs.
    "num_iterations": 30,
    "num_leaves": 6,
    "learning_rate": 0.15,
    "lambda_l2": 8,
    "max_bin": 31,
    "min_data_in_leaf": 10,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


def grow(matrix: Floats, same: Mask, weight: Floats, directions: list[int]) -> Trees:
    """Trees whose log-odds never run against a feature's direction."""
    options = {**OPTIONS, "monotone_constraints": directions}
    return lightgbm.train(options, lightgbm.Dataset(matrix, same, weight=weight, params=options))
