#!/usr/bin/env python3
"""Writes a JSON Lines feed of invented people for feed.yaml to standard output.

55% of the lines bring a new person, 20% a known person from another source (same email), and
25% a partial update of a known entity: one field, and an UPSERT, DELETE or replace of its phones.
"""
import argparse
import json
import random
import sys
from typing import TextIO

SOURCES = ("crm", "erp", "shop")
PHONE_KINDS = ("home", "work", "mobile")
SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]

Entity = dict[str, object]


def identity(person: int, nth: int) -> Entity:
    """The source and id of a person's nth entity. Ids do not arrive in order."""
    scrambled = (person * 2654435761 + nth) % 2**32
    return {"_source": SOURCES[(person + nth) % len(SOURCES)], "id": f"{scrambled:08x}-{nth}"}


class Feed:
    """A seed fixes the feed, so the order of the random draws here must not change."""

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.words = ["".join(self.rng.choices(SYLLABLES, k=self.rng.randint(2, 4))).title()
                      for _ in range(20_000)]
        self.names: list[str] = []
        self.entity_counts: list[int] = []

    def next_entity(self) -> Entity:
        roll = self.rng.random()
        if not self.names:
            return self.new_person()
        person = self.rng.randrange(len(self.names))
        if roll < 0.55:
            return self.new_person()
        if roll < 0.75 and self.entity_counts[person] < len(SOURCES):
            return self.new_entity(person)
        return self.partial_update(person)

    def new_person(self) -> Entity:
        self.names.append(f"{self.words[self.rng.randrange(2000)]} {self.rng.choice(self.words)}")
        self.entity_counts.append(0)
        return self.new_entity(len(self.names) - 1)

    def new_entity(self, person: int) -> Entity:
        nth = self.entity_counts[person]
        self.entity_counts[person] += 1
        name = self.names[person]
        return identity(person, nth) | {
            "name": name,
            "email": f"{name.replace(' ', '.').lower()}{person}@example.com",
            "birth_date": f"{1940 + person % 65}-{1 + person % 12:02}-{1 + person % 28:02}",
            "street": self.street(),
            "city": self.words[self.rng.randrange(500)],
            "postcode": f"{self.rng.randrange(10**5):05}",
            "phones": {"op": "UPSERT", "items": self.phones(2)},
        }

    def partial_update(self, person: int) -> Entity:
        op = self.rng.choice(("UPSERT", "UPSERT", "DELETE", None))
        items = [{"kind": self.rng.choice(PHONE_KINDS)}] if op == "DELETE" else self.phones(1)
        return identity(person, self.rng.randrange(self.entity_counts[person])) | {
            "street": self.street(),
            "phones": {"op": op, "items": items} if op else items,
        }

    def street(self) -> str:
        return f"{self.rng.randint(1, 999)} {self.rng.choice(self.words)} Street"

    def phones(self, count: int) -> list[dict[str, str]]:
        return [{"kind": kind, "number": f"555-{self.rng.randrange(10**7):07}"}
                for kind in self.rng.sample(PHONE_KINDS, count)]


def write_feed(out: TextIO, count: int, seed: int = 1) -> None:
    feed = Feed(seed)
    for _ in range(count):
        print(json.dumps(feed.next_entity(), separators=(",", ":")), file=out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("seed", type=int, nargs="?", default=1)
    write_feed(sys.stdout, **vars(parser.parse_args()))
