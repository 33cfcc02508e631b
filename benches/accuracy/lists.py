"""Judge the list that a product's page shows: what goes with this one product.

  lists.py truth SHOP                        write SHOP/test/pairs.{requests,truth}.jsonl
  lists.py peer NAME PRODUCTS REQUESTS [ORDERS]   print a peer's answers
  lists.py score TRUTH ANSWERS               print recall and exposure as JSON

F1 on baskets rewards best sellers, since they are in every basket. Here a product
counts only if it has a particular tie to the one asked about: people put the two in
a bundle, or later orders hold them together far more often than chance would.
Products of the same category never count.
"""

import hashlib
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import poisson
from sklearn.feature_extraction.text import TfidfVectorizer

LENGTH = 10
SHOWN = 4  # the places that a page shows without scrolling
ANCHORS = 1500
MIN_ANCHOR_ORDERS, MIN_PAIR_ORDERS, MIN_LIFT, MAX_P = 10, 3, 3, 1e-3

Row = dict[str, Any]


def read_table(path: str | Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def read_lines(path: str | Path) -> list[Row]:
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def as_lines(rows: Iterable[Row]) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)


def other_category(products: pd.DataFrame, anchors: np.ndarray) -> np.ndarray:
    """Anchors by products. A product with no category is one of its own."""
    codes = pd.factorize(products.category.where(products.category != "", products.id))[0]
    return codes[anchors, None] != codes


def incidence(orders: pd.DataFrame, products: pd.DataFrame) -> sparse.csr_matrix:
    lines = orders.drop_duplicates(["order_id", "product_id"])
    rows, columns = (
        pd.factorize(lines.order_id)[0],
        pd.Index(products.id).get_indexer(lines.product_id),
    )
    ones = np.ones(len(lines), np.float32)
    return sparse.csr_matrix((ones, (rows, columns)), shape=(rows.max() + 1, len(products)))


def together(baskets: sparse.csr_matrix, anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How often each pair was ordered, and how often baskets of those sizes would hold it by chance."""
    sales, sizes = baskets.sum(0).A1, baskets.sum(1).A1
    with_anchor = baskets[:, anchors].T
    return (with_anchor @ baskets).toarray(), np.outer(
        with_anchor @ (sizes - 1), sales / sales.sum()
    )


def find_ties(
    products: pd.DataFrame, orders: pd.DataFrame, most: int
) -> tuple[list[str], list[Row]]:
    """Up to `most` products that sold enough, and a truth line for each of those that has ties."""
    baskets, ids = incidence(orders, products), products.id.to_numpy()
    sold = np.flatnonzero(baskets.sum(0).A1 >= MIN_ANCHOR_ORDERS)
    chosen = np.array(sorted(sold, key=lambda n: hashlib.sha256(ids[n].encode()).digest())[:most])
    wanted: list[Row] = []
    for anchors in np.array_split(chosen, len(chosen) // 500 + 1):
        seen, chance = together(baskets, anchors)
        tied = (
            (seen >= MIN_PAIR_ORDERS)
            & (seen >= MIN_LIFT * chance)
            & other_category(products, anchors)
        )
        tied[tied] = poisson.sf(seen[tied] - 1, chance[tied]) < MAX_P
        wanted += (
            {"id": ids[n], "items": list(ids[row])}
            for n, row in zip(anchors, tied, strict=True)
            if row.any()
        )
    return list(ids[chosen]), wanted


def truth(shop: str) -> None:
    folder = Path(shop)
    products, orders = read_table(folder / "products.csv"), read_table(folder / "orders.csv")
    later = orders[~orders.order_id.isin(read_table(folder / "test/train.csv").order_id)]
    anchors, wanted = find_ties(products, later, ANCHORS)
    requests = ({"id": anchor, "basket": [anchor]} for anchor in anchors)
    (folder / "test/pairs.requests.jsonl").write_text(as_lines(requests))
    (folder / "test/pairs.truth.jsonl").write_text(as_lines(wanted))


def peer(name: str, products_path: str, requests_path: str, orders_path: str | None = None) -> None:
    products, requests = read_table(products_path), read_lines(requests_path)
    ids = products.id.to_numpy()
    anchors = pd.Index(ids).get_indexer([request["basket"][0] for request in requests])
    if orders_path is None:
        assert name == "tfidf", "the other peers need orders"
        words = TfidfVectorizer(sublinear_tf=True).fit_transform(
            products.name + " " + products.category
        )
        scores = (words[anchors] @ words.T).toarray()
    else:
        baskets = incidence(read_table(orders_path), products)
        (seen, chance), sales = together(baskets, anchors), baskets.sum(0).A1
        measures: dict[str, Callable[[], np.ndarray]] = {
            "confidence": lambda: seen,
            "cosine": lambda: seen / np.sqrt(np.outer(sales[anchors], sales) + 1),
            "llr": lambda: np.where(
                seen > chance, seen * np.log((seen + 1e-9) / (chance + 1e-9)) - seen + chance, 0
            ),
            "lift": lambda: seen / (chance + 2),
        }
        scores = measures[name]()
    best = np.argsort(
        -np.where(other_category(products, anchors), scores, -1), axis=1, kind="stable"
    )[:, :LENGTH]
    answers = (
        {"id": ask["id"], "items": [{"id": ids[n]} for n in row]}
        for ask, row in zip(requests, best, strict=True)
    )
    sys.stdout.write(as_lines(answers))


def score(truth_path: str, answers_path: str) -> None:
    """Recall is hits over the most that a list could have. Exposure is the largest share of lists that show one product."""
    lists = {
        row["id"]: [item["id"] for item in row.get("items", [])][:LENGTH]
        for row in read_lines(answers_path)
    }
    recalls = [
        len(set(row["items"]) & set(lists.get(row["id"], []))) / min(LENGTH, len(row["items"]))
        for row in read_lines(truth_path)
    ]
    shown = Counter(item for items in lists.values() for item in items[:SHOWN])
    margin = 1.96 * stdev(recalls) / len(recalls) ** 0.5
    figures = {
        "recall": fmean(recalls),
        "margin": margin,
        "exposure": max(shown.values(), default=0) / len(lists),
    }
    print(json.dumps({name: round(value, 4) for name, value in figures.items()}))


if __name__ == "__main__":
    commands: dict[str, Callable[..., None]] = {"truth": truth, "peer": peer, "score": score}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
