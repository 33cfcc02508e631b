"""F1 at 10 on each task, beside the best recorded peer, scored by the outside scorer.

The peers' figures are for the split of seed 1, so this suite uses that seed and no other.
"""

import json
from pathlib import Path

import yardstick
from harness import Bench

TRAINING = {"cold_anchor": "train_cold", "cold_target": "train_cold", "young": "train_young"}


def options(task: str, split: Path) -> list[str | Path]:
    filters: dict[str, list[str | Path]] = {
        "next_explore": ["--unseen"],
        "cold_target": ["--only", split / "cold_products.txt"],
    }
    return ["--strategy", "complete" if task == "complement" else "likely", *filters.get(task, [])]


def run(bench: Bench) -> None:
    if not yardstick.is_available(bench) or bench.data is None:
        return
    lines = (bench.data.parent / "accuracy" / "peers.jsonl").read_text().splitlines()
    peers = sorted(map(json.loads, lines), key=lambda peer: peer["f1"])
    best = {(peer["shop"], peer["task"]): peer for peer in peers}
    for shop in ["retail"] if bench.quick else ["journey", "retail"]:
        folder = yardstick.prepare(bench, shop, seed=1)
        split, answers = folder / "test", folder / "answers.jsonl"
        for task in sorted(task for of, task in best if of == shop):
            training = TRAINING.get(task, "train")
            store = ("--store", folder / training)
            if not store[1].exists():
                bench.goeswith(*store, "load", folder / "products.csv", split / f"{training}.csv")
            requests = split / f"{task}.requests.jsonl"
            ours = bench.goeswith(*store, "recommend", "--batch", requests, *options(task, split))
            answers.write_text(ours.output)
            scored = yardstick.script(bench, "score.py", split / f"{task}.truth.jsonl", answers)
            f1, peer = json.loads(scored.output)["product"]["f1"], best[shop, task]
            note = (
                f"F1 {f1['mean']:.4f} ± {f1['margin']:.4f}; "
                f"{f1['mean'] / peer['f1']:.2f}× {peer['peer']} ({peer['f1']:.4f})"
            )
            bench.report(f"{shop}, {task}", ours, note=note)
