from dataclasses import replace

import numpy as np
import pytest

from refine.classifier.inputs import FEATURES, SOURCES
from refine.classifier.prior import Prior
from refine.errors import InputError

MATRIX = np.random.default_rng(0).normal(0.3, 0.2, (20, len(FEATURES))).astype(np.float32)


def test_no_two_cues_share_a_feature_name():
    assert len(set(FEATURES)) == sum(len(source.FEATURES) for source in SOURCES.values())


def test_a_saved_prior_judges_alike(tmp_path):
    Prior.shipped().save(tmp_path / "prior")
    loaded = Prior.load(tmp_path / "prior")
    assert (loaded.log_odds(MATRIX) == Prior.shipped().log_odds(MATRIX)).all()
    assert (loaded.kinds.mixing == Prior.shipped().kinds.mixing).all()


def test_inputs_are_known_by_name():
    shipped = Prior.shipped()
    reversed_ = replace(shipped, inputs=shipped.inputs[::-1])
    assert reversed_.log_odds(MATRIX[:, ::-1]) == pytest.approx(shipped.log_odds(MATRIX), abs=1e-4)


def test_a_prior_for_other_features_is_refused():
    with pytest.raises(InputError, match="another version"):
        replace(Prior.shipped(), inputs=("shoe_size", *FEATURES[1:]))


@pytest.mark.parametrize("content", ["nothing", "text", "other arrays", "objects"])
def test_a_file_that_is_no_prior_is_refused(tmp_path, content):
    path = tmp_path / "prior.npz"
    if content == "text":
        path.write_text("words")
    elif content != "nothing":
        np.savez(path, inputs=np.array([{}] if content == "objects" else [1]))
    with pytest.raises(InputError, match=r"prior\.npz"):
        Prior.load(path)
