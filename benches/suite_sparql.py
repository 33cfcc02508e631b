"""Degrees and SPARQL on 1.8 million triples, beside Oxigraph holding our export."""

import re
import sys
from pathlib import Path

import pyoxigraph

from harness import ROOT, Bench, Run, measure, timed
from servers import post, serving, wrk
from shops import Shop, Size, write_lines, write_shop

QUERY = "application/sparql-query"
PREFIXES = (
    "PREFIX schema: <https://schema.org/> PREFIX attribute: <urn:goeswith:attribute:> "
    "PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> "
)


def standard(name: str, variable: str, owner: str) -> str:
    """A file of `queries/` on one line, with a constant for its start: Oxigraph's best case."""
    text = (ROOT / "queries" / f"{name}.rq").read_text(encoding="utf-8")
    text = re.sub(r"(?m)^\s*#.*$", "", text).replace("SELECT ?a ", "SELECT ")
    text = text.replace("GROUP BY ?a ", "GROUP BY ")
    return " ".join(text.replace(f"?{variable} ", f"<urn:goeswith:class:{owner}> ").split())


def queries(shop: Shop) -> dict[str, list[str]]:
    one = [f"SELECT * {{ <urn:goeswith:product:{product}> ?p ?o }}" for product in shop.sold]
    below = (
        "SELECT ?name ?price { ?p a/rdfs:subClassOf* <%s>; schema:name ?name; schema:price ?price }"
    )
    scan = "SELECT ?c (AVG(?x) AS ?mean) { ?p attribute:colour ?c; schema:price ?x } GROUP BY ?c"
    return {
        "complements.rq": [standard("complements", "a", owner) for owner in shop.owners],
        "recommend.rq": [standard("recommend", "basket", owner) for owner in shop.owners[:10]],
        "one product": one[:200],
        "products under a class": [
            PREFIXES + below % f"urn:goeswith:class:{owner}" for owner in shop.owners
        ],
        "mean price by colour": [PREFIXES + scan],
    }


def rows(results: object) -> list[str]:
    """The IRIs of each row. Numbers are left out, since Oxigraph respells them."""
    assert isinstance(results, dict)
    bindings = results["results"]["bindings"]
    return sorted(
        str(sorted(t["value"] for t in row.values() if t["type"] == "uri")) for row in bindings
    )


def run(bench: Bench) -> None:
    scale = 100 if bench.quick else 1
    size = Size(75_000 // scale, 10_000 // scale, 200_000 // scale, 0)
    shop = write_shop(bench.scratch / "shop", bench.seed, size)
    store, export, theirs = (bench.scratch / name for name in ("ours", "export.nt", "theirs"))
    bench.goeswith("--store", store, "load", *shop.files)
    export.write_text(
        bench.goeswith("--store", store, "export", "--format", "ntriples").output, "utf-8"
    )
    oxigraph = Path(sys.executable).with_name("oxigraph")
    measure([oxigraph, "load", "--lenient", "--location", theirs, "--file", export])
    measure([oxigraph, "optimize", "--location", theirs])
    peer = pyoxigraph.Store.read_only(str(theirs))

    def on_oxigraph(texts: list[str]) -> Run:
        def ask_all() -> None:
            for text in texts:
                solutions = peer.query(text)
                assert isinstance(solutions, pyoxigraph.QuerySolutions)
                solutions.serialize(format=pyoxigraph.QueryResultsFormat.JSON)

        return Run(bench.best(lambda: timed(ask_all)).seconds / len(texts))

    requests = bench.scratch / "requests.jsonl"
    for name, texts in queries(shop).items():
        write_lines(requests, ({"query": text, "formats": ["json"]} for text in texts))
        stock = ("Oxigraph's store", on_oxigraph(texts))
        bench.report(
            f"SPARQL in the library: {name}", bench.library(store, "query", requests), stock
        )
        for is_brief in [True, False] if name == "complements.rq" else []:
            write_lines(requests, ({"a": owner, "brief": is_brief} for owner in shop.owners))
            job = "`complements` in the library" + ("" if is_brief else ", with reasons")
            bench.report(job, bench.library(store, "complements", requests), stock)

    with (
        serving([bench.binary, "--store", store, "serve"]) as ours,
        serving([oxigraph, "serve-read-only", "--location", theirs]) as other,
    ):
        for name in ["complements.rq", "one product", "products under a class"]:
            texts = queries(shop)[name]
            for text in texts[:10]:
                if rows(post(f"{ours}/sparql", text, QUERY)) != rows(
                    post(f"{other}/query", text, QUERY)
                ):
                    raise RuntimeError(f"the answers differ: {text}")
            for kind, comment in [("each query new", " #NEW"), ("200 queries repeated", "")]:
                requests.write_text("\n".join(text + comment for text in texts), encoding="utf-8")
                traffic = wrk(bench, f"{ours}/sparql", requests, QUERY)
                served = ("oxigraph serve", wrk(bench, f"{other}/query", requests, QUERY).each)
                bench.report(f"`/sparql`: {name}, {kind}", traffic.each, served, str(traffic))
