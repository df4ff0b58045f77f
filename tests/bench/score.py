#!/usr/bin/env python3
"""Prints the pairwise precision, recall and F1 of some links, as JSON.

Both files have a header and three columns: source, id and cluster. An entity that the links leave
out stands alone.
"""
import argparse
import collections
import csv
import json
from collections.abc import Hashable, Iterable
from pathlib import Path

# The cluster of each (source, id).
Clusters = dict[tuple[str, str], str]


def read_clusters(path: Path) -> Clusters:
    with path.open(newline="", encoding="utf-8") as file:
        rows = csv.reader(file)
        next(rows)
        return {(source, entity_id): cluster for source, entity_id, cluster in rows}


def count_pairs(labels: Iterable[Hashable]) -> int:
    return sum(n * (n - 1) // 2 for n in collections.Counter(labels).values())


def score(truth: Clusters, links: Clusters) -> dict[str, float]:
    right = count_pairs((record, truth[entity]) for entity, record in links.items())
    claimed, real = count_pairs(links.values()), count_pairs(truth.values())
    return {"precision": round(right / max(claimed, 1), 4),
            "recall": round(right / max(real, 1), 4),
            "f1": round(2 * right / max(claimed + real, 1), 4)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truth", type=Path)
    parser.add_argument("links", type=Path)
    arguments = parser.parse_args()
    print(json.dumps(score(read_clusters(arguments.truth), read_clusters(arguments.links))))
