"""The prior: what was learnt from other albums, as one file that holds no face and no code."""

import hashlib
import zipfile
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import as_file, files
from pathlib import Path
from typing import IO, Any, Self

import numpy as np

from refine.arrays import Floats, Ints
from refine.classifier.inputs import COLUMN, FEATURES
from refine.classifier.network import Network
from refine.errors import InputError
from refine.faces import Faces
from refine.similarity.kinds import FaceKinds

LARGEST_FILE = 64 << 20
"""Bytes, unpacked; the shipped prior has under half a million."""
MARKS = 32
"""The marks kept of each training album."""


@dataclass(frozen=True)
class Prior:
    inputs: tuple[str, ...]
    """The features that the network was trained on, by name, in its order."""
    network: Network
    kinds: FaceKinds | None
    seen: Ints
    """(marks, 2): the number of a training album, and one of its `marks`."""

    def __post_init__(self) -> None:
        if differing := set(self.inputs) ^ set(FEATURES):
            raise InputError(
                f"the prior was trained for another version of facekin (on {min(differing)}); train it again"
            )

    def log_odds(self, matrix: Floats) -> Floats:
        """For each row of features, in the order of `FEATURES`, the log-odds that the pair is one person."""
        ordered = matrix if self.inputs == FEATURES else matrix[:, [COLUMN[name] for name in self.inputs]]
        return self.network.predict(ordered)

    def has_seen(self, faces: Faces) -> bool:
        """Whether these faces include much of an album that it was trained on."""
        album, mark = self.seen.T
        found = np.bincount(album, np.isin(mark, marks(faces.embedding)))
        return bool((found >= np.maximum(0.3 * np.bincount(album), 3)).any())

    def save(self, target: Path | IO[bytes]) -> None:
        arrays: dict[str, Any] = {"inputs": self.inputs, "seen": self.seen}
        for part, value in (("network", self.network), ("kinds", self.kinds)):
            if value is not None:
                arrays |= {f"{part}.{field.name}": getattr(value, field.name) for field in fields(value)}
        if isinstance(target, Path):
            with target.open("wb") as file:
                np.savez_compressed(file, **arrays)
        else:
            np.savez_compressed(target, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Raises `InputError` for a file that is no prior, or one for other features."""
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > LARGEST_FILE:
                    raise ValueError("it is too large")
            with np.load(path) as saved:
                network, kinds = (
                    {name.removeprefix(part): saved[name] for name in saved if name.startswith(part)}
                    for part in ("network.", "kinds.")
                )
                inputs, seen = tuple(saved["inputs"].tolist()), saved["seen"]
            prior = cls(inputs, Network(**network), FaceKinds(**kinds) if kinds else None, seen)
            prior.log_odds(np.zeros((1, len(FEATURES)), np.float32))
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"cannot read the prior {path}: {error.strerror}") from error
        except (zipfile.BadZipFile, ValueError, TypeError, LookupError) as error:
            raise InputError(f"{path} is not a prior that `facekin train` wrote: {error}") from error
        return prior

    @staticmethod
    @cache
    def shipped() -> "Prior":
        with as_file(files(__package__).joinpath("prior.npz")) as path:
            return Prior.load(path)


def marks(embedding: Floats) -> Ints:
    """A hash for each face, of the signs of 40 of its values: enough to know a table again, not a person."""
    signs = np.packbits(embedding[:, :40] > 0, axis=1)
    digests = b"".join(hashlib.blake2b(row.tobytes(), digest_size=8).digest() for row in signs)
    return np.frombuffer(digests, "<i8")
