"""Clustering and similar products, beside scikit-learn, faiss and fastcluster.

A clustering is timed alone on both sides: `fit_seconds` against the peer's call, on data that is
already in memory. `similar --batch` is timed as a whole process, against faiss's search alone.
"""

import json
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import faiss
import fastcluster
import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.metrics import calinski_harabasz_score, silhouette_score

from harness import Bench, Run, timed

Points = NDArray[np.float64]


def blobs(bench: Bench, rows: int, columns: int, groups: int, spread: float = 1.0) -> Points:
    """Round groups that overlap a little, with three decimals."""
    random = np.random.default_rng([bench.seed, rows, columns])
    rows = min(rows, 2000) if bench.quick else rows
    centres = random.normal(size=(groups, columns)) * spread * max(1.0, 8 / columns**0.5)
    points = centres[random.integers(groups, size=rows)] + random.normal(size=(rows, columns))
    return np.asarray(points.round(3))


def load(bench: Bench, points: Points) -> Path:
    """A store with a product for each row, in place of the last one."""
    table, store = bench.scratch / "points.csv", bench.scratch / "store"
    shutil.rmtree(store, ignore_errors=True)
    with table.open("w") as out:
        out.write("id," + ",".join(f"x{column}" for column in range(points.shape[1])) + "\n")
        line = "p%d" + ",%.10g" * points.shape[1] + "\n"
        out.writelines(line % (number, *row.tolist()) for number, row in enumerate(points))
    bench.goeswith("--store", store, "load", table)
    return store


def cluster(bench: Bench, store: Path, options: str) -> tuple[Run, Any]:
    def attempt() -> Run:
        run = bench.goeswith("--store", store, "cluster", "--no-scale", "--json", *options.split())
        return Run(json.loads(run.output)["fit_seconds"], run.peak_mb, run.output)

    best = bench.best(attempt)
    return best, json.loads(best.output)


def fastest(bench: Bench, peers: dict[str, Callable[[], object]]) -> tuple[str, Run]:
    def best(work: Callable[[], object]) -> Run:
        return bench.best(lambda: timed(work))

    return min(((name, best(work)) for name, work in peers.items()), key=lambda p: p[1].seconds)


def k_means(bench: Bench, points: Points, store: Path, k: int) -> None:
    single = points.astype(np.float32)
    inertias = {}

    def with_faiss() -> None:
        # By default it trains on 256 points for each centre, so all are assigned afterwards.
        model = faiss.Kmeans(points.shape[1], k, seed=bench.seed, min_points_per_centroid=1)
        model.train(single)
        inertias["faiss"] = model.assign(single)[0].sum(dtype=np.float64)

    def with_sklearn(kind: Any) -> None:
        inertias["scikit-learn"] = kind(k, n_init=1, random_state=bench.seed).fit(single).inertia_

    other = fastest(bench, {"faiss": with_faiss})
    for method, kind in [("kmeans", KMeans), ("minibatch", MiniBatchKMeans)]:
        theirs = fastest(bench, {"scikit-learn": partial(with_sklearn, kind)})
        ours, answer = cluster(bench, store, f"--method {method} -k {k}")
        excess = (f"{answer['inertia'] / of - 1:+.1%} on {name}'s" for name, of in inertias.items())
        bench.report(
            f"{method}, {len(points):,} × {points.shape[1]}, k = {k}",
            ours,
            min(theirs, other, key=lambda peer: peer[1].seconds),
            f"inertia {', '.join(excess)}; scikit-learn took {theirs[1]}",
        )


def trees(bench: Bench, points: Points, store: Path) -> None:
    found: list[Points] = []

    def attempt(function: Any, linkage: str) -> Callable[[], object]:
        return lambda: found.append(function(points, linkage))

    for linkage in ["ward", "average", "complete", "single"]:
        peers = {"fastcluster": attempt(fastcluster.linkage, linkage)}
        if linkage in ("ward", "single"):
            peers["fastcluster, vector"] = attempt(fastcluster.linkage_vector, linkage)
        peer = fastest(bench, peers)
        ours, answer = cluster(bench, store, f"--method agnes --linkage {linkage} -k 8")
        gap = np.abs(np.array(answer["heights"]) - found[-1][:, 2]).max()
        job = f"AGNES, {linkage}, {len(points):,} × {points.shape[1]}"
        bench.report(job, ours, peer, f"heights within {gap:.0e}")
    bench.report(f"DIANA, {len(points):,} rows", cluster(bench, store, "--method diana -k 8")[0])


