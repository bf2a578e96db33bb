import numpy as np
import pytest

from refine.bases.confidence_graph import require_infomap
from refine.errors import InputError
from refine.faces import Faces
from refine.similarity.space import build_space


@pytest.fixture
def infomap():
    try:
        require_infomap()
    except InputError:
        pytest.skip("needs the graph extra")


@pytest.fixture
def on_circle():
    """Unit vectors at the given angles in degrees, so that each cosine is that of a difference."""
    return lambda *degrees: np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


@pytest.fixture
def space_of():
    def make(embedding, score=None):
        score = None if score is None else np.array(score)
        return build_space(Faces(embedding=np.array(embedding, np.float32), score=score))

    return make


@pytest.fixture
def people():
    """Embeddings and person codes for people of the given sizes, at a cosine of about 0.7 within each."""

    def make(sizes, width=128, seed=0):
        random, person = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
        faces = random.normal(size=(len(sizes), width))[person]
        return (faces + 0.65 * random.normal(size=faces.shape)).astype(np.float32), person

    return make
