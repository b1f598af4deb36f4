"""What each gate is worth: Surefoot with one taken out, beside ReAct and plan-and-execute.

python -m benchmarks.ablation.run [--trials 5] [--slip 0.3] [--data DIR/tau2-retail] [--json]

No real model is asked. The demo's is scripted, and the retail one is played back.
"""

import argparse
import asyncio
import json
import logging
import sys
from pathlib import Path
from typing import Any

from benchmarks.ablation import demo, retail
from benchmarks.ablation.arms import ARMS
from benchmarks.retail.runs import Data, load_runs
from surefoot.evaluation.scenario import load_scenarios

SCENARIOS = Path(__file__).parents[2] / "examples" / "scenarios"


async def on_the_demo(args: argparse.Namespace) -> dict[str, Any]:
    scenarios, rows = load_scenarios(SCENARIOS), {}
    seeds = range(args.seed, args.seed + args.trials)
    for system in demo.SYSTEMS:
        print(f"demo: {system}", file=sys.stderr, flush=True)
        verdicts = [
            [await demo.play(system, scenario, seed, args.slip) for seed in seeds]
            for scenario in scenarios
        ]
        rows[system] = demo.summarise(verdicts)
        for scenario, trials in zip(scenarios, verdicts, strict=True):
            if args.explain and (failed := [v for v in trials if not v.passed]):
                print(f"  {scenario.name}: {len(failed)}, {failed[0]}", file=sys.stderr)
    title = (
        f"{len(scenarios)} demo scenarios, {args.trials} trials each. "
        f"The model is scripted, and slips at {args.slip:.0%} of forks."
    )
    return {"title": title, "rows": rows}


async def on_retail(args: argparse.Namespace) -> dict[str, Any]:
    data, runs, rows = Data.load(args.data), load_runs(args.data / "runs.jsonl"), {}
    sample = retail.sample_of(runs, args.sample, args.seed)
    for system in ARMS:
        print(f"retail: {system}", file=sys.stderr, flush=True)
        rows[system] = await retail.measure(system, sample, data)
    title = (
        f"{len(sample)} of {len(runs)} recorded retail runs, "
        f"{sum(bool(run.bad_writes) for run in sample)} of them with a write that the recorded "
        "backend rejected. The model is played back."
    )
    return {"title": title, "rows": rows}


def table(title: str, rows: dict[str, dict[str, Any]]) -> str:
    headings = ["system", *next(iter(rows.values()))]
    cells = [headings, ["---"] * len(headings), *([s, *row.values()] for s, row in rows.items())]
    return "\n".join([title, "", *(f"| {' | '.join(map(str, row))} |" for row in cells)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5, help="of each scenario; 0 skips the demo")
    parser.add_argument("--slip", type=float, default=0.3, help="the chance of a slip at a fork")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", type=Path, help="the tau2-retail folder, for the second table")
    parser.add_argument("--sample", type=int, default=30, help="how many retail runs to play")
    parser.add_argument("--explain", action="store_true", help="list failed scenarios on stderr")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    if args.trials < 0 or args.sample < 1 or not 0 <= args.slip <= 1:
        parser.error("--trials can't be negative, --sample is at least 1, and --slip from 0 to 1")
    if args.data and not (args.data / "runs.jsonl").is_file():
        parser.error(f"there is no runs.jsonl in {args.data}")
    logging.getLogger("surefoot").setLevel(logging.ERROR)  # ungated tools raise, as they may
    parts = {"demo": args.trials and on_the_demo, "retail": args.data and on_retail}
    tables = {name: asyncio.run(part(args)) for name, part in parts.items() if part}
    print(json.dumps(tables) if args.json else "\n\n".join(table(**t) for t in tables.values()))


if __name__ == "__main__":
    main()
