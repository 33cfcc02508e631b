"""What every benchmark shares: timing a process, and the table of results."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Run:
    """One measurement. `peak_mb` is 0 where only time was taken."""

    seconds: float
    peak_mb: float = 0.0
    output: str = ""

    def __str__(self) -> str:
        took = f"{self.seconds:.2f} s" if self.seconds >= 0.1 else f"{self.seconds * 1000:.3g} ms"
        return f"{took}, {self.peak_mb:.0f} MB" if self.peak_mb else took


def measure(command: Command, ok: Sequence[int] = (0,)) -> Run:
    """Wall time, peak memory and standard output of a whole process."""
    with tempfile.TemporaryFile("w+") as out, tempfile.NamedTemporaryFile("r") as usage:
        # GNU time starts the child, which would otherwise inherit this process's peak memory.
        timed = ["time", "--quiet", "-f", "%M", "-o", usage.name, *map(str, command)]
        start = time.perf_counter()
        done = subprocess.run(timed, stdout=out, stderr=subprocess.PIPE, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode not in ok:
            raise RuntimeError(f"{timed[6:]} exited with {done.returncode}: {done.stderr[-2000:]}")
        out.seek(0)
        return Run(seconds, int(usage.read()) / 1024, out.read())


def timed(work: Callable[[], object]) -> Run:
    """Wall time of a call in this process."""
    start = time.perf_counter()
    work()
    return Run(time.perf_counter() - start)


@cache
def library_timer() -> str:
    if given := os.environ.get("GOESWITH_TIMER"):
        return given
    build = ["cargo", "build", "--release", "--bench", "library", "--message-format", "json"]
    built = subprocess.run(build, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout
    messages = [json.loads(line) for line in built.splitlines()]
    return str(
        next(m["executable"] for m in messages if "bench" in m.get("target", {}).get("kind", []))
    )


@dataclass
class Bench:
    """Handed to each suite's `run`. `quick` asks for small inputs, to check that it works."""

    scratch: Path
    seed: int
    quick: bool
    data: Path | None
    binary: Path = Path(os.environ.get("GOESWITH_BIN", ROOT / "target/release/goeswith"))
    rows: list[str] = field(default_factory=list)

    def goeswith(self, *args: str | Path, ok: Sequence[int] = (0,)) -> Run:
        return measure([self.binary, *args], ok)

    def from_files(self, store: Path, files: Sequence[Path], *command: str | Path) -> Run:
        """A load into a new store, and then `command`, as one measurement."""
        shutil.rmtree(store, ignore_errors=True)
        load = self.goeswith("--store", store, "load", *files)
        answer = self.goeswith("--store", store, *command)
        return Run(load.seconds + answer.seconds, max(load.peak_mb, answer.peak_mb))

    def library(self, store: Path, operation: str, requests: Path, threads: int = 1) -> Run:
        """The time of one answer through the library; see `library.rs`."""
        return Run(
            float(measure([library_timer(), store, operation, requests, str(threads)]).output)
        )

    def python(self, script: str, *args: str | Path) -> Run:
        return measure([sys.executable, "-c", script, *args])

    @property
    def attempts(self) -> int:
        return 1 if self.quick else 3

    def best(self, attempt: Callable[[], Run]) -> Run:
        """The fastest of three attempts, for us and for peers alike."""
        runs = [attempt() for _ in range(self.attempts)]
        return min(runs, key=lambda run: run.seconds)

    def report(
        self, job: str, ours: Run, peer: tuple[str, Run] | None = None, note: str = ""
    ) -> None:
        """Print a Markdown row: job, goeswith, peer, its figure, ratio, note."""
        name, theirs = (peer[0], str(peer[1])) if peer else ("", "")
        ratio = f"{peer[1].seconds / ours.seconds:.3g}×" if peer else ""
        self.rows.append(f"| {job} | {ours} | {name} | {theirs} | {ratio} | {note} |")
        print(self.rows[-1], flush=True)
