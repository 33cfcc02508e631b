"""SHACL beside pySHACL and rudof, and the built-in checks beside the load that they follow."""

import csv
import gzip
import json
import random
from functools import partial
from pathlib import Path

from harness import Bench

PREFIXES = """@prefix : <http://shop.example/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix schema: <https://schema.org/> .
@prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""

CORE = """
:ProductShape a sh:NodeShape ; sh:targetClass schema:Product ;
  sh:property [ sh:path schema:name ; sh:minCount 1 ; sh:maxCount 1 ; sh:datatype xsd:string ] ;
  sh:property [ sh:path schema:sku ; sh:minCount 1 ; sh:pattern "^SKU-[0-9]+$" ] ;
  sh:property [ sh:path schema:price ; sh:datatype xsd:decimal ; sh:minInclusive 0 ] ;
  sh:property [ sh:path schema:color ; sh:in ( "red" "green" "blue" "black" ) ] ;
  sh:property [ sh:path schema:brand ; sh:class schema:Brand ; sh:node :BrandShape ] .
:BrandShape a sh:NodeShape ; sh:property [ sh:path schema:name ; sh:minCount 1 ] .
"""

SPARQL = """
:Margin a sh:NodeShape ; sh:targetClass schema:Product ; sh:sparql [ sh:select '''
  SELECT $this ?value WHERE {
    $this <https://schema.org/price> ?value ; <http://shop.example/cost> ?cost .
    FILTER (?value < ?cost)
  }''' ] .
"""

PYSHACL = """
import sys, pyshacl, rdflib
data, shapes = (rdflib.Graph().parse(path) for path in sys.argv[1:])
_, report, _ = pyshacl.validate(data, shacl_graph=shapes, inference="none", inplace=True)
print(len(list(report.objects(None, rdflib.SH.result))))
"""

RUDOF = """
import sys, pyrudof
rudof = pyrudof.Rudof(pyrudof.RudofConfig())
rudof.read_data(sys.argv[1])
rudof.read_shacl(sys.argv[2])
print(len(rudof.validate_shacl()))
"""


def write_products(path: Path, count: int, rng: random.Random) -> None:
    """One product in a hundred has one fault."""
    lines = [PREFIXES]
    lines += [f':brand{n} a schema:Brand ; schema:name "Brand {n}" .' for n in range(200)]
    for n in range(count):
        fault = rng.randrange(500)
        price = rng.uniform(1, 500) * (-1 if fault == 0 else 1)
        name = "" if fault == 1 else f'schema:name "Product {n}" ; '
        colour = "mauve" if fault == 2 else rng.choice(["red", "green", "blue", "black"])
        lines.append(
            f':p{n} a schema:Product ; {name}schema:sku "{"sku" if fault == 3 else "SKU"}-{n}" ; '
            f"schema:price {price:.2f} ; :cost {price * (1.2 if fault == 4 else 0.6):.2f} ; "
            f'schema:color "{colour}" ; schema:brand :brand{rng.randrange(200)} .'
        )
    path.write_text("\n".join(lines))


def shapes_beside_peers(bench: Bench, rng: random.Random) -> None:
    # pySHACL takes minutes over a SPARQL constraint at the full size.
    sizes = (500, 200) if bench.quick else (50_000, 5_000)
    jobs = [
        ("SHACL Core", CORE, sizes[0], [("pySHACL", PYSHACL), ("rudof", RUDOF)]),
        ("SHACL-SPARQL", SPARQL, sizes[1], [("pySHACL", PYSHACL)]),
    ]
    for job, text, count, peers in jobs:
        data, shapes = bench.scratch / "products.ttl", bench.scratch / "shapes.ttl"
        write_products(data, count, rng)
        shapes.write_text(PREFIXES + text)
        arguments = ("validate", data, "--shapes", shapes, "--json")
        ours = min(
            (bench.goeswith(*arguments, ok=(0, 1)) for _ in range(3)), key=lambda r: r.seconds
        )
        found = sum("component" in finding for finding in json.loads(ours.output)["findings"])
        for name, script in peers:
            theirs = bench.best(partial(bench.python, script, data, shapes))
            if int(theirs.output) != found:
                raise RuntimeError(
                    f"{job}: {name} has {theirs.output.strip()} results, not {found}"
                )
            note = f"{found} results each; ours includes the catalogue and OWL checks"
            bench.report(f"{job}, {count:,} products", ours, (name, theirs), note)


def checks_beside_load(bench: Bench, rng: random.Random, codes: Path) -> None:
    with gzip.open(codes, "rt", encoding="utf-8") as file:
        listed = [cell for row in csv.reader(file) for cell in row[:1]]
    commodities = [code for code in listed if code.isdigit() and not code.endswith("00")]
    sold, count = rng.sample(commodities, 5000), 2000 if bench.quick else 200_000
    products, needs = bench.scratch / "products.csv", bench.scratch / "needs.csv"
    rows = (
        f"P{n},Product {n},{rng.choice(sold)},{rng.uniform(1, 500):.2f},{rng.randrange(50)},"
        f"Brand {rng.randrange(300)},{rng.randrange(1, 5000)} g\n"
        for n in range(count)
    )
    products.write_text("id,name,category,price,stock,brand,weight\n" + "".join(rows))
    needs.write_text("id,need\n" + "".join(f"{code},{rng.choice(sold)}\n" for code in sold))
    store = bench.scratch / "validate-store"
    load = bench.goeswith("--store", store, "load", codes, products, needs)
    ours = bench.best(lambda: bench.goeswith("--store", store, "validate", "--json", ok=(0, 1)))
    job = f"Built-in checks, all of UNSPSC and {count:,} products"
    bench.report(job, ours, ("our own load", load))


def run(bench: Bench) -> None:
    rng = random.Random(bench.seed)
    shapes_beside_peers(bench, rng)
    if bench.data:
        checks_beside_load(bench, rng, bench.data / "unspsc/full-2022.csv.gz")
