import numpy as np
import pytest

from refine.arrays import unit_rows
from refine.classifier.inputs import FEATURES
from refine.classifier.prior import Prior
from refine.errors import InputError
from refine.faces import Faces
from refine.similarity.kinds import above_level
from refine.training import kinds, network, train_prior
from refine.training.examples import Examples


def test_the_network_learns_a_rule_and_its_odds(monkeypatch):
    monkeypatch.setattr(network, "FEWEST_STEPS", 300)
    rng = np.random.default_rng(0)
    inputs = rng.normal(0, 0.3, (11_000, len(FEATURES))).astype(np.float32)
    inputs[::2, 5] = np.nan
    odds = 10 * inputs[:, 0]
    same = rng.random(len(odds)) < 1 / (1 + np.exp(-odds))
    fitted = network.fit_network(Examples(inputs[:10_000], same[:10_000], np.ones(10_000)), 1, rng)
    assert np.corrcoef(fitted.predict(inputs[10_000:]), odds[10_000:])[0, 1] > 0.9


def test_strangers_of_an_alike_kind_are_brought_down(monkeypatch):
    monkeypatch.setattr(kinds, "STEPS", 250)
    rng = np.random.default_rng(0)
    childlike = unit_rows(rng.normal(size=(1, 64)))

    def album(people):
        truth, child = np.arange(people).repeat(3), (np.arange(people) % 4 == 0).repeat(3)
        own = unit_rows(rng.normal(size=(people, 64)))[truth] + 0.9 * child[:, None] * childlike
        return Faces(embedding=unit_rows(own + 0.6 * unit_rows(rng.normal(size=own.shape)))), truth

    fitted = kinds.fit_kinds([album(12) for _ in range(30)], rng)
    children = album(200)[0].embedding[::12]
    adjusted, traits, pairs = fitted.adjusted(children), fitted.traits(children), np.triu_indices(50, 1)
    assert (children @ children.T)[pairs].mean() > 0.3
    assert above_level(adjusted @ adjusted.T, traits @ traits.T)[pairs].mean() < 0.05


def test_too_few_labels_are_refused(embed):
    with pytest.raises(InputError, match="too few"):
        train_prior([(Faces(embedding=embed([0, 1, 2])), np.arange(3))], Prior.shipped())
