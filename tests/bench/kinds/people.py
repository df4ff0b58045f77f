"""People who are easy to mistake for one another, and files too small to learn much from."""
import dataclasses
from collections.abc import Callable

from tests.bench.kinds.dataset import Dataset, blank
from tests.bench.make_people import BLANK_RATES, SOURCES, Inventor, Person

COLUMNS = [field.name for field in dataclasses.fields(Person)]
RELATIVE_RATE = 0.15

# Makes a person's relative, by changing a stranger.
Kinship = Callable[[Person, Person], Person]


def populate(inventor: Inventor, rows: int, duplicates: int, kin: Kinship | None = None) -> Dataset:
    people = [inventor.person(None)]
    while len(people) < rows - duplicates:
        last = people[-1]
        if kin and inventor.chance(RELATIVE_RATE):
            people.append(kin(last, inventor.person(None)))
        else:
            people.append(inventor.person(last))
    dataset = Dataset(COLUMNS)
    for cluster, person in [*enumerate(people), *inventor.duplicates(people, duplicates)]:
        values = [blank(inventor.rng, getattr(person, name), BLANK_RATES[name]) for name in COLUMNS]
        dataset.add(cluster, inventor.rng.choice(SOURCES), values)
    return dataset


def email_of(first_name: str, last_name: str, stranger: Person) -> str:
    return f"{first_name}.{last_name}@{stranger.email.partition('@')[2]}"


def strangers(inventor: Inventor, rows: int) -> Dataset:
    """Households, and no duplicates at all."""
    return populate(inventor, rows, 0)


def small(inventor: Inventor, rows: int) -> Dataset:
    """Households in a short file, a sixth of it duplicates."""
    return populate(inventor, rows, rows // 6)


def twins(inventor: Inventor, rows: int) -> Dataset:
    """Twins share all but the given name and the email address, which is often missing."""
    def twin(person: Person, stranger: Person) -> Person:
        email = email_of(stranger.first_name, person.last_name, stranger)
        return dataclasses.replace(person, first_name=stranger.first_name, email=email)
    return populate(inventor, rows, rows // 4, twin)


def parents(inventor: Inventor, rows: int) -> Dataset:
    """A child at home has the parent's phone, and half of the time the parent's whole name."""
    def child(parent: Person, stranger: Person) -> Person:
        name = parent.first_name if inventor.chance(0.5) else stranger.first_name
        year = int(parent.dob[:4]) + inventor.rng.randrange(20, 40)
        return dataclasses.replace(parent, first_name=name, dob=f"{year}{stranger.dob[4:]}",
                                   email=email_of(name, parent.last_name, stranger))
    return populate(inventor, rows, rows // 4, child)
