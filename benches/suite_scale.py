"""Every feature through every interface, on a small shop, a large one and ten times that."""

import json
import shutil
from collections.abc import Iterator

from harness import Bench, Run, timed
from servers import post, serving, wrk
from shops import Shop, Size, write_lines, write_shop
from suite_sparql import QUERY, standard

HEADER = ["Job", "2,000 products", "200,000", "2 million", "Growth at ten times"]
SIZES = [
    Size(300, 100, 2_000, 15_000),
    Size(75_000, 10_000, 200_000, 1_500_000),
    Size(75_000, 10_000, 2_000_000, 15_000_000),
]


def jobs(bench: Bench, shop: Shop) -> Iterator[tuple[str, Run]]:
    store, requests = bench.scratch / "store", bench.scratch / "requests.jsonl"

    def once(*arguments: str) -> Run:
        return bench.goeswith("--store", store, *arguments, ok=(0, 1))

    def warm(*arguments: str) -> Run:
        once(*arguments)
        return bench.best(lambda: once(*arguments))

    yield "CLI `load`", once("load", *map(str, shop.files))
    product, owner = shop.sold[0], shop.owners[0]
    yield "CLI `recommend`, a basket", warm("recommend", "--basket", product)
    yield "CLI `recommend`, a customer", warm("recommend", "--customer", "1")
    yield "CLI `recommend`, cspopt", warm("recommend", "--basket", owner, "--strategy", "cspopt")
    yield "CLI `complements`", warm("complements", owner)
    yield "CLI `configure`", warm("configure", owner)
    yield "CLI `similar`, first (builds its index)", once("similar", product)
    yield "CLI `similar`", warm("similar", product)
    kcrs = ("recommend", "--customer", "1", "--strategy", "kcrs")
    yield "CLI `recommend`, kcrs, first (clusters)", once(*kcrs)
    yield "CLI `recommend`, kcrs", warm(*kcrs)
    yield "CLI `query`, first (builds its index)", once("query", "ASK { ?s ?p ?o }")
    yield "CLI `query complements`", warm("query", "complements", "--bind", f"a={owner}")
    yield "CLI `cluster -k 20`", once("cluster", "-k", "20")
    yield "CLI `validate`", once("validate")
    yield "CLI `needs suggest`", once("needs", "suggest")
    yield "CLI `export` as CSV", once("export", "--format", "csv")

    questions: dict[str, list[dict[str, object]]] = {
        "recommend": [{"basket": shop.sold[at : at + 3]} for at in range(0, 600, 3)],
        "similar": [{"product": product} for product in shop.sold[:20]],
        "degree": [{"a": a, "b": b} for a, b in zip(shop.owners, shop.sold, strict=False)],
        "complements": [{"a": owner} for owner in shop.owners],
    }
    with serving([bench.binary, "--store", store, "serve"]) as url:
        for operation, asked in questions.items():
            write_lines(requests, asked)
            yield f"library `{operation}`, one thread", bench.library(store, operation, requests)
            yield f"HTTP `{operation}`", wrk(bench, f"{url}/v1/{operation}", requests).each
        texts = (standard("complements", "a", owner) + " #NEW" for owner in shop.owners)
        requests.write_text("\n".join(texts), encoding="utf-8")
        yield "SPARQL `complements.rq`", wrk(bench, f"{url}/sparql", requests, QUERY).each

        def write_orders() -> None:
            for number, product in enumerate(shop.sold[:100]):
                order = {"order_id": f"new-{number}", "items": [{"product_id": product}]}
                post(f"{url}/v1/orders", json.dumps(order))

        yield "HTTP, one durable order", Run(timed(write_orders).seconds / 100)
    shutil.rmtree(store)


def run(bench: Bench) -> None:
    table: dict[str, list[Run]] = {}
    for number, size in enumerate([SIZES[0]] * 3 if bench.quick else SIZES):
        for job, took in jobs(bench, write_shop(bench.scratch / str(number), bench.seed, size)):
            table.setdefault(job, []).append(Run(took.seconds, took.peak_mb))
    for job, (small, large, largest) in table.items():
        growth = f"{largest.seconds / large.seconds:.1f}×"
        memory = f", memory {largest.peak_mb / large.peak_mb:.1f}×" if large.peak_mb else ""
        print(f"| {job} | {small} | {large} | {largest} | {growth}{memory} |")
