"""Loading: an RDF catalogue beside Oxigraph, and tables beside pandas with SQLite."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from harness import Bench, Run, measure

PANDAS = """
import sqlite3, sys
import pandas as pd
with sqlite3.connect(sys.argv[2]) as database:
    pd.read_csv(sys.argv[1]).to_sql("rows", database, index=False)
"""
COLOURS = ["black", "white", "red", "blue", "green", "grey", "silver", "brown"]
WORDS = ["compact", "classic", "pro", "light", "eco", "smart", "ultra", "basic", "max", "mini"]
PREFIXES = """@prefix : <http://shop.example/> .
@prefix gw: <urn:goeswith:vocab#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix schema: <https://schema.org/> .
"""


def products(seed: int, count: int, classes: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    brands = [f"Brand {number}" for number in random.integers(0, 500, count)]
    words = random.choice(WORDS, count)
    return pd.DataFrame(
        {
            "id": [f"P{number}" for number in range(count)],
            "name": [f"{brands[n]} {words[n]} {n}" for n in range(count)],
            "category": [f"c{number}" for number in random.integers(0, classes, count)],
            "price": np.round(random.lognormal(3, 1, count), 2),
            "stock": random.integers(0, 200, count),
            "brand": brands,
            "colour": random.choice(COLOURS, count),
            "weight": np.round(random.uniform(0.1, 20, count), 1),
        }
    )


def orders(seed: int, lines: int) -> pd.DataFrame:
    """Orders of five lines on average, over a year, from a catalogue with a long tail."""
    random = np.random.default_rng(seed)
    order = np.sort(random.integers(0, lines // 5, lines))
    product = (random.random(lines) ** 3 * (lines // 70)).astype(int)
    seconds = order * (365 * 86_400 // (lines // 5))
    return pd.DataFrame(
        {
            "order_id": order,
            "customer_id": random.integers(0, lines // 30, lines // 5)[order],
            "product_id": [f"P{number}" for number in product],
            "quantity": random.integers(1, 4, lines),
            "price": np.round(random.lognormal(3, 1, lines // 70), 2)[product],
            "date": pd.Timestamp("2025-01-01") + pd.to_timedelta(seconds, unit="s"),
        }
    )


def write_ontology(path: Path, seed: int, scale: float) -> None:
    """At scale 1: 75,000 classes, 10,000 needs and 200,000 products, in 1.8 million triples."""
    random = np.random.default_rng(seed)
    classes = int(75_000 * scale)
    with path.open("w", encoding="utf-8") as out:
        out.write(PREFIXES)
        for n in range(classes):
            parent = f" ; rdfs:subClassOf :c{n // 12 - 1}" if n >= 12 else ""
            out.write(f':c{n} a owl:Class ; rdfs:label "Class {n}"{parent} .\n')
        for owner, need in random.integers(classes // 12, classes, (int(10_000 * scale), 2)):
            out.write(f":c{owner} gw:needs :c{need} .\n")
        for row in products(seed, int(200_000 * scale), classes).itertuples():
            out.write(
                f':{row.id} a schema:Product, :{row.category} ; schema:name "{row.name}" ;\n'
                f"  schema:price {row.price} ; schema:inventoryLevel {row.stock} ;\n"
                f'  :brand "{row.brand}" ; :colour "{row.colour}" ; :weight {row.weight} .\n'
            )


def fresh(bench: Bench, name: str) -> Path:
    """An empty folder for one attempt."""
    folder = bench.scratch / f"import-{name}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def load(bench: Bench, path: Path) -> Run:
    return bench.best(lambda: bench.goeswith("--store", fresh(bench, "ours"), "load", path))


def ontologies(bench: Bench) -> None:
    oxigraph = Path(sys.executable).with_name("oxigraph")
    turtle, triples = bench.scratch / "import.ttl", bench.scratch / "import.nt"
    write_ontology(turtle, bench.seed, 0.01 if bench.quick else 1)
    measure([oxigraph, "convert", "--from-file", turtle, "--to-file", triples])
    for syntax, path in [("Turtle", turtle), ("N-Triples", triples)]:

        def peer(path: Path = path) -> Run:
            location = fresh(bench, "peer")
            return measure([oxigraph, "load", "--lenient", "--location", location, "--file", path])

        job = f"load 1.8 million triples of {syntax}, ready to recommend"
        bench.report(job, load(bench, path), ("oxigraph load --lenient", bench.best(peer)))
    query = "SELECT (COUNT(*) AS ?n) { ?product <http://shop.example/colour> 'red' }"
    first = bench.goeswith("--store", bench.scratch / "import-ours", "query", query)
    bench.report("first SPARQL query after that load", first, note="builds the triple indexes")


def tables(bench: Bench) -> None:
    scale = 100 if bench.quick else 1
    path = bench.scratch / "import.csv"

    def peer() -> Run:
        return bench.python(PANDAS, path, fresh(bench, "peer") / "rows.sqlite")

    orders(bench.seed, 1_400_000 // scale).to_csv(path, index=False)
    pandas = ("pandas read_csv, to_sql", bench.best(peer))
    bench.report("load 1.4 million order lines", load(bench, path), pandas, "ours also learns")
    products(bench.seed, 100_000 // scale, 500).to_csv(path, index=False)
    bench.report("load 100,000 products from CSV", load(bench, path))
    products(bench.seed, 1_000_000 // scale, 5_000).to_csv(path, index=False)
    pandas = ("pandas read_csv, to_sql", bench.best(peer))
    note = "ours also makes triples and a snapshot"
    bench.report("load a million products from CSV", load(bench, path), pandas, note)


def run(bench: Bench) -> None:
    ontologies(bench)
    tables(bench)
