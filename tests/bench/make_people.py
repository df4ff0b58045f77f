#!/usr/bin/env python3
"""Writes invented, dirty people and the truth about which are the same, for timing the matching.

records.csv and truth.csv have ROWS rows, 25% of them duplicates of another row. new.csv and
new_truth.csv have 2,000 more: half known people, half strangers. Names follow Zipf's law (the
commonest surname is about 1%, the commonest first name 2.5%). 30% of people share a household with
the one before: the address, and often the surname and the phone.
"""
import argparse
import csv
import dataclasses
import datetime
import itertools
import random
import string
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

ONSETS = "b br c ch d f g gr h j k l m n p r s sh st t tr v w y z".split() + [""]
VOWELS = "a a e e i o o u ai ea ie ou".split()
ENDINGS = "n r l s t m ck nd rt son ley ton".split() + [""] * 8
STREET_KINDS = {"street": "st", "road": "rd", "avenue": "ave", "lane": "ln", "drive": "dr"}
SOURCES = ("crm", "erp", "web", "billing")
NEW_ROWS_OF_EACH_KIND = 1000

TYPO_RATES = {"first_name": 0.15, "last_name": 0.15, "street": 0.15, "city": 0.08,
              "postcode": 0.05, "phone": 0.05, "email": 0.05}
BLANK_RATES = {"first_name": 0.01, "last_name": 0.005, "dob": 0.08, "street": 0.05, "city": 0.03,
               "postcode": 0.05, "phone": 0.25, "email": 0.30}


@dataclasses.dataclass(slots=True)
class Person:
    first_name: str
    last_name: str
    dob: str
    street: str
    city: str
    postcode: str
    phone: str
    email: str


# A cluster's number, and one description of its person.
Row = tuple[int, Person]


