"""What `facekin train` gains for FaceNet: trained on some films, and scored on the others.

    python -m benchmarks.training [--data DIR] [--seed N]

Needs the facenet extra and `python -m scripts.fetch_test_facenet`. The scan is kept in build/.
Each fold starts from a prior that has not seen its films under any face model.
"""

import argparse
import time

from benchmarks.heldout import held_out
from benchmarks.markdown import heading, row
from facekin.features.models.face_model import FaceModel
from facekin.pipeline.evaluation.dataset import Dataset
from facekin.pipeline.evaluation.folder import read_folder
from facekin.pipeline.evaluation.training import trained
from facekin.pipeline.evaluation.tuning import Baselines
from facekin.pipeline.library import Library
from facekin.pipeline.scan.run import Scan
from refine.grouping import group_faces
from scripts.fetch_test_models import fetch
from scripts.labelled import BUILD, FILMS, PHOTOS, data_path, fold_of
from scripts.train_prior import parse_arguments


def facenet_films() -> dict[str, Dataset]:
    names, models = [name.removesuffix(PHOTOS) for name in FILMS], fetch()
    paths = {name: (data_path("films", name), data_path("tables", f"{name}.parquet")) for name in names}
    scan = Scan(model=FaceModel(name="facenet", weights=models / "casia-webface.pt", folder=models))
    with Library(BUILD / "films-facenet", create=True) as library:
        return {name: read_folder(at, library, scan, labels=labels) for name, (at, labels) in paths.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=0, help="the trainer's seed")
    seed = parse_arguments(parser).seed
    films, rows, seconds = facenet_films(), [], []
    print(heading(("Film", "Best face-only F", "F before", "F after", "Precision before", "Precision after")))
    for fold in sorted({fold_of(name) for name in films}):
        scored = [name for name in films if fold_of(name) == fold]
        before, start = held_out(scored[0]), time.process_time()
        after = trained([data for name, data in films.items() if name not in scored], before, seed)
        seconds.append(time.process_time() - start)
        for name in scored:
            data = films[name]
            old, new = (data.score(group_faces(data.faces, prior=prior).labels) for prior in (before, after))
            rows.append((Baselines(data).best().f, old.f, new.f, old.precision, new.precision))
            print(row((name, *rows[-1])), flush=True)
    print(row(("Mean", *(sum(column) / len(rows) for column in zip(*rows, strict=True)))))
    print(f"\nOne training takes {sum(seconds) / len(seconds):.0f} s of processor time.")


if __name__ == "__main__":
    main()
