"""The next "Same person?" question, and the faces that show its two sides."""

from itertools import pairwise

from facekin.pipeline.library import Library
from facekin.pipeline.library.grouping.suggestions import OpenSuggestion, open_suggestions
from facekin.pipeline.library.people import get_person
from facekin.pipeline.library.queries import browse
from facekin.pipeline.library.queries.browse import Row, Timeline
from facekin.pipeline.review.request_values import Given

COUNTED_QUESTIONS = 100
"""Past this the page says "99+", since counting thousands would slow each answer."""
SHOWN_FACES = 5
"""On each side of a question."""
LONG_SHOT = 0.2
"""The gain below which it takes over five answers to put one face right."""


def question(library: Library, given: Given) -> Row:
    """The best open question that is not among `skipped`, a flat list of pairs of faces."""
    # Regrouping changes the faces that stand for a question, so a skip is remembered by whose they are.
    owners = [browse.person_of(library, face) for face in given.numbers("skipped")]
    skipped = set(map(frozenset, zip(owners[::2], owners[1::2], strict=False)))
    first = open_suggestions(library, len(skipped) + COUNTED_QUESTIONS)
    left = [each for each in first if frozenset((each.a, each.b)) not in skipped]
    if not left:
        return {"question": None, "total": 0}
    best = left[0]
    both = [get_person(library, best.a), get_person(library, best.b)]
    timelines = [browse.timeline(library, who.id) for who in both]
    # The reasons speak of the two photos nearest in time, so those are among the faces shown.
    leading = zip(_nearest_in_time(*timelines), (best.face_a, best.face_b), strict=True)
    sides: list[Row] = [
        {"person": who._asdict(), "faces": browse.faces(library, _shown([who.best_face, *first], timeline))}
        for who, first, timeline in zip(both, leading, timelines, strict=True)
    ]
    sides.sort(key=lambda side: -side["person"]["faces"])
    asked = {"faces": [best.face_a, best.face_b], "confidence": best.confidence, "reasons": best.reasons}
    worthwhile = count_worthwhile(left)
    return {
        "question": asked | {"sides": sides},
        "total": worthwhile or len(left),
        "long_shots": not worthwhile,
    }


def count_worthwhile(questions: list[OpenSuggestion]) -> int:
    return sum(each.gain >= LONG_SHOT for each in questions)


def _nearest_in_time(one: Timeline, other: Timeline) -> tuple[int | None, int | None]:
    both = sorted(
        (second, side, face)
        for side, faces in enumerate((one, other))
        for face, second in faces
        if second is not None
    )
    steps = [
        (b[0] - a[0], a[2], b[2]) if b[1] else (b[0] - a[0], b[2], a[2])
        for a, b in pairwise(both)
        if a[1] != b[1]
    ]
    return min(steps)[1:] if steps else (None, None)


def _shown(leading: list[int | None], timeline: Timeline) -> list[int]:
    """`leading`, then faces spread over time."""
    spread = [timeline[step * (len(timeline) - 1) // (SHOWN_FACES - 1)][0] for step in range(SHOWN_FACES)]
    return list(dict.fromkeys(filter(None, [*leading, *reversed(spread)])))[:SHOWN_FACES]