def choice_of_k(bench: Bench, points: Points, store: Path) -> None:
    single, scores = points.astype(np.float32), {}

    def with_sklearn() -> None:
        for k in range(2, 13):
            labels = KMeans(k, n_init=1, random_state=bench.seed).fit_predict(single)
            scores[k] = silhouette_score(single, labels)

    peer = bench.best(lambda: timed(with_sklearn))
    ours, answer = cluster(bench, store, "-k 2..12")
    labels = [answer["assignments"][f"p{row}"] for row in range(len(points))]
    gap = max(
        abs(answer["silhouette"] / silhouette_score(points, labels) - 1),
        abs(answer["calinski_harabasz"] / calinski_harabasz_score(points, labels) - 1),
    )
    note = f"k = {answer['k']} and {max(scores, key=scores.__getitem__)}; indices within {gap:.0e}"
    job = f"choice of k over 2..12, {len(points):,} × {points.shape[1]}"
    bench.report(job, ours, ("scikit-learn", peer), note)


def similar(bench: Bench, kind: str, points: Points, store: Path) -> None:
    asked = np.random.default_rng(bench.seed).choice(len(points), len(points) // 40, replace=False)
    batch = bench.scratch / "batch.jsonl"
    batch.write_text("".join(f'{{"id":{row},"product":"p{row}"}}\n' for row in asked))
    scores = (points - points.mean(axis=0)) / points.std(axis=0)
    single = scores.astype(np.float32)
    index = faiss.IndexFlatL2(points.shape[1])
    index.add(single)
    found: list[Any] = []
    peer = fastest(bench, {"faiss, flat": lambda: found.append(index.search(single[asked], 11))})

    first = bench.goeswith("--store", store, "similar", "--batch", batch)
    ours = bench.best(lambda: bench.goeswith("--store", store, "similar", "--batch", batch))
    lists = [json.loads(line)["items"] for line in ours.output.splitlines()]
    rows = np.array([[int(item["id"][1:]) for item in items] for items in lists])

    def distances(rows: Any) -> Any:
        return np.sort(((scores[rows] - scores[asked, None]) ** 2).sum(axis=2), axis=1)

    worse = (distances(rows) > distances(found[0][1])[:, 1:] * (1 + 1e-6)).any(axis=1).sum()
    job = f"similar --batch, {len(asked):,} of {len(points):,} × {points.shape[1]}, {kind}"
    note = f"{worse} lists worse than faiss's; the first run, which builds the index: {first}"
    bench.report(job, ours, peer, note)


def many_words(bench: Bench) -> None:
    count, random = 2000 if bench.quick else 200_000, np.random.default_rng(bench.seed)
    table, store = bench.scratch / "words.csv", bench.scratch / "words"
    words = (random.random((count, 3)) ** 3 * 50_000).astype(int).tolist()
    rest = random.integers([500, 50_000, 900], size=(count, 3)).tolist()
    lines = (
        f"p{row},w{a}x w{b}x w{c}x,T{kind % 20} > S{kind},b{brand}x,{price + 1}\n"
        for row, ((a, b, c), (kind, brand, price)) in enumerate(zip(words, rest, strict=True))
    )
    table.write_text("id,name,category,brand,price\n" + "".join(lines))
    bench.goeswith("--store", store, "load", table)
    shop = f"{count:,} products, {'few' if bench.quick else '50,000'} brands and words"
    bench.report(f"cluster -k 20, {shop}", bench.goeswith("--store", store, "cluster", "-k", "20"))
    bench.report(f"similar --all, {shop}", bench.goeswith("--store", store, "similar", "--all"))


def labelled_sets(bench: Bench, folder: Path) -> None:
    ours, theirs, excess = 0.0, 0.0, {}
    for file in sorted(folder.glob("*.data")):
        points, k = np.loadtxt(file), len(np.unique(np.loadtxt(file.with_suffix(".labels"))))
        model = KMeans(k, n_init=10, random_state=bench.seed)
        theirs += bench.best(partial(timed, partial(model.fit, points))).seconds
        run, answer = cluster(bench, load(bench, points), f"-k {k}")
        ours += run.seconds
        excess[file.stem] = answer["inertia"] / model.inertia_ - 1
    worst = max(excess, key=excess.__getitem__)
    note = f"inertia at worst {excess[worst]:+.2%} on scikit-learn's ({worst})"
    peer = ("scikit-learn, ten starts", Run(theirs))
    bench.report(f"k-means on {len(excess)} labelled sets", Run(ours), peer, note)


def run(bench: Bench) -> None:
    points = blobs(bench, 200_000, 32, 50)
    store = load(bench, points)
    k_means(bench, points, store, 50)
    similar(bench, "in groups", points, store)
    points = blobs(bench, 200_000, 32, 1, spread=0)
    store = load(bench, points)
    similar(bench, "no groups", points, store)
    for rows, columns, k in [(1000, 32, 10), (10**6, 16, 50), (200_000, 4, 50), (25_000, 256, 50)]:
        points = blobs(bench, rows, columns, k)
        k_means(bench, points, load(bench, points), k)
    points = blobs(bench, 10_000, 16, 8)
    store = load(bench, points)
    trees(bench, points, store)
    choice_of_k(bench, points, store)
    many_words(bench)
    if bench.data:
        labelled_sets(bench, bench.data / "clustering")
