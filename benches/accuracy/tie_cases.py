"""Write the cases that `benches/fit_ties.rs` fits the general weights of `complete` to.

SHOPS holds `journey` and `retail`, prepared and split. Their test orders are only scored: the
cases that are fitted to come from earlier orders, whole, thinned and left out altogether.
"""

import argparse
from pathlib import Path

import lists
import pandas as pd
from split import TEST_PERIOD, sample

# The share of the orders that is kept, and how much the case counts in the fit.
THINNED = {"whole": (1.0, 1.5), "tenth": (0.1, 0.4), "young": (0.01, 0.3), "none": (0.0, 0.3)}


def write_case(folder: Path, files: list[Path], truth: str, factor: float) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "files.txt").write_text("".join(f"{file.resolve()}\n" for file in files))
    (folder / "truth.jsonl").write_text(truth)
    (folder / "factor.txt").write_text(f"{factor}\n")


def write_period(
    folder: Path, products: Path, early: pd.DataFrame, ties: list[lists.Row], factor: float
) -> None:
    files = [products, folder / "orders.csv"] if len(early) else [products]
    write_case(folder, files, lists.as_lines(ties), factor)
    if len(early):
        early.to_csv(files[1], index=False)


def write_shop(cases: Path, shop: Path) -> None:
    products, train = shop / "products.csv", shop / "test" / "train.csv"
    tested = (shop / "test" / "pairs.truth.jsonl").read_text()
    write_case(cases / f"{shop.name}-test", [products, train], tested, 0.0)
    table, orders = lists.read_table(products), lists.read_table(train)
    dates = pd.to_datetime(orders.date)
    is_early = dates < dates.max() - TEST_PERIOD
    early, (_, ties) = orders[is_early], lists.find_ties(table, orders[~is_early], most=4000)
    for variant, (share, factor) in THINNED.items():
        # Journey's names are its categories, so with no orders it teaches nothing about words.
        if share or table.category.eq("").all():
            kept = early[early.order_id.isin(sample(variant, early.order_id.unique(), share))]
            some = ties if share == 1 else ties[:1000]
            write_period(cases / f"{shop.name}-{variant}", products, kept, some, factor)
    # A small shop has few customers, and a new one a short past.
    few = orders.customer_id.isin(sample("few", orders.customer_id.unique(), 0.15))
    spring = dates.min() + 2 * TEST_PERIOD
    for variant, before, after in [
        ("small", few & is_early, few & ~is_early),
        ("new", dates < spring, dates.between(spring, spring + TEST_PERIOD)),
    ]:
        _, ties = lists.find_ties(table, orders[after], most=2000)
        write_period(cases / f"{shop.name}-{variant}", products, orders[before], ties, 0.5)


def write_groceries(folder: Path, data: Path) -> None:
    items, baskets = lists.read_table(data / "items.csv"), lists.read_table(data / "baskets.csv")
    names = items.labels.str.strip()
    table = pd.DataFrame({"id": names, "name": names})
    table["category"] = items.level1 + " > " + items.level2
    orders = pd.DataFrame({"order_id": baskets.basket, "product_id": baskets["item"].str.strip()})
    folder.mkdir(parents=True, exist_ok=True)
    table.to_csv(folder / "products.csv", index=False)
    is_early = orders.order_id.astype(int) <= 5000
    _, ties = lists.find_ties(table, orders[~is_early], most=len(table))
    write_period(folder, folder / "products.csv", orders[is_early], ties, 0.1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder that holds `complements` and `groceries`"
    )
    parser.add_argument("shops", type=Path)
    parser.add_argument("cases", type=Path)
    args = parser.parse_args()
    for shop in sorted((args.data / "complements").iterdir()):
        truth = (shop / "truth.jsonl").read_text()
        write_case(args.cases / f"{shop.name}-none", [shop / "products.csv.gz"], truth, 1.0)
    for name in ["journey", "retail"]:
        write_shop(args.cases, args.shops / name)
    write_groceries(args.cases / "groceries-whole", args.data / "groceries")


if __name__ == "__main__":
    main()
