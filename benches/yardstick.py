"""The Journey and Retail shops, split by the scripts in `accuracy/`."""

import sys
from pathlib import Path

from harness import Bench, Run, measure

SCRIPTS = Path(__file__).parent / "accuracy"


def script(bench: Bench, name: str, *args: str | Path) -> Run:
    return measure([sys.executable, "-B", SCRIPTS / name, *args])


def is_available(bench: Bench) -> bool:
    if bench.data is None:
        print("Skipped: set GOESWITH_TEST_DATA.")
    return bench.data is not None


def prepare(bench: Bench, shop: str, seed: int) -> Path:
    """A folder with `products.csv`, and the split in `test/`."""
    folder = bench.scratch / shop
    assert bench.data is not None
    invoices = [bench.data / "online-retail" / "invoices.csv.gz"] if shop == "retail" else []
    script(bench, f"prepare_{shop}.py", folder, *invoices)
    options: list[str | Path] = ["--seed", str(seed), "--limit", "300" if bench.quick else "3000"]
    if shop == "journey":
        options += ["--products", folder / "products.csv"]
    script(bench, "split.py", folder / "orders.csv", folder / "test", *options)
    return folder
