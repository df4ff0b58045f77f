"""Two shops' catalogues, in which a product's siblings look as much like it as its match does."""
import string

from tests.bench.kinds.dataset import Dataset, blank, slip
from tests.bench.make_people import Inventor

COLOURS = ("black", "white", "silver", "red", "blue")
GOODS = ("digital camera", "microwave oven", "lcd tv", "headphones", "router", "dishwasher",
         "speaker system", "memory card", "laser printer", "coffee maker", "camcorder", "phone")


def products(inventor: Inventor, rows: int) -> Dataset:
    """Families differ by size, colour and a few characters of a code. A fifth are in one shop."""
    rng = inventor.rng
    brand_of = inventor.zipf(inventor.words(60, (2,)), shift=2)
    jargon = inventor.zipf(inventor.words(1500, (2, 3)), shift=10)
    dataset = Dataset(["name", "description", "price"])
    cluster = 0
    while len(dataset.rows) < rows:
        brand, good, line = brand_of(), rng.choice(GOODS), jargon()
        series = "".join(rng.choices(string.ascii_uppercase, k=3))
        features = [jargon() for _ in range(16)]
        for number in rng.sample(range(100, 999), rng.choice((1, 1, 2, 3, 4))):
            cluster += 1
            colour, size = rng.choice(COLOURS), rng.choice((2, 4, 8, 16, 32, 40, 52))
            code, price = f"{number}{colour[0].upper()}", rng.randrange(20, 1500)
            shops = rng.choice((["north"], ["south"], *[["north", "south"]] * 8))
            if "north" in shops:
                name = f"{brand} {size}in {colour} {line} {good} - {series}{code}"
                dataset.add(cluster, "north", [name, f"{name}/ {'/ '.join(features)}",
                                               blank(rng, f"{price}.00", 0.5)])
            if "south" in shops:
                words = [brand, blank(rng, line, 0.3), blank(rng, f"{series}-{code}", 0.1),
                         blank(rng, f'{size}"', 0.4), blank(rng, jargon(), 0.5), good,
                         blank(rng, colour, 0.5)]
                dataset.add(cluster, "south", [
                    slip(rng, " ".join(filter(None, words)), 0.1),
                    blank(rng, " - ".join(rng.sample(features, 3)), 0.4),
                    blank(rng, f"{price * rng.uniform(0.75, 1.05):.2f}", 0.4)])
    return dataset


def one_shop(inventor: Inventor, rows: int) -> Dataset:
    """The same products in one source, which no longer says that siblings are not duplicates."""
    both = products(inventor, rows)
    return Dataset(both.columns, [(cluster, "shop", values) for cluster, _, values in both.rows])