class Inventor:
    """A seed fixes the people, so the order of the random draws here must not change."""

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.first_name = self.zipf(self.words(8000, (1, 2, 2, 2, 3)), shift=4)
        self.last_name = self.zipf(self.words(150_000, (2, 2, 2, 3)), shift=9)
        self.street_name = self.zipf(self.words(20_000, (2, 2, 3)), shift=9)
        town = self.zipf(self.words(3000, (2, 3)), shift=3)
        postcodes = self.rng.sample(range(1000, 99_999), 30_000)
        self.place = self.zipf([(town(), f"{code:05}") for code in postcodes], shift=2000)
        self.mail_host = self.zipf([f"{word}.example" for word in self.words(200, (2,))], shift=0)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def words(self, count: int, syllable_counts: Sequence[int]) -> list[str]:
        choice = self.rng.choice
        distinct: dict[str, None] = {}
        while len(distinct) < count:
            stem = "".join(choice(ONSETS) + choice(VOWELS) for _ in range(choice(syllable_counts)))
            word = stem + choice(ENDINGS)
            if len(word) > 2:
                distinct[word] = None
        return list(distinct)

    def zipf(self, values: Sequence[T], shift: int) -> Callable[[], T]:
        """Draws from `values`, the earlier ones more often. A larger shift evens that out."""
        ranks = range(1, len(values) + 1)
        weights = list(itertools.accumulate(1 / (rank + shift) for rank in ranks))
        return lambda: self.rng.choices(values, cum_weights=weights)[0]

    def phone(self) -> str:
        return str(self.rng.randrange(2_000_000_000, 9_999_999_999))

    def person(self, neighbour: Person | None) -> Person:
        first, last, phone = self.first_name(), self.last_name(), self.phone()
        if neighbour and self.chance(0.3):
            street, city, postcode = neighbour.street, neighbour.city, neighbour.postcode
            if self.chance(0.7):
                last = neighbour.last_name
            if self.chance(0.3):
                phone = neighbour.phone
        else:
            number = int(self.rng.random() ** 2 * 2000) + 1
            street = f"{number} {self.street_name()} {self.rng.choice(list(STREET_KINDS))}"
            city, postcode = self.place()
        dob = datetime.date.fromordinal(706_000 + self.rng.randrange(26_000)).isoformat()
        mailbox = self.rng.choice([f"{first}.{last}", first[0] + last, first + last[0]])
        email = f"{mailbox}{self.rng.randrange(1000)}@{self.mail_host()}"
        return Person(first, last, dob, street, city, postcode, phone, email)

    def duplicates(self, people: Sequence[Person], count: int) -> list[Row]:
        rows = []
        for _ in range(count):
            cluster = int(self.rng.random() ** 1.3 * len(people))
            person = dataclasses.replace(people[cluster])
            self.change_circumstances(person)
            self.make_clerical_errors(person)
            rows.append((cluster, person))
        return rows

    def change_circumstances(self, person: Person) -> None:
        if self.chance(0.10):
            person.street = f"{self.rng.randrange(1, 2000)} {self.street_name()} road"
            person.city, person.postcode = self.place()
        if self.chance(0.04):
            person.last_name = self.last_name()
        if self.chance(0.10):
            person.phone = self.phone()
        if self.chance(0.15):
            person.email = f"{person.first_name}{self.rng.randrange(10_000)}@{self.mail_host()}"

    def make_clerical_errors(self, person: Person) -> None:
        if self.chance(0.30):
            start, _, kind = person.street.rpartition(" ")
            person.street = f"{start} {STREET_KINDS[kind]}"
        for column, rate in TYPO_RATES.items():
            if self.chance(rate):
                setattr(person, column, self.typo(getattr(person, column)))
        if self.chance(0.08):
            person.dob = self.wrong_date(person.dob)
        if self.chance(0.05):
            person.first_name = person.first_name[:self.rng.choice((1, 3))]
        if self.chance(0.02):
            person.first_name, person.last_name = person.last_name, person.first_name

    def typo(self, text: str) -> str:
        """Swaps, replaces, drops or inserts a character. A number keeps its length."""
        at = self.rng.randrange(len(text))
        roll = self.rng.random()
        before, hit, after = text[:at], text[at], text[at + 1:]
        stray = self.rng.choice(string.digits if hit.isdigit() else string.ascii_lowercase)
        if roll < 0.25 and after:
            return before + after[0] + hit + after[1:]
        if roll < 0.6 or text.isdigit():
            return before + stray + after
        if roll < 0.8:
            return before + after
        return before + stray + hit + after

    def wrong_date(self, date: str) -> str:
        year, month, day = date.split("-")
        if int(day) <= 12 and self.chance(0.5):
            return f"{year}-{day}-{month}"
        return f"{year[:3]}{self.rng.randrange(10)}-{month}-{day}"

    def write(self, rows: list[Row], records_path: Path, truth_path: Path, id_prefix: str) -> None:
        """Shuffles the rows, deals them out to sources, and blanks some cells."""
        self.rng.shuffle(rows)
        with (records_path.open("w", newline="") as records_file,
              truth_path.open("w", newline="") as truth_file):
            records = csv.writer(records_file, lineterminator="\n")
            truth = csv.writer(truth_file, lineterminator="\n")
            records.writerow(["_source", "id", *BLANK_RATES])
            truth.writerow(["source", "id", "cluster"])
            for number, (cluster, person) in enumerate(rows, start=1):
                entity = [self.rng.choice(SOURCES), f"{id_prefix}{number:07}"]
                cells = ["" if self.chance(rate) else getattr(person, column)
                         for column, rate in BLANK_RATES.items()]
                records.writerow(entity + cells)
                truth.writerow([*entity, f"c{cluster}"])


def write_people(rows: int, folder: Path, seed: int = 1) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    inventor = Inventor(seed)
    people: list[Person] = []
    for _ in range(rows - rows // 4):
        people.append(inventor.person(people[-1] if people else None))
    known = [*enumerate(people), *inventor.duplicates(people, rows // 4)]
    inventor.write(known, folder / "records.csv", folder / "truth.csv", id_prefix="r")

    new = inventor.duplicates(people, NEW_ROWS_OF_EACH_KIND)
    new += [(len(people) + i, inventor.person(None)) for i in range(NEW_ROWS_OF_EACH_KIND)]
    inventor.write(new, folder / "new.csv", folder / "new_truth.csv", id_prefix="n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int)
    parser.add_argument("folder", type=Path)
    parser.add_argument("seed", type=int, nargs="?", default=1)
    write_people(**vars(parser.parse_args()))
