"""Learning from orders and answering in bulk, beside EASE and implicit's ALS.

EASE is timed as we are, as a whole process from files to answers. ALS is timed on its `recommend`
call alone, with the model and the requests already in memory; we are timed as a whole process.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from implicit.als import AlternatingLeastSquares
from scipy import sparse
from threadpoolctl import threadpool_limits

import yardstick
from harness import Bench, Run, timed


def from_files(bench: Bench, folder: Path, *orders: Path) -> Run:
    requests = folder / "test" / "basket_anon.requests.jsonl"
    batch = ("recommend", "--batch", requests, "--strategy", "likely")
    return bench.from_files(folder / "store", [folder / "products.csv", *orders], *batch)


def beside_ease(bench: Bench, shop: str, folder: Path) -> None:
    split = folder / "test"
    ours = bench.best(lambda: from_files(bench, folder, split / "train.csv"))
    # 6,000 products is the peer's default, and 14,000 is where it nears its best accuracy.
    for size in [1000] if bench.quick else [6000, 14000]:
        settings = json.dumps({"past": 0, "ridge": 100, "size": size})
        files = (folder / "products.csv", split, folder / "ease.jsonl")
        command = ("peers.py", "ease", "basket_anon", *files, "--settings", settings)
        peer = bench.best(partial(yardstick.script, bench, *command))
        bench.report(f"{shop}: files to answers", ours, (f"EASE on {size:,} products", peer))


def beside_als(bench: Bench, shop: str, folder: Path, task: str) -> None:
    """Anonymous baskets, whose factors ALS must solve for, or customers, whose it has."""
    text = (folder / "test" / f"{task}.requests.jsonl").read_text() * (1 if bench.quick else 10)
    (folder / "many.jsonl").write_text(text)
    requests = [json.loads(line) for line in text.splitlines()]
    arguments = ("recommend", "--batch", folder / "many.jsonl", "--strategy", "likely")
    ours = bench.best(lambda: bench.goeswith("--store", folder / "store", *arguments))

    lines = pd.read_csv(folder / "test" / "train.csv", dtype=str).dropna(subset="customer_id")
    products = pd.Index(pd.read_csv(folder / "products.csv", dtype=str).id)
    rows, customers = lines.customer_id.factorize()
    cells = (np.ones(len(rows), np.float32), (rows, products.get_indexer(lines.product_id)))
    bought = sparse.csr_matrix(cells, (len(customers), len(products))).log1p()
    model = AlternatingLeastSquares(64, regularization=20, alpha=5, iterations=2, random_state=1)
    model.fit(bought, show_progress=False)
    has_baskets = "basket" in requests[0]
    if has_baskets:
        users = np.arange(len(requests))
        columns = products.get_indexer([item for each in requests for item in each["basket"]])
        ends = np.cumsum([0] + [len(each["basket"]) for each in requests])
        shape = (len(requests), len(products))
        given = sparse.csr_matrix((np.ones(len(columns), np.float32), columns, ends), shape)
    else:
        users = customers.get_indexer([each["customer"] for each in requests])
        given = bought[users]
    settings = {"recalculate_user": has_baskets, "filter_already_liked_items": has_baskets}
    attempts = []
    for threads in (1, None):
        # implicit runs threads of its own, and asks for BLAS to run none; the better way counts.
        with threadpool_limits(threads, "blas"):
            attempts.append(
                bench.best(lambda: timed(lambda: model.recommend(users, given, **settings)))
            )
    peer = min(attempts, key=lambda run: run.seconds)
    job = f"{shop}: {len(requests):,} {'baskets' if has_baskets else 'customers'} in a batch"
    note = f"{len(requests) / ours.seconds:,.0f} a second, with reasons"
    bench.report(job, ours, ("implicit ALS, 64 factors", peer), note)


def with_huge_orders(bench: Bench, shop: str, folder: Path) -> None:
    products = pd.read_csv(folder / "products.csv", dtype=str).id.to_numpy()
    random, huge = np.random.default_rng(bench.seed), folder / "huge.csv"
    with huge.open("w") as out:
        out.write("order_id,product_id\n")
        for order in range(30):
            out.writelines(f"huge{order},{id}\n" for id in random.choice(products, 3000, False))
    ours = from_files(bench, folder, folder / "test" / "train.csv", huge)
    bench.report(f"{shop}: files to answers, with 30 more orders of 3,000 lines", ours)


def run(bench: Bench) -> None:
    if not yardstick.is_available(bench):
        return
    shop = "Retail" if bench.quick else "Journey"
    folder = yardstick.prepare(bench, shop.lower(), bench.seed)
    beside_ease(bench, shop, folder)
    beside_als(bench, shop, folder, "basket_anon")
    beside_als(bench, shop, folder, "next_all")
    with_huge_orders(bench, shop, folder)
