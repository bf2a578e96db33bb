"""Rebuild the shipped prior, refine/classifier/prior.npz, from all the labelled data in `../shared/data`.

python -m scripts.train_prior
"""

from scripts.prior.tables import FOLDS, ROOT
from scripts.prior.training import priors

if __name__ == "__main__":
    path = ROOT / "refine" / "classifier" / "prior.npz"
    path.write_bytes(priors([tuple(range(len(FOLDS)))])[0].to_bytes())
    print(f"Wrote {path}")
