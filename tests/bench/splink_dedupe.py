"""Splink on the people of make_people.py, with an unsupervised model tuned by hand to be fast.

    python splink_dedupe.py RECORDS.csv LINKS.csv

Prints the seconds from reading the rows to writing the links. It runs under a Python that has
Splink, which the workload installs from conda-forge.
"""
import importlib
import logging
import sys
import time
from typing import Any

# By name, because the Python that checks this file does not have them.
duckdb, splink, level, compare = map(importlib.import_module, (
    "duckdb", "splink", "splink.comparison_level_library", "splink.comparison_library"))

LINK_PROBABILITY = 0.9

BLOCKS = (
    ["phone"], ["email"], ["first_name", "last_name"], ["dob", "postcode"],
    ["dob", "substr(last_name,1,1)"], ["dob", "substr(first_name,1,1)"],
    ["postcode", "substr(first_name,1,1)"], ["postcode", "substr(street,1,3)"],
)


def comparison(name: str, *levels: Any) -> Any:
    return compare.CustomComparison(output_column_name=name,
                                    comparison_levels=[*levels, level.ElseLevel()])


def name_comparison(column: str, other: str) -> Any:
    return comparison(column,
                      level.NullLevel(column),
                      level.ExactMatchLevel(column, term_frequency_adjustments=True),
                      level.CustomLevel(f"{column}_l = {other}_r or {column}_r = {other}_l"),
                      level.JaroWinklerLevel(column, 0.9),
                      level.JaroWinklerLevel(column, 0.75))


def household_comparison() -> Any:
    """Relatives share an address and a phone, so these must count once between them."""
    return comparison("household",
                      level.And(*map(level.NullLevel, ("street", "postcode", "phone"))),
                      level.LevenshteinLevel("phone", 2),
                      level.JaroWinklerLevel("street", 0.92),
                      level.ExactMatchLevel("postcode"),
                      level.ExactMatchLevel("city"))


def settings() -> Any:
    return splink.SettingsCreator(
        link_type="dedupe_only", unique_id_column_name="id", retain_matching_columns=False,
        comparisons=[name_comparison("first_name", "last_name"),
                     name_comparison("last_name", "first_name"),
                     household_comparison(),
                     compare.LevenshteinAtThresholds("dob", [1, 2]),
                     compare.LevenshteinAtThresholds("email", [2])],
        blocking_rules_to_generate_predictions=[splink.block_on(*block) for block in BLOCKS])


def train(training: Any) -> None:
    block_on = splink.block_on
    training.estimate_probability_two_random_records_match(
        [block_on("email"), block_on("first_name", "last_name", "dob"), block_on("phone", "dob")],
        recall=0.85)
    training.estimate_u_using_random_sampling(max_pairs=1e7, seed=1)
    for rule in (block_on("email"), block_on("dob", "postcode")):
        training.estimate_parameters_using_expectation_maximisation(
            rule, estimate_without_term_frequencies=True)


def main(records: str, links: str) -> None:
    logging.getLogger("splink").setLevel(logging.ERROR)
    model = settings()
    start = time.monotonic()
    database = duckdb.connect()
    database.execute("set enable_progress_bar=false")
    database.read_csv(records, all_varchar=True).create("people")
    linker = splink.Linker("people", model, splink.DuckDBAPI(database), set_up_basic_logging=False)
    train(linker.training)
    pairs = linker.inference.predict(threshold_match_probability=LINK_PROBABILITY)
    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(
        pairs, threshold_match_probability=LINK_PROBABILITY)
    database.sql(f"select _source as source, id, cluster_id as record "
                 f"from {clusters.physical_name}").write_csv(links)
    print(time.monotonic() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
