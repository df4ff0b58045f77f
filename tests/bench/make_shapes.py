"""Data that is unlike the feed, each shape in one way. All are matched on `code`.

A shape grows with the size of the run, up to about the work of 100,000 entities at a million. Its
first entity is crm:0, which has the code c0 and a name.
"""
import dataclasses
import random
from collections.abc import Callable, Iterator

from tests.harness.program import Json

SPARSE_FIELDS = 500
ITEMS = 5000
LINKS = 500
ALPHABETS = ("абвгдеёжзийклмнопрстуфхцчшщыэюя", "αάβγδεέζηθικλμνξοόπρστυφχψω",
             "ابتثجحخدذرزسشصضطظعغفقكلمنهوي", "कखगघचछजझटठडढतथदधनपफबभमयरलवशसह",
             "的一是在不了有和人这中大为上个国我以要他时来用们生到作地于出就分对成会可主发年动",
             "가나다라마바사아자차카타파하국민서울한글")


@dataclasses.dataclass(frozen=True)
class Shape:
    fields: Json  # Beside `code` and `name`.
    entities: Callable[[int, random.Random], Iterator[Json]]
    rules: tuple[Json, ...] = ()  # After the one on `code`.

    def model(self, domain: str) -> Json:
        return {"domain": domain, "sources": ["crm"],
                "fields": {"code": "code", "name": "text", **self.fields},
                "match": {"rules": [{"exact": ["code"]}, *self.rules]}}


def word(rng: random.Random, letters: str = "abcdefghijklmnopqrstuvwxyz") -> str:
    return "".join(rng.choices(letters, k=rng.randint(4, 9)))


def entity(number: int, record: int, rng: random.Random) -> Json:
    return {"_source": "crm", "id": str(number), "code": f"c{record}", "name": word(rng)}


def item(key: str, text: str) -> Json:
    return {"sku": key, "label": text}


def sparse(size: int, rng: random.Random) -> Iterator[Json]:
    for number in range(size // 10):
        chosen = rng.sample(range(SPARSE_FIELDS), 10)
        yield entity(number, number // 2, rng) | {f"f{field}": word(rng) for field in chosen}


def collections(size: int, rng: random.Random) -> Iterator[Json]:
    for number in range(max(1, size // 10_000)):
        items = [item(f"sku-{n}", word(rng)) for n in rng.sample(range(ITEMS), ITEMS)]
        yield entity(number, number, rng) | {"parts": {"op": "UPSERT", "items": items}}


def links(size: int, rng: random.Random) -> Iterator[Json]:
    records = max(1, size // 50_000)
    for number in range(records * LINKS):
        yield entity(number, number % records, rng) | {"city": word(rng)}


def updates(size: int, rng: random.Random) -> Iterator[Json]:
    yield entity(0, 0, rng)
    for number in range(size // 10):
        yield {"_source": "crm", "id": "0", "city": f"{word(rng)} {number}"}


def non_latin(size: int, rng: random.Random) -> Iterator[Json]:
    words = [[word(rng, letters) for _ in range(2000)] for letters in ALPHABETS]
    for number in range(size // 50):
        known = words[number % len(words)]
        yield entity(number, number, rng) | {"name": " ".join(rng.choices(known, k=6)).title(),
                                             "city": rng.choice(known),
                                             "notes": " ".join(rng.choices(known, k=150))}


SHAPES = {
    "sparse": Shape({f"f{n}": "text" for n in range(SPARSE_FIELDS)}, sparse),
    "collections": Shape({"parts": {"items": {"sku": "code", "label": "text"}, "key": ["sku"]}},
                         collections),
    "links": Shape({"city": "text"}, links),
    "updates": Shape({"city": "text"}, updates),
    "non_latin": Shape({"city": "text", "notes": "text"}, non_latin, (
        {"exact": ["notes"]},
        {"exact": ["city"], "similar": [{"field": "name", "jaro_winkler": 0.99}]})),
}
