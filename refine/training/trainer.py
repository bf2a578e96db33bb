"""From labelled albums to a prior."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from refine.arrays import Floats, Ints
from refine.classifier.inputs import FEATURES
from refine.classifier.network import Network
from refine.classifier.prior import MARKS, Prior, marks
from refine.errors import InputError
from refine.similarity.kinds import FaceKinds
from refine.training.casts import Labelled
from refine.training.examples import Examples, examples_from, joined
from refine.training.kinds import fit_kinds
from refine.training.lessons import lessons, portrait_lessons
from refine.training.network import adapt_network, fit_network

MEMBERS = 4
VARIANTS, ADAPTING_VARIANTS = 16, 12
"""The simulated variants of each album."""
PORTRAIT_SETS = 80
FEWEST_PEOPLE = 300
"""It takes this many people of several faces each to learn anything of a face model's kinds."""
FEWEST_PAIRS = 20


def train_prior(albums: Sequence[Labelled], start: Prior | None = None, seed: int = 0) -> Prior:
    """A prior for albums like these. Each is faces and their true people, as `truth_codes` gives them.

    With `start`, that prior is adapted, which needs far less data than starting from nothing.
    """
    rng = np.random.default_rng(seed)
    halves = [half for half in (albums[::2], albums[1::2]) if half]
    former, guide = (None, None) if start is None else (start.kinds, start.network)
    known = former and all(former.recognises(faces.embedding) for faces, _ in albums)
    kinds = None if known else learn_kinds(albums, rng)
    parts = []
    for half, other in zip(halves, halves[::-1], strict=True):
        unseen = learn_kinds(other, rng) if kinds else former
        parts.append(gather_examples(half, unseen, guide, rng))
    examples = joined(parts)
    if min(examples.same.sum(), (~examples.same).sum()) < FEWEST_PAIRS:
        raise InputError(
            "there are too few labelled faces to learn from; give several people of several faces each"
        )
    if start is None:
        return assemble(examples, kinds, albums, rng)
    own = _seen(albums) + np.array([start.seen[:, 0].max(initial=-1) + 1, 0])
    network = adapt_network(start.network, examples, rng)
    return Prior(FEATURES, network, kinds or former, np.vstack([start.seen, own]))


def learn_kinds(albums: Sequence[Labelled], rng: np.random.Generator) -> FaceKinds | None:
    """The kinds of the face model that most of the albums have, if they show enough people."""
    albums = _of_usual_model(albums)
    people = sum(int((np.bincount(truth[truth >= 0]) > 1).sum()) for _, truth in albums)
    return fit_kinds(albums, rng) if people >= FEWEST_PEOPLE else None


def gather_examples(
    albums: Sequence[Labelled],
    kinds: FaceKinds | None,
    guide: Network | None,
    rng: np.random.Generator,
    say: Floats | float = 1.0,
) -> Examples:
    """The pairs that the merge loop meets in the albums and in variants of them, with their true answers.

    `kinds` should come from other albums, as they will in use. `guide` steers the loop. Without one, the
    fixed rule steers a first, smaller run, and what that taught steers the second, so that the examples are
    of states that a trained loop reaches. `say` multiplies each album's number of variants.
    """
    if guide is not None:
        return _collect(albums, kinds, guide, say * ADAPTING_VARIANTS, 2, rng)
    first = _collect(albums, kinds, None, say * VARIANTS / 6, PORTRAIT_SETS // 4, rng)
    return _collect(albums, kinds, fit_network(first, 1, rng), say * VARIANTS, PORTRAIT_SETS, rng)


def assemble(
    examples: Examples, kinds: FaceKinds | None, albums: Sequence[Labelled], rng: np.random.Generator
) -> Prior:
    """A new prior, fitted to the examples from `albums`."""
    return Prior(FEATURES, fit_network(examples, MEMBERS, rng), kinds, _seen(albums))


def _collect(
    albums: Sequence[Labelled],
    kinds: FaceKinds | None,
    guide: Network | None,
    variants: Floats | float,
    portrait_sets: int,
    rng: np.random.Generator,
) -> Examples:
    steering = None if guide is None else Prior(FEATURES, guide, kinds, _seen([]))
    counts = np.broadcast_to(variants, len(albums))
    sources = [lessons(album, count, rng) for album, count in zip(albums, counts, strict=True)]
    sources.append(portrait_lessons(_of_usual_model(albums), portrait_sets, rng))
    return joined([examples_from(lesson, steering, kinds, rng) for source in sources for lesson in source])


def _of_usual_model(albums: Sequence[Labelled]) -> list[Labelled]:
    usual = Counter(faces.embedding.shape[1] for faces, _ in albums).most_common(1)[0][0]
    return [album for album in albums if album[0].embedding.shape[1] == usual]


def _seen(albums: Sequence[Labelled]) -> Ints:
    kept = [np.unique(marks(faces.embedding))[:MARKS] for faces, _ in albums]
    rows = [(number, mark) for number, each in enumerate(kept) for mark in each]
    return np.array(rows, np.int64).reshape(-1, 2)
