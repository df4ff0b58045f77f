"""Writes records.csv and truth.csv for a kind of data that is hard to match without labels."""
import argparse
from collections.abc import Callable
from pathlib import Path

from tests.bench.kinds import layouts, organisations, people, places, products
from tests.bench.kinds.dataset import Dataset
from tests.bench.make_people import Inventor

# Each kind's generator, and about how many rows it writes unless told.
KINDS: dict[str, tuple[Callable[[Inventor, int], Dataset], int]] = {
    "organisations": (organisations.organisations, 3000),
    "layouts": (layouts.layouts, 10_000),
    "products": (products.products, 3000),
    "one_shop": (products.one_shop, 3000),
    "places": (places.places, 4000),
    "strangers": (people.strangers, 100_000),
    "small": (people.small, 150),
    "twins": (people.twins, 10_000),
    "parents": (people.parents, 10_000),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    generate, usual_rows = KINDS[arguments.kind]
    inventor = Inventor(arguments.seed)
    generate(inventor, arguments.rows or usual_rows).write(arguments.folder, inventor.rng)


if __name__ == "__main__":
    main()
