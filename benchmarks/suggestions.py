"""How much of a grouping's error the guide removes when the labels answer it.

    python -m benchmarks.suggestions [NAME ...] [--screens N] [--name-people]

Each album goes into a real library, grouped with a prior that was trained without it. The page's own guide
chooses each screen, its own action records the answer, and the library is regrouped before the next.
The labels judge only the faces that a screen shows: a tile is ticked if most of its labelled faces are the
subject's, and a screen whose subject they leave open is skipped, though it counts.
The error is 1 - B-cubed F.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions.actions import NameTakenError
from facekin.pipeline.review import actions
from facekin.pipeline.review.questions import question
from facekin.pipeline.review.request_values import RequestValues
from refine.metrics import LONE, UNSCORED, score
from refine.settings import Settings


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
        """Returns the clicks: one to confirm and one for each tile changed, using "Tick all" if quicker."""
        subject, *groups = asked["groups"]
        who = self.who(subject)
        if who == UNSCORED or (asked["kind"] != "grid" and self.who(groups[0]) == UNSCORED):
            self.skip(asked)
            return 1
        same = [group for group in groups if self.who(group) == who != LONE]
        # Nobody unticks a face that they cannot judge.
        same += [group for group in groups if group.get("member") and self.who(group) == UNSCORED]
        different = [group for group in groups if group not in same]
        self.do(actions.answer, faces=subject["faces"], same=same, different=different)
        if asked["kind"] != "grid":
            return 1
        yes, no = (sum(not group["member"] for group in side) for side in (same, different))
        return 1 + min(yes, 1 + no) + len(different) - no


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
            stop = shown if stop is None and not step["left"] else stop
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
        shown if stop is None else stop,
    )
