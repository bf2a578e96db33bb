"""How much of a grouping's error the guide removes when the labels answer it.

    python -m benchmarks.suggestions [NAME ...] [--screens N] [--name-people]

Each album goes into a real library, grouped with a prior that was trained without it. The page's own guide
chooses each screen, its own action records the answer, and the library is regrouped before the next.
The labels judge only the faces that a screen shows: a tile is ticked if most of its labelled faces are the
subject's. A tile that they leave open stays as it is, and such a pair is skipped; both count.
The error is 1 - B-cubed F over the detected faces.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.heldout import prior_path
from benchmarks.libraries import add_table
from benchmarks.markdown import heading, row
from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions.actions import NameTakenError
from facekin.pipeline.library.grouping.snapshot import take_snapshot
from facekin.pipeline.review import actions
from facekin.pipeline.review.questions import question
from facekin.pipeline.review.request_values import RequestValues
from refine.metrics import LONE, UNSCORED, score
from refine.settings import Settings
from scripts.labelled import ARTEMIS, BUILD, FILMS, LIBRARIES, PHOTOS, data_path, labelled

COLUMNS = ("Album", "Error before", "After", "Removed", "Screens", "Clicks", "Tiles", "Judged", "At the stop")


class Outcome(NamedTuple):
    before: float
    after: float
    screens: int
    clicks: int
    tiles: int
    open_tiles: int
    """Tiles of which the labels could not tell who they show."""
    until_stop: int
    """The screens before the guide said that little was left to gain."""
    at_stop: float
    """The error then."""


class Labels:
    """Answers as the labels do. `truth` is a code for each face id."""

    def __init__(self, library: Library, truth: dict[int, int]) -> None:
        self.library, self.truth = library, truth
        self.skipped: list[dict] = []

    def error(self) -> float:
        person = dict(self.library.db.execute("SELECT face, coalesce(person, -1) FROM members"))
        labels = np.array([person[face] for face in self.truth])
        return 1 - score(np.array(list(self.truth.values())), labels).f

    def who(self, group: dict) -> int:
        known = (self.truth.get(face["id"], UNSCORED) for face in group["shown"])
        votes = Counter(label for label in known if label != UNSCORED)
        return votes.most_common(1)[0][0] if votes else UNSCORED

    def ask(self, naming: bool) -> dict:
        return question(self.library, RequestValues({"naming": naming, "skipped": self.skipped}))

    def do(self, action, **values) -> None:
        with self.library.writing():
            action(self.library, RequestValues(values))

    def skip(self, asked: dict) -> None:
        groups = asked["groups"][: 2 if asked["kind"] == "pair" else 1]
        self.skipped.append({"kind": asked["kind"], "faces": [group["faces"][0] for group in groups]})

    def name(self, asked: dict) -> None:
        (group,) = asked["groups"]
        if (who := self.who(group)) < 0:
            return self.skip(asked)
        try:
            self.do(actions.name, person=group["person"]["id"], name=f"Name {who}")
        except NameTakenError as taken:
            self.do(actions.merge, people=[taken.person.id, group["person"]["id"]], sure=True)

    def answer(self, asked: dict) -> int:
        """Returns the clicks: one to confirm, and one for each tile that is changed."""
        if asked["kind"] != "grid" and UNSCORED in map(self.who, asked["groups"]):
            self.skip(asked)
            return 1
        answers = []
        for place, group in enumerate(asked["groups"]):
            if place == 0 or (asked["kind"] == "grid" and "member" not in group):
                subject = self.who(group)
                answers.append({"faces": group["faces"], "same": [], "different": []})
            else:
                # A tile that cannot be judged is left as it was shown.
                judged = UNSCORED not in (subject, self.who(group))
                same = self.who(group) == subject != LONE if judged else group["member"]
                answers[-1]["same" if same else "different"].append(group)
        self.do(actions.answer, answers=answers)
        sides = (
            (said[key], start) for said in answers for key, start in (("same", False), ("different", True))
        )
        return 1 + sum(group.get("member") is start for groups, start in sides for group in groups)


def review(
    library: Library, truth: dict[int, int], settings: Settings, screens: int, name_people: bool
) -> Outcome:
    regroup(library, settings, workers=1)
    labels = Labels(library, truth)
    before, shown, clicks, tiles, stop = labels.error(), 0, 0, [], None
    while shown < screens and (step := labels.ask(name_people))["question"]:
        asked = step["question"]
        if asked["kind"] == "name":
            labels.name(asked)
        else:
            stop = stop or (None if step["left"] else (shown, labels.error()))
            shown, clicks = shown + 1, clicks + labels.answer(asked)
            tiles += map(labels.who, asked["groups"][1:])
        regroup(library, settings, workers=1)
    return Outcome(
        before,
        labels.error(),
        shown,
        clicks,
        len(tiles),
        tiles.count(UNSCORED),
        *(stop or (shown, labels.error())),
    )


def fill(library: Library, name: str, scratch: Path) -> dict[int, int]:
    """Puts an album into an empty library, and returns the true code of each face id."""
    truth = labelled(name).truth.tolist()
    if name.endswith(PHOTOS):
        with Library(BUILD / name) as scanned:
            scanned.db.backup(library.db)
        ids = take_snapshot(library).ids
    else:
        ids = add_table(library, pd.read_parquet(data_path("tables", f"{name}.parquet")), scratch)
    return dict(zip(ids.tolist(), truth, strict=True))


def measure(name: str, screens: int | None, name_people: bool) -> Outcome:
    with tempfile.TemporaryDirectory() as root, Library(Path(root, "library"), create=True) as library:
        truth = fill(library, name, Path(root, "photos"))
        screens = screens or (25 if name in LIBRARIES else 10)
        return review(library, truth, Settings(prior=prior_path(name)), screens, name_people)


def cells(title: str, outcomes: list[Outcome]) -> list[str]:
    mean = Outcome._make(np.mean(outcomes, axis=0))
    counts = (f"{count:.0f}" for count in (mean.screens, mean.clicks, mean.tiles))
    errors = f"{mean.before:.4f}", f"{mean.after:.4f}", f"{1 - mean.after / mean.before:.0%}"
    stop = f"{1 - mean.at_stop / mean.before:.0%} in {mean.until_stop:.0f}"
    return [title, *errors, *counts, f"{1 - mean.open_tiles / mean.tiles:.0%}", stop]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="albums; by default, all")
    parser.add_argument("--screens", type=int, help="by default 25 for a library, and 10 for another album")
    parser.add_argument("--name-people", action="store_true", help="first name the largest; not counted")
    options, outcomes = parser.parse_args(), {}
    print(heading(COLUMNS))
    for name in options.names or [ARTEMIS, *FILMS[1:], *LIBRARIES]:
        outcomes[name] = measure(name, options.screens, options.name_people)
        print(row(cells(f"`{name}`", [outcomes[name]])), flush=True)
    for title, names in (("Films", FILMS[1:]), ("Libraries (semi-synthetic)", LIBRARIES)):
        if found := [outcomes[name] for name in names if name in outcomes]:
            print(row(cells(f"{title}, mean of {len(found)}", found)))


if __name__ == "__main__":
    main()
