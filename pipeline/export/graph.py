"""Who appears with whom."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations

import networkx as nx

from facekin.pipeline.export.people import ExportedPerson


def people_graph(people: Iterable[ExportedPerson]) -> "nx.Graph[int]":
    """A node for each person; an edge's weight is the number of photos that two share."""
    graph: nx.Graph[int] = nx.Graph()
    present: defaultdict[int, list[int]] = defaultdict(list)
    for person in people:
        graph.add_node(person.id, name=person.name or "", label=person.label, photos=len(person.photos))
        for photo in person.photos:
            present[photo].append(person.id)
    shared = Counter(pair for ids in present.values() for pair in combinations(ids, 2))
    graph.add_weighted_edges_from((a, b, weight) for (a, b), weight in sorted(shared.items()))
    return graph
