"""F1 at 10 of `likely` on each task, beside the best peer for that task.

The peers and their settings were chosen for the split of seed 1, so this suite uses no other.
"""

import json
from pathlib import Path
from typing import Any

import yardstick
from harness import Bench

HEADER = ["Shop", "Task", "goeswith", "Best peer", "Its F1", "Ratio"]
TRAINING = {"cold_anchor": "train_cold", "cold_target": "train_cold", "young": "train_young"}


def options(task: str, split: Path) -> list[str | Path]:
    filters: dict[str, list[str | Path]] = {
        "complement": ["--other-classes"],
        "next_explore": ["--unseen"],
        "cold_target": ["--only", split / "cold_products.txt"],
    }
    return ["--strategy", "likely", *filters.get(task, [])]


def f1(bench: Bench, truth: Path, answers: Path) -> Any:
    return json.loads(yardstick.script(bench, "score.py", truth, answers).output)["product"]["f1"]


def run(bench: Bench) -> None:
    if not yardstick.is_available(bench):
        return
    lines = (yardstick.SCRIPTS / "best_peers.jsonl").read_text().splitlines()
    for shop in ["retail"] if bench.quick else ["journey", "retail"]:
        folder = yardstick.prepare(bench, shop, seed=1)
        products, split, answers = folder / "products.csv", folder / "test", folder / "answers"
        for best in (best for best in map(json.loads, lines) if best["shop"] == shop):
            task, peer, settings = best["task"], best["peer"], json.dumps(best["settings"])
            training, truth = TRAINING.get(task, "train"), split / f"{task}.truth.jsonl"
            store = ("--store", folder / training)
            if not store[1].exists():
                bench.goeswith(*store, "load", products, split / f"{training}.csv")
            batch = ("recommend", "--batch", split / f"{task}.requests.jsonl")
            answers.write_text(bench.goeswith(*store, *batch, *options(task, split)).output)
            ours = f1(bench, truth, answers)
            files = (products, split, answers)
            yardstick.script(bench, "peers.py", peer, task, *files, "--settings", settings)
            mean, theirs = ours["mean"], f1(bench, truth, answers)["mean"]
            figures = f"{mean:.3f} ± {ours['margin']:.3f} | {peer} | {theirs:.3f}"
            print(f"| {shop} | `{task}` | {figures} | {mean / theirs:.2f} |", flush=True)
