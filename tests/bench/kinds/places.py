"""Sites listed by many agencies. Tenants share an address, and branches a name and a phone."""
from tests.bench.kinds.dataset import Dataset, blank, slip
from tests.bench.make_people import STREET_KINDS, Inventor

SORTS = ("day care", "learning center", "academy", "elementary school", "community center",
         "head start", "child development center")
AGENCIES = [f"agency{number}" for number in range(8)]


def places(inventor: Inventor, rows: int) -> Dataset:
    """A fifth of the sites share the building of the one before, and a fifth its operator."""
    rng = inventor.rng
    postcodes = [str(60_600 + number) for number in range(50)]
    dataset = Dataset(["site_name", "address", "zip", "phone"])
    cluster = 0
    owner = street = postcode = phone = ""
    while len(dataset.rows) < rows:
        cluster += 1
        relation = rng.choice(("tenant", "branch", "", "", "")) if cluster > 1 else ""
        if relation != "branch":
            owner = f"{blank(rng, inventor.first_name(), 0.4)} {inventor.last_name()}".strip()
        if relation != "tenant":
            street = f"{rng.randrange(1, 9000)} {rng.choice('NSEW')} {inventor.street_name()}"
            postcode = rng.choice(postcodes)
        if not relation or inventor.chance(0.4):
            phone = inventor.phone()
        sort, kind = rng.choice(SORTS), rng.choice(list(STREET_KINDS))
        for agency in rng.choices(AGENCIES, k=rng.choice((1, 1, 2, 2, 3, 4, 6))):
            name = f"{owner} {rng.choice((sort, sort, sort, sort.split()[0], ''))}"
            ending = rng.choice((kind, STREET_KINDS[kind] + ".", ""))
            dialled = inventor.phone() if inventor.chance(0.15) else phone
            dataset.add(cluster, agency, [
                slip(rng, name.strip(), 0.15), slip(rng, f"{street} {ending}".strip(), 0.1),
                blank(rng, postcode, 0.35), blank(rng, rng.choice(
                    (dialled, f"({dialled[:3]}) {dialled[3:6]}-{dialled[6:]}")), 0.2)])
    return dataset
