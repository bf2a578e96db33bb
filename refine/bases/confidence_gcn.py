"""Confidence edges with the two-layer graph convolutional network.

Each layer moves a face towards its neighbours, by amounts that it reads from similarities alone. No weight
touches an embedding's values, so the network holds no face and serves any face model.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from importlib.resources import files
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from refine.arrays import Floats, Ints, Mask, dots
from refine.bases.confidence_graph import communities, require_infomap
from refine.bases.edges import CIRCLE, Edges, Lists, determine, fuse, neighbour_lists, overlap, select
from refine.settings import Settings
from refine.similarity.space import Space

Array = Any
"""NumPy's here, and torch's in training: `forward` uses only what the two share."""

WEIGHTS_FILE = "confidence_gcn.json"
LAYERS = ("first", "second")
SCALE = 10.0
"""Brings differences of similarity, which are tenths, to about 1."""
BLOCK = 16_384


class Graph:
    """The network's input: every edge inside a face's circle, and what is known of it."""

    def __init__(self, space: Space, lists: Lists) -> None:
        shared = overlap(lists)
        fused, inside = fuse(lists, shared), lists.similarity >= lists.floor - CIRCLE
        self.edges, self.floor, self._rescale = select(lists, fused, inside), lists.floor, space.scale.rescale
        self.unit: Array = space.unit[lists.faces]
        self.similarity: Array = self.edges.similarity
        self.features: Array = _features(lists, self.edges, inside, shared, determine(lists, fused))

    def gather(self, amounts: Array, vectors: Array) -> Array:
        """For each face, the sum of its neighbours' vectors times the edges' amounts."""
        starts = np.searchsorted(self.edges.source, np.arange(len(vectors) + 1))
        return csr_array((amounts, self.edges.target, starts), (len(vectors),) * 2) @ vectors

    def compare(self, vectors: Array) -> Array:
        """Each edge's similarity between unit `vectors`."""
        return self._rescale(dots(vectors, self.edges.source, vectors, self.edges.target))

    def each_edge(self, function: Callable[[Array, Array], Array], values: Array) -> Array:
        blocks = (slice(start, start + BLOCK) for start in range(0, max(len(values), 1), BLOCK))
        return np.concatenate([function(self.features[block], values[block]) for block in blocks])


def cluster(space: Space, settings: Settings) -> Ints:
    require_infomap()
    lists = neighbour_lists(space)
    return communities(space, lists, enhance(space, lists), settings.seed)


def enhance(space: Space, lists: Lists, weights: Mapping[str, Floats] | None = None) -> Edges:
    """The edges with the network's similarities, under the shipped weights unless others are given."""
    graph = Graph(space, lists)
    return replace(graph.edges, similarity=forward(graph, weights or shipped_weights()))


def forward(graph: Graph, weights: Mapping[str, Array]) -> Array:
    vectors, similarity = graph.unit, graph.similarity
    for layer in LAYERS:
        pull = graph.each_edge(partial(_perceptron, weights, layer), SCALE * (similarity - graph.floor))
        vectors = vectors + graph.gather(1 / (1 + 2 ** -pull.clip(-30, 30)), vectors)
        vectors = vectors / ((vectors * vectors).sum(1)[:, None] + 1e-12) ** 0.5
        similarity = graph.compare(vectors)
    # Averaged faces are more alike than single ones, so their similarity only corrects the fused one.
    change = graph.each_edge(partial(_perceptron, weights, "output"), SCALE * (similarity - graph.floor))
    return graph.similarity + change / SCALE


def shipped_weights() -> dict[str, Floats]:
    saved = json.loads(files("refine.bases").joinpath(WEIGHTS_FILE).read_text("utf-8"))
    return {name: np.array(values, np.float32) for name, values in saved["weights"].items()}


def _perceptron(weights: Mapping[str, Array], name: str, features: Array, values: Array) -> Array:
    hidden = features @ weights[f"{name}.features"] + values[:, None] * weights[f"{name}.similarity"]
    return hidden.clip(0, None) @ weights[f"{name}.out"]


def _features(lists: Lists, edges: Edges, inside: Mask, shared: Floats, kept: Mask) -> Floats:
    similarity = lists.similarity[inside]
    best = lists.similarity.max(axis=1, initial=0)
    degree = np.log1p(kept.sum(axis=1), dtype=np.float32) / 2
    columns = (
        np.ones_like(similarity),
        SCALE * (similarity - lists.floor),
        2 * shared[inside],
        kept[inside],
        SCALE / 2 * (best[edges.source] - similarity),
        SCALE / 2 * (best[edges.target] - similarity),
        degree[edges.source],
        degree[edges.target],
    )
    return np.stack(columns, axis=1, dtype=np.float32)
