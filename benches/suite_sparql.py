"""Degrees and SPARQL on 1.8 million triples, beside Oxigraph holding our export."""

import json
import re
import sys
from functools import partial
from pathlib import Path

import pyoxigraph

from harness import ROOT, Bench, Run, measure, timed
from servers import Traffic, post, serving, wrk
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
    """Each row's values. Numbers are compared by value, since Oxigraph respells them."""
    assert isinstance(results, dict)

    def value(term: dict[str, str]) -> str:
        is_number = term.get("datatype", "").endswith(("#decimal", "#integer", "#double"))
        return f"{float(term['value']):.9g}" if is_number else term["value"]

    bindings = results["results"]["bindings"]
    return sorted(str(sorted((name, value(t)) for name, t in row.items())) for row in bindings)


def ask(store: pyoxigraph.Store, texts: list[str]) -> list[bytes]:
    def answer(text: str) -> bytes:
        solutions = store.query(text)
        assert isinstance(solutions, pyoxigraph.QuerySolutions)
        return solutions.serialize(format=pyoxigraph.QueryResultsFormat.JSON) or b""

    return [answer(text) for text in texts]


def each(bench: Bench, store: pyoxigraph.Store, texts: list[str]) -> Run:
    return Run(bench.best(lambda: timed(partial(ask, store, texts))).seconds / len(texts))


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
    in_memory = pyoxigraph.Store()
    in_memory.load(path=export, format=pyoxigraph.RdfFormat.N_TRIPLES, lenient=True)
    peers = {"memory": in_memory, "disk": pyoxigraph.Store.read_only(str(theirs))}
    requests = bench.scratch / "requests.jsonl"

    with (
        serving([bench.binary, "--store", store, "serve"]) as ours,
        serving([oxigraph, "serve-read-only", "--location", theirs]) as other,
    ):
        for name, texts in queries(shop).items():
            for text, answer in zip(texts[:10], ask(in_memory, texts[:10]), strict=True):
                if rows(post(f"{ours}/sparql", text, QUERY)) != rows(json.loads(answer)):
                    raise RuntimeError(f"the answers to {name} differ: {text}")

        def traffic(url: str) -> Traffic:
            attempts = [wrk(bench, url, requests, QUERY) for _ in range(bench.attempts)]
            return min(attempts, key=lambda attempt: attempt.each.seconds)

        for name in ["complements.rq", "one product", "products under a class"]:
            for kind, comment in [("each query new", " #NEW"), ("200 queries repeated", "")]:
                texts = [text + comment for text in queries(shop)[name]]
                requests.write_text("\n".join(texts), encoding="utf-8")
                own, served = traffic(f"{ours}/sparql"), traffic(f"{other}/query").each
                peer = ("oxigraph serve", served)
                bench.report(f"`/sparql`: {name}, {kind}", own.each, peer, str(own))

    for name, texts in queries(shop).items():
        write_lines(requests, ({"query": text, "formats": ["json"]} for text in texts))
        times = {kind: each(bench, held, texts) for kind, held in peers.items()}
        peer, note = ("Oxigraph in memory", times["memory"]), f"on disk {times['disk']}"
        took = bench.best(partial(bench.library, store, "query", requests))
        bench.report(f"SPARQL in the library: {name}", took, peer, note)
        for is_brief in [True, False] if name == "complements.rq" else []:
            write_lines(requests, ({"a": owner, "brief": is_brief} for owner in shop.owners))
            job = "`complements` in the library" + ("" if is_brief else ", with reasons")
            took = bench.best(partial(bench.library, store, "complements", requests))
            bench.report(job, took, peer, "our own walk, beside its SPARQL")
