"""How much error is left after answering "Same person?" from the labels, with priors trained on other tables.

python -m benchmarks.suggestions [--answers 25]

Each question is the top suggestion, shown as the most typical face of each side, and the album is grouped
again after each answer. A question about a face that the labels leave open is skipped, and not counted.
"""

import argparse

import numpy as np

from benchmarks.heldout import held_out
from benchmarks.markdown import table
from refine.arrays import united
from refine.faces import Known
from refine.grouping import group_faces
from refine.metrics import UNSCORED
from scripts.prior.tables import LIBRARIES, SCANNED, labelled

COLUMNS = {**{f"`{name}`": (name,) for name in (SCANNED, "artemis", "film")}, "Libraries": LIBRARIES}


def answer(name: str, answers: int) -> tuple[float, float, int]:
    """The error before and after, and how many answers were yes."""
    data = labelled(name)
    truth, rows = data.truth, np.arange(len(data.faces))
    same, different, errors, yes = np.full(len(rows), -1), np.empty((0, 2), np.int64), [], 0
    while True:
        grouping = group_faces(
            data.faces, known=Known(same=same, different=different), classifier=held_out(name)
        )
        errors.append(1 - data.score(grouping.labels).f)
        asked = next((s for s in grouping.suggestions if UNSCORED not in truth[[s.a, s.b]]), None)
        if asked is None or len(errors) > answers:
            return errors[0], errors[-1], yes
        if truth[asked.a] == truth[asked.b] >= 0:
            labels, pair = grouping.labels, [asked.a, asked.b]
            both = np.isin(rows, pair) | (np.isin(labels, labels[pair]) & (labels >= 0))
            same, yes = np.where(both | (same >= 0), united([same, np.where(both, 0, -1)]), -1), yes + 1
        else:
            different = np.vstack([different, [asked.a, asked.b]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=25)
    answers, rows = parser.parse_args().answers, []
    for title, names in COLUMNS.items():
        before, after, yes = np.mean([answer(name, answers) for name in names], axis=0).tolist()
        rows.append((title, f"{yes:.0f}", f"{before:.4f}", f"{after:.4f}", f"{1 - after / before:.0%}"))
    print(table(("Data", "Yes", "Error before", f"After {answers} answers", "Removed"), rows))


if __name__ == "__main__":
    main()
