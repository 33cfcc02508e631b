"""The Journey and Retail shops, split by the scripts in `accuracy/` beside the test data."""

import sys
from pathlib import Path

from harness import Bench, Run, measure


def script(bench: Bench, name: str, *args: str | Path) -> Run:
    assert bench.data is not None
    return measure([sys.executable, "-B", bench.data.parent / "accuracy" / name, *args])


def is_available(bench: Bench) -> bool:
    found = bench.data is not None and (bench.data.parent / "accuracy").is_dir()
    if not found:
        print("Skipped: set GOESWITH_TEST_DATA to a folder that has `accuracy/` beside it.")
    return found


def prepare(bench: Bench, shop: str, seed: int) -> Path:
    """A folder with `products.csv`, and the split in `test/`."""
    folder = bench.scratch / shop
    script(bench, f"prepare_{shop}.py", folder)
    options: list[str | Path] = ["--seed", str(seed), "--limit", "300" if bench.quick else "3000"]
    if shop == "journey":
        options += ["--products", folder / "products.csv"]
    script(bench, "split.py", folder / "orders.csv", folder / "test", *options)
    return folder
