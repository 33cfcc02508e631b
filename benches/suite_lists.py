"""From files to every product's list, beside sparse top-k TF-IDF and implicit's item neighbours.

All are whole processes that write ten ids for each product. Ours also writes a store and reasons.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import yardstick
from harness import Bench

WRITE = """
ids = products.id.to_numpy()
for row, id in enumerate(ids):
    print(id, *ids[near.indices[near.indptr[row] : near.indptr[row + 1]]])
"""
READ = """
import os, sys
import numpy as np, pandas as pd
products = pd.read_csv(sys.argv[1], dtype=str, keep_default_na=False)
"""
TFIDF = """
from sklearn.feature_extraction.text import TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn
# Words in over a twentieth of the names tell little, and would take most of the time.
words = TfidfVectorizer(sublinear_tf=True, max_df=0.05, dtype=np.float32)
words = words.fit_transform(products.name + " " + products.category)
near = sp_matmul_topn(words, words.T.tocsr(), 11, sort=True, n_threads=os.cpu_count())
"""
NEIGHBOURS = """
from implicit.nearest_neighbours import CosineRecommender
from scipy import sparse
lines = pd.read_csv(sys.argv[2], dtype=str, usecols=["order_id", "product_id"])
rows, columns = lines.order_id.factorize()[0], pd.Index(products.id).get_indexer(lines.product_id)
orders = sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), (rows.max() + 1, len(products)))
model = CosineRecommender(K=11)
model.fit(orders, show_progress=False)
near = model.similarity
"""


def compare(bench: Bench, job: str, files: list[Path]) -> None:
    name, script = ("implicit", NEIGHBOURS) if files[1:] else ("sparse_dot_topn", TFIDF)
    peer = bench.best(lambda: bench.python(READ + script + WRITE, *files))
    ours = bench.best(
        lambda: bench.from_files(bench.scratch / "store", files, "recommend", "--all")
    )
    bench.report(job, ours, (name, peer))


def write_catalogue(bench: Bench, real: pd.DataFrame, count: int) -> Path:
    """Real names up to their number; beyond it, each starts as one name and ends as another."""
    random, path = np.random.default_rng(bench.seed), bench.scratch / "products.csv"
    table = real.sample(count, replace=count > len(real), random_state=random)
    if count > len(real):
        ends = real.name.sample(count, replace=True, random_state=random).str.split().str[-3:]
        table["name"] = (
            table.name.str.split().str[:5].str.join(" ") + " " + ends.str.join(" ").array
        )
    table.assign(id=[f"P{number}" for number in range(count)]).to_csv(path, index=False)
    return path


def run(bench: Bench) -> None:
    if not yardstick.is_available(bench) or bench.data is None:
        return
    files = sorted(bench.data.glob("complements/*/products.csv.gz"))
    tables = (pd.read_csv(file, dtype=str, keep_default_na=False) for file in files)
    real = pd.concat(tables, ignore_index=True)[["id", "name", "category"]]
    for count in [3000] if bench.quick else [3000, 200_000]:
        compare(bench, f"{count:,} products, no orders", [write_catalogue(bench, real, count)])
    for shop in ["Retail"] if bench.quick else ["Retail", "Journey"]:
        folder = yardstick.prepare(bench, shop.lower(), bench.seed)
        compare(bench, shop, [folder / "products.csv", folder / "orders.csv"])
