"""Time goeswith beside its peers and print Markdown tables. Each `suite_NAME.py` is a suite."""

import argparse
import importlib
import os
import secrets
import tempfile
from pathlib import Path

# These pin OpenBLAS to an old kernel on some machines, which would slow the peers.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)

from harness import Bench

HEADER = ["Job", "goeswith", "Peer", "Peer's figure", "Ratio", "Note"]
SUITES = sorted(
    path.stem.removeprefix("suite_") for path in Path(__file__).parent.glob("suite_*.py")
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"default: all of {', '.join(SUITES)}")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: new")
    parser.add_argument("--quick", action="store_true", help="small inputs, one attempt")
    args = parser.parse_args()
    data = os.environ.get("GOESWITH_TEST_DATA")
    print(f"Seed {args.seed}, {os.cpu_count()} cores")
    for name in args.suites or SUITES:
        suite = importlib.import_module(f"suite_{name}")
        header = getattr(suite, "HEADER", HEADER)
        print(f"\n### {name}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(Path(scratch), args.seed, args.quick, Path(data) if data else None)
            suite.run(bench)


if __name__ == "__main__":
    main()
