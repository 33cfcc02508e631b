"""A made-up shop of any size, as the tables that goeswith loads."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from suite_import import products

FAN_OUT = 12


@dataclass(frozen=True)
class Size:
    classes: int
    needs: int
    products: int
    order_lines: int


@dataclass(frozen=True)
class Shop:
    """`owners` are classes that have a need, and `sold` products drawn by their sales."""

    files: list[Path]
    owners: list[str]
    sold: list[str]


def write_lines(path: Path, requests: Iterable[object]) -> Path:
    path.write_text("".join(json.dumps(request) + "\n" for request in requests), encoding="utf-8")
    return path


def write_shop(folder: Path, seed: int, size: Size) -> Shop:
    """A tree of classes whose needs join the lower levels, with products in its leaves."""
    folder.mkdir()
    random = np.random.default_rng(seed)
    numbers = np.arange(size.classes)
    parents = np.where(numbers >= FAN_OUT, "c" + (numbers // FAN_OUT - 1).astype(str), "")
    classes = {"id": "c" + numbers.astype(str), "name": "Class " + numbers.astype(str)}
    tables = {"classes": pd.DataFrame(classes | {"is-a": parents})}

    first_leaf = size.classes // FAN_OUT
    is_leaf = random.random((size.needs, 2)) < 0.9
    leaves = random.integers(first_leaf, size.classes, (size.needs, 2))
    ends = np.where(is_leaf, leaves, leaves // FAN_OUT - 1)
    ends = "c" + ends[ends[:, 0] != ends[:, 1]].astype(str)
    tables["needs"] = pd.DataFrame({"id": ends[:, 0], "need": ends[:, 1]})

    homes = random.integers(first_leaf, size.classes, size.products)
    tables["products"] = products(seed, size.products, 1).assign(category="c" + homes.astype(str))

    # Orders of eight lines on average, half of them near the order's theme, with a long tail.
    count = max(size.order_lines // 8, 1)
    order = np.sort(random.integers(0, count, size.order_lines))
    rank = random.random(size.order_lines) ** 4 * size.products
    themed = (random.random(count) ** 4 * size.products)[order] + random.integers(0, 20, len(order))
    bought = np.where(random.random(len(order)) < 0.5, rank, themed).astype(int) % size.products
    if size.order_lines:
        days = pd.date_range("2026-01-01", periods=365).strftime("%Y-%m-%d").to_numpy()
        tables["orders"] = pd.DataFrame(
            {
                "order_id": order,
                "customer_id": random.integers(0, count // 6 + 1, count)[order],
                "product_id": tables["products"]["id"].to_numpy()[bought],
                "date": days[order * 365 // count],
            }
        )
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    drawn = random.choice(bought, 1000) if len(bought) else random.integers(0, size.products, 1000)
    return Shop(
        files=[folder / f"{name}.csv" for name in tables],
        owners=[str(owner) for owner in random.choice(ends[:, 0], 200)],
        sold=[f"P{number}" for number in drawn],
    )
