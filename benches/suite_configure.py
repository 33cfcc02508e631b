"""The configurator beside OR-Tools CP-SAT, on the BuildCores parts with seeded prices."""

import csv
import gzip
import json
import random
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ortools.sat.python import cp_model

from harness import Bench, Run, timed

NEEDS = "id,name,is-a,need\npc,PC,,cpu;board;ram;case;psu;gpu;cooler\n"
RULES = """class,attribute,test,other_class,other_attribute,factor,plus
cpu,socket,equals,board,socket,,
cpu,socket,in,cooler,sockets,,
board,memory_type,in,cpu,memory_types,,
ram,memory_type,equals,board,memory_type,,
ram,module,in,board,modules,,
board,form_factor,in,case,form_factors,,
ram,sticks,at_most,board,slots,,
ram,capacity,at_most,board,max_memory,,
ram,buffering,equals,board,buffering,,
cooler,height,at_most,case,max_height,,
psu,psu_form,in,case,psu_forms,,
gpu,length,at_most,case,max_length,,
cpu,power,sum_at_most,psu,wattage,1.25,75
gpu,power,sum_at_most,psu,wattage,1.25,
"""
FILES = {
    "cpu": "CPU",
    "board": "Motherboard",
    "ram": "RAM",
    "case": "PCCase",
    "psu": "PSU",
    "gpu": "GPU",
    "cooler": "CPUCooler",
}
# The data says nothing of a board's slots, and nearly all take full-size modules.
MODULES = ["288-pin DIMM", "240-pin DIMM", "184-pin DIMM"]


@dataclass
class Part:
    id: str
    name: str
    kind: str
    cents: int
    values: dict[str, Any]


def attributes(kind: str, part: dict[str, Any]) -> tuple[dict[str, Any], float]:
    """What the rules read of a part, and the size that its price grows with."""
    get, memory = part.get, part.get("memory")
    if kind == "cpu":
        specs, cores = part["specifications"], part["cores"]["total"] or 1
        types = (specs.get("memory") or {}).get("types")
        values = {"socket": get("socket"), "memory_types": types, "power": specs.get("tdp")}
        return values | {"cores": cores}, 40 + 25 * cores
    if kind == "board":
        values = {"socket": get("socket"), "form_factor": get("form_factor"), "modules": MODULES}
        limits = {"memory_type": "ram_type", "slots": "slots", "max_memory": "max"}
        values |= {name: (memory or {}).get(key) for name, key in limits.items()}
        return values | {
            "buffering": "Registered" if get("socket") == "sTR5" else "Unbuffered"
        }, 150
    if kind == "ram":
        values = {"memory_type": get("ram_type"), "module": get("form_factor")}
        values |= {"sticks": (get("modules") or {}).get("quantity"), "buffering": get("registered")}
        return values | {"capacity": get("capacity")}, 10 + 3 * (get("capacity") or 1)
    if kind == "case":
        usual = ["ATX"] if "Tower" in (get("form_factor") or "") else None
        return {
            "form_factors": get("supported_motherboard_form_factors"),
            "psu_forms": get("supported_power_supply_form_factors") or usual,
            "max_length": get("max_video_card_length"),
            "max_height": get("max_cpu_cooler_height"),
        }, 100
    if kind == "psu":
        return {"wattage": get("wattage"), "psu_form": get("form_factor")}, (
            get("wattage") or 0
        ) / 8 + 20
    if kind == "gpu":
        values = {"power": get("tdp"), "length": get("length"), "vram": round(memory or 0)}
        return values, 40 + 45 * (memory or 1)
    # The cases do not say which radiators they take, so only air coolers are known to fit.
    height = None if get("water_cooled") else get("height")
    return {"sockets": get("cpu_sockets"), "height": height}, 50


def read_parts(folder: Path, rng: random.Random, step: int) -> list[Part]:
    parts = []
    for kind, name in FILES.items():
        with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
            for record in list(map(json.loads, file))[::step]:
                values, usual = attributes(kind, record)
                # A stated 0, such as 0 W, is a missing value.
                values = {key: value for key, value in values.items() if value}
                cents = round(100 * usual * rng.uniform(0.6, 1.8))
                label = record["metadata"]["name"]
                parts.append(Part(record["opendb_id"], label, kind, cents, values))
    return parts


