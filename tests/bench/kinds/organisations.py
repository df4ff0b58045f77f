"""Applicants as a patent office has them: a few giants spelled many ways, and a long tail."""
from tests.bench.kinds.dataset import Dataset, blank, slip
from tests.bench.make_people import Inventor

TRADES = ("electronics", "chemicals", "research", "technologies", "industries", "medical systems",
          "semiconductors", "foods", "engineering", "pharma", "energy", "materials")
FORMS = ("N.V.", "NV", "B.V.", "GmbH", "Ltd", "Limited", "Inc.", "Corporation", "& Co. KG", "")
EXTRAS = ("international", "holding", "group", "europe", "patent department")


def spell(inventor: Inventor, brand: str, trade: str) -> str:
    rng = inventor.rng
    if inventor.chance(0.15):
        trade = trade[:rng.randrange(4, 7)] + "."
    words = [brand, blank(rng, trade, 0.1), blank(rng, rng.choice(EXTRAS), 0.85)]
    if inventor.chance(0.05):
        words.reverse()
    name = slip(rng, " ".join(filter(None, words)), 0.2)
    return f"{name} {rng.choice(FORMS)}".strip().upper()


def organisations(inventor: Inventor, rows: int) -> Dataset:
    """The largest has about a tenth of the rows. Only the name says much."""
    rng = inventor.rng
    count = rows // 12 + 1
    brands = inventor.words(count, (2, 3, 3))
    classes = [f"{rng.choice('ABCGH')}{rng.randrange(99):02}{rng.choice('BCDFJKL')}"
               for _ in range(150)]
    firms = [(f"{inventor.last_name()} {brand}" if inventor.chance(0.4) else brand,
              rng.choice(TRADES), [inventor.place()[0] for _ in range(3)], rng.sample(classes, 12),
              [f"{inventor.first_name()} {inventor.last_name()}" for _ in range(40)])
             for brand in brands]
    pick = inventor.zipf(range(count), shift=1)
    dataset = Dataset(["name", "city", "classes", "inventors"])
    for _ in range(rows):
        cluster = pick()
        brand, trade, cities, fields, staff = firms[cluster]
        dataset.add(cluster, "office", [
            spell(inventor, brand, trade), blank(rng, rng.choice(cities), 0.4),
            " ".join(rng.sample(fields, rng.randint(1, 4))),
            blank(rng, "; ".join(rng.sample(staff, rng.randint(1, 3))), 0.3)])
    return dataset
