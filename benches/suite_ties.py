"""Recall at 10 and exposure of one product's list, beside the simple baselines."""

import json
from pathlib import Path
from typing import Any

import yardstick
from harness import Bench

HEADER = ["Shop", "Recall", "Best baseline", "Its recall", "Ratio", "Exposure", "Kept with drafts"]


def compare(bench: Bench, shop: str, files: list[Path], requests: Path, truth: Path) -> None:
    """`files` are the products and, where the shop has any, the orders."""
    store, answers = ("--store", bench.scratch / f"{shop}-store"), bench.scratch / "answers"

    def score(text: str) -> Any:
        answers.write_text(text)
        return json.loads(yardstick.script(bench, "lists.py", "score", truth, answers).output)

    def baseline(name: str) -> float:
        run = yardstick.script(bench, "lists.py", "peer", name, files[0], requests, *files[1:])
        return float(score(run.output)["recall"])

    bench.goeswith(*store, "load", *files)
    ours = score(bench.goeswith(*store, "recommend", "--batch", requests).output)
    drafts = bench.scratch / "needs.csv"
    drafts.write_text(bench.goeswith(*store, "needs", "suggest").output)
    if len(drafts.read_text().splitlines()) > 1:
        bench.goeswith(*store, "load", drafts)
    kept = score(bench.goeswith(*store, "recommend", "--batch", requests).output)["recall"]
    names = ["llr", "lift", "cosine"] if files[1:] else ["tfidf"]
    theirs, name = max((baseline(name), name) for name in names)
    recall = ours["recall"]
    print(
        f"| {shop} | {recall:.3f} ± {ours['margin']:.3f} | {name} | {theirs:.3f} "
        f"| {recall / theirs:.2f} | {ours['exposure']:.1%} | {kept / recall:.2f} |",
        flush=True,
    )


def run(bench: Bench) -> None:
    if not yardstick.is_available(bench) or bench.data is None:
        return
    for shop in sorted((bench.data / "complements").iterdir())[: 1 if bench.quick else None]:
        files = [shop / "products.csv.gz"]
        compare(bench, shop.name, files, shop / "requests.jsonl", shop / "truth.jsonl")
    for name in ["retail"] if bench.quick else ["journey", "retail"]:
        shop = yardstick.prepare(bench, name, seed=1)
        yardstick.script(bench, "lists.py", "truth", shop)
        split = shop / "test"
        files = [shop / "products.csv", split / "train.csv"]
        compare(bench, name, files, split / "pairs.requests.jsonl", split / "pairs.truth.jsonl")