def write_shop(folder: Path, parts: list[Part]) -> None:
    folder.mkdir()
    (folder / "classes.csv").write_text(NEEDS + "".join(f"{kind},{kind},,\n" for kind in FILES))
    (folder / "rules.csv").write_text(RULES)
    columns = sorted({key for part in parts for key in part.values})
    with (folder / "parts.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "name", "category", "price", *columns])
        for part in parts:
            values = (part.values.get(column, "") for column in columns)
            cells = [";".join(value) if isinstance(value, list) else value for value in values]
            table.writerow([part.id, part.name, part.kind, part.cents / 100, *cells])


def tokens(value: Any) -> set[str]:
    items = value if isinstance(value, list) else [value]
    return {item.lower().replace(" ", "").replace("-", "") for item in items}


def cp_sat(parts: list[Part], prefer: str | None, budget: int | None) -> tuple[int, int, Run]:
    """The best score, its lowest total in cents, and the time in the solver alone."""
    rules = list(csv.DictReader(RULES.splitlines()))
    sides = {(r["class"], r["attribute"]) for r in rules}
    sides |= {(r["other_class"], r["other_attribute"]) for r in rules}
    model = cp_model.CpModel()
    chosen: dict[str, list[tuple[Part, cp_model.IntVar]]] = defaultdict(list)
    for part in parts:
        if all(key in part.values for kind, key in sides if kind == part.kind):
            chosen[part.kind].append((part, model.new_bool_var(part.id)))
    for options in chosen.values():
        model.add_exactly_one(flag for _, flag in options)

    def amount(kind: str, key: str, scale: int = 100) -> cp_model.LinearExpr:
        weights = [round(scale * part.values.get(key, 0)) for part, _ in chosen[kind]]
        return cp_model.LinearExpr.weighted_sum([flag for _, flag in chosen[kind]], weights)

    def holders(kind: str, key: str) -> dict[str, list[cp_model.IntVar]]:
        found = defaultdict(list)
        for part, flag in chosen[kind]:
            for token in tokens(part.values[key]):
                found[token].append(flag)
        return found

    # One constraint for each value, which is far smaller than one for each pair of parts.
    for rule in (rule for rule in rules if rule["test"] in ("equals", "in")):
        right = holders(rule["other_class"], rule["other_attribute"])
        for token, flags in holders(rule["class"], rule["attribute"]).items():
            model.add(cp_model.LinearExpr.sum(flags) <= cp_model.LinearExpr.sum(right[token]))
    for rule in (rule for rule in rules if rule["test"] == "at_most"):
        limit = amount(rule["other_class"], rule["other_attribute"])
        model.add(amount(rule["class"], rule["attribute"]) <= limit)
    load = amount("cpu", "power", 125) + amount("gpu", "power", 125) + 7500
    model.add(load <= amount("psu", "wattage"))

    every = [option for options in chosen.values() for option in options]
    flags = [flag for _, flag in every]
    total = cp_model.LinearExpr.weighted_sum(flags, [part.cents for part, _ in every])
    merits = [round(part.values.get(prefer or "", 0)) for part, _ in every]
    score = cp_model.LinearExpr.weighted_sum(flags, merits)
    if budget:
        model.add(total <= 100 * budget)
    model.minimize(total - (100 * (budget or 0) + 1) * score)

    def attempt(**settings: int) -> tuple[int, int, Run]:
        solver = cp_model.CpSolver()
        for name, value in settings.items():
            setattr(solver.parameters, name, value)
        solver.parameters.max_time_in_seconds = 20
        ends = []
        took = timed(lambda: ends.append(solver.solve(model)))
        if ends != [cp_model.OPTIMAL]:
            return 0, 0, Run(float("inf"))
        return solver.value(score), solver.value(total), took

    # Its presolve takes longer than the search on this model, so it also runs without.
    plain = {
        "num_workers": 1,
        "cp_model_presolve": False,
        "cp_model_probing_level": 0,
        "symmetry_level": 0,
    }
    attempts = [attempt(**settings) for settings in ({}, plain) for _ in range(3)]
    return min(attempts, key=lambda outcome: outcome[2].seconds)


def run(bench: Bench) -> None:
    if not bench.data:
        return
    folder = bench.data / "pc/buildcores"
    parts = read_parts(folder, random.Random(bench.seed), 20 if bench.quick else 1)
    shop, store = bench.scratch / "pc-parts", bench.scratch / "configure-store"
    write_shop(shop, parts)
    bench.goeswith("--store", store, "load", shop)
    by_id = {part.id: part for part in parts}
    for prefer, budget in [(None, None), ("cores", 1000), ("vram", 1500)]:
        wish = ["--prefer", prefer, "--budget", str(budget)] if prefer else ["--cheapest"]
        arguments = ["--store", str(store), "configure", "pc", "--json", *wish]
        ours = min((bench.goeswith(*arguments) for _ in range(3)), key=lambda run: run.seconds)
        answer = json.loads(ours.output)
        merit = sum(by_id[item["id"]].values.get(prefer or "", 0) for item in answer["items"])
        *best, theirs = cp_sat(parts, prefer, budget)
        if best != [merit, round(100 * answer["total"])] or not answer["optimal"]:
            raise RuntimeError(f"CP-SAT has {best}, and goeswith {merit} for {answer['total']}")
        job = f"configure {' '.join(wish)}, {len(parts):,} parts"
        note = "same optimum; our whole process with two alternatives, its solver alone"
        bench.report(job, ours, ("CP-SAT", theirs), note)
