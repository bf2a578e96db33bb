import numpy as np
import pytest

from refine.arrays import unit_rows, with_singletons
from refine.classifier.inputs import COLUMN
from refine.context.album import build_album
from refine.context.clusters import Clusters
from refine.context.pairs import Pairs
from refine.faces import Known
from refine.merging.evidence import EvidenceSources
from refine.settings import Settings
from refine.similarity.space import build_space
from refine.simulate import simulate_album


@pytest.fixture(scope="session")
def simulated():
    """A simulated album, which the shipped prior was not trained on."""
    return simulate_album(seed=11)


@pytest.fixture(scope="session")
def embed():
    def make(people, noise=0.5, seed=0):
        """A face for each person number; two of one person have a cosine of about 1 / (1 + noise²)."""
        own = unit_rows(np.random.default_rng(99).normal(size=(max(people) + 1, 128)))
        wobble = unit_rows(np.random.default_rng(seed).normal(size=(len(people), 128)))
        return unit_rows(own[np.asarray(people)] + np.reshape(noise, (-1, 1)) * wobble)

    return make


@pytest.fixture(scope="session")
def examine():
    def run(faces, labels, row, others, settings=None):
        """The features, by name, and the objections for the cluster of `row` against those of `others`."""
        label = with_singletons(np.asarray(labels))
        album = build_album(build_space(faces), label, settings or Settings())
        clusters = Clusters(album, label)
        pairs = Pairs(clusters, label[[row] * len(others)], label[others])
        evidence = EvidenceSources(album, Known()).about(clusters)(pairs)
        return {name: evidence[name] for name in COLUMN}, evidence.objections

    return run
