import gc

import numpy as np
import pytest

from refine.arrays import unit_rows
from refine.errors import InputError
from refine.index import FaceIndex, IndexSettings

LEAVES = IndexSettings(exact_below=0, leaf_size=32)


def people(count, each=10, width=64, seed=0):
    random = np.random.default_rng(seed)
    centres = np.repeat(random.normal(size=(count, width)), each, axis=0)
    return (centres + 0.7 * random.normal(size=centres.shape)).astype(np.float32)


def recall(index, faces, probes):
    unit = unit_rows(faces)
    true = np.argsort(-unit[:300] @ unit.T)[:, :10]
    found = index.search(faces[:300], 10, probes)[0]
    return (true[:, :, None] == found[:, None]).any(axis=2).mean()


def test_three_faces_by_hand():
    index = FaceIndex.build(np.array([[5, 0, 0], [3, 4, 0], [0, 0, 2]]), [70, 80, 90])
    ids, cosines = index.search(np.array([[2, 0, 0], [0, 4, 3]]), 5)
    assert ids.tolist() == [[70, 80, 90], [80, 90, 70]]
    assert np.allclose(cosines, [[1, 0.6, 0], [0.64, 0.6, 0]])


def test_an_empty_index_finds_nothing_and_can_grow():
    index = FaceIndex.build(np.empty((0, 4)), [])
    assert index.search(np.eye(4), 3)[0].shape == (4, 0)
    index.add(np.eye(4), [4, 5, 6, 7])
    assert index.search(np.eye(4), 1)[0].ravel().tolist() == [4, 5, 6, 7]


@pytest.mark.parametrize("width", [33, 128, 512])
def test_leaves_find_what_a_scan_finds(width):
    faces = people(150, width=width)
    index = FaceIndex.build(faces, np.arange(len(faces)), LEAVES)
    gc.collect()
    assert recall(index, faces, 16) > 0.98
    ids, cosines = index.search(faces[:50], 10)
    assert all(len(set(row)) == 10 for row in ids)
    unit = unit_rows(faces)
    assert np.allclose(cosines, np.einsum("ij,ikj->ik", unit[:50], unit[ids]), atol=1e-3)


def test_copies_and_probes_each_raise_recall():
    faces = people(3000, each=1, width=16)
    plain, copied = (
        FaceIndex.build(faces, np.arange(3000), IndexSettings(exact_below=0, leaf_size=32, copies=copies))
        for copies in (0, 8)
    )
    assert recall(plain, faces, 2) + 0.1 < recall(copied, faces, 2) < recall(copied, faces, 16) - 0.1


def test_too_few_hits_are_padded():
    faces = people(100)
    ids, cosines = FaceIndex.build(faces, np.arange(1000), LEAVES).search(faces[:1], 1000, probes=1)
    assert ids[0, 0] == 0
    assert ids[0, -1] == -1
    assert ((ids == -1) == np.isneginf(cosines)).all()


@pytest.mark.parametrize("settings", [LEAVES, IndexSettings(exact_below=1251)])
def test_added_faces_are_found_until_the_index_is_stale(settings):
    faces, ids = people(126), np.arange(1260) + 2**40
    index = FaceIndex.from_bytes(FaceIndex.build(faces[:1000], ids[:1000], settings).to_bytes())
    index.add(faces[1000:1250], ids[1000:1250])
    index = FaceIndex.from_bytes(index.to_bytes())
    assert (index.search(faces[:1250], 1, probes=16)[0][:, 0] == ids[:1250]).all()
    assert not index.stale
    index.add(faces[1250:], ids[1250:])
    assert index.stale


def test_identical_faces_are_found():
    faces = np.tile(people(1, each=1), (2000, 1))
    ids, cosines = FaceIndex.build(faces, np.arange(2000), LEAVES).search(faces[:1], 10)
    assert len(set(ids[0])) == 10
    assert np.allclose(cosines, 1, atol=1e-3)


def test_damaged_bytes_are_refused():
    data = FaceIndex.build(people(20), np.arange(200), LEAVES).to_bytes()
    flipped = [data[:at] + bytes([data[at] ^ 64]) + data[at + 1 :] for at in (100, 250, len(data) // 2)]
    for damaged in (b"", b"not an index", data[:-40], *flipped):
        with pytest.raises(InputError, match="damaged"):
            FaceIndex.from_bytes(damaged)


def test_bad_input_is_named_and_changes_nothing():
    index = FaceIndex.build(np.eye(4), np.arange(4))
    with pytest.raises(InputError, match="8 values do not fit an index of 4"):
        index.search(np.eye(8), 1)
    with pytest.raises(InputError, match="finite"):
        index.add(np.full((1, 4), np.nan), [9])
    with pytest.raises(InputError, match="4 embeddings but 1 ids"):
        index.add(np.eye(4), [9])
    assert index.search(np.eye(4), 9)[0].shape == (4, 4)


@pytest.mark.parametrize("offset", [0, 3], ids=["spread out", "in a narrow cone"])
def test_a_stranger_is_looked_for_in_more_leaves_than_the_first_few(offset):
    faces = people(4000, each=1, width=128) + np.float32(offset)
    index = FaceIndex.build(faces, np.arange(4000), IndexSettings(exact_below=0, leaf_size=32, copies=0))
    index = FaceIndex.from_bytes(index.to_bytes())
    assert recall(index, faces, 16) < 0.7
    assert recall(index, faces, 320) > 0.95
