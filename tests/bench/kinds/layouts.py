"""Songs from five catalogues, each with its own idea of what goes in which column."""
from tests.bench.kinds.dataset import Dataset, blank, slip
from tests.bench.make_people import Inventor

LANGUAGES = ("English", "English", "English", "German", "French", "Spanish")


def layouts(inventor: Inventor, rows: int) -> Dataset:
    """Values run together and units differ. The songs of an album share all but a few words."""
    rng = inventor.rng
    word = inventor.zipf(inventor.words(5000, (1, 2, 2)), shift=3)

    def phrase(most: int) -> str:
        return " ".join(word() for _ in range(rng.randint(1, most))).title()

    artist_of = inventor.zipf([phrase(2) for _ in range(rows // 10 + 1)], shift=20)
    dataset = Dataset(["number", "title", "length", "artist", "album", "year", "language"])
    cluster = 0
    while len(dataset.rows) < rows:
        artist, album, year = artist_of(), phrase(3), str(rng.randrange(1960, 2020))
        language = rng.choice(LANGUAGES)
        for track in rng.sample(range(1, 15), rng.choice((1, 1, 1, 2, 3))):
            cluster += 1
            title, seconds = f"{word()} {phrase(3)}", rng.randrange(90, 500)
            minutes, rest = divmod(seconds, 60)
            versions = {
                "a": [str(track), f"{title} - {album}", f"{minutes:02}:{rest:02}", artist, "", year,
                      language],
                "b": [str(track), f"{artist} - {title}", str(seconds), "", album, year[2:],
                      language[:3]],
                "c": [f"{track:03}", f"{track:03}-{title}", f"{minutes}m {rest}sec", artist,
                      f"{album} ({year})", "", language],
                "d": [str(track), title, str(seconds * 1000), artist, album, year, language],
                "e": [f"A{track}", title, f"{seconds / 60:.3f}", album, artist, f"'{year[2:]}", ""]}
            for source in rng.sample(sorted(versions), rng.choice((1, 1, 1, 2, 2, 3, 4, 5))):
                values = [slip(rng, value, 0.12) for value in versions[source]]
                dataset.add(cluster, source, [blank(rng, value, 0.03) for value in values])
    return dataset
