"""Refund sessions under races, kills, hangs and deploys, judged by the backend's records.

pip install -r benchmarks/requirements.txt
python -m benchmarks.chaos.run --postgres postgresql://localhost/scratch

The contender `channel` is Surefoot through `receive` and `on_message`.
Exits with 1 if Surefoot shows any fault, if too few kills landed, or if a run ran out of time.
"""

import argparse
import asyncio
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from benchmarks.chaos.fleet import Setup, preload
from benchmarks.chaos.shop import Shop
from benchmarks.chaos.trial import Stalls, Trial
from benchmarks.scratch import scratch_schema
from tests.checkpoints.servers import Proxy

CONTENDERS = {
    "surefoot": "benchmarks.chaos.ours",
    "channel": "benchmarks.chaos.ours",
    "no-ledger": "benchmarks.chaos.ours",
    "langgraph": "benchmarks.chaos.stock",
}


def main() -> int:
    options = parse()
    # The fork server finds modules by its environment, not by this process's `sys.path`.
    paths = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    modules = [CONTENDERS[name] for name in options.contenders]
    preload([*modules, "benchmarks.chaos.trial", "surefoot.checkpoints.postgres"])

    results = []
    for contender in options.contenders:
        for store in options.stores:
            print(f"{contender} on {store}...", file=sys.stderr)
            counts = run(contender, store, options)
            results.append({"contender": contender, "store": store} | counts)
    print(json.dumps(results, indent=2) if options.json else table(results))
    problems = [problem for result in results for problem in problems_in(result, options.kills)]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add(
        "--postgres",
        metavar="URL",
        help="a server on loopback, on which to make, and then drop, a schema",
    )
    add("--sessions", type=int, default=2000)
    add("--workers", type=int, default=4)
    add("--kills", type=int, default=200, help="at random; a quarter as many again are aimed")
    add("--hangs", type=int, default=30, help="tools that never return (Surefoot only)")
    add("--freezes", type=int, default=10, help="of a worker or the connections (Surefoot only)")
    add("--seed", type=int, default=1)
    add("--lease", type=float, default=3.0, help="Limits.lease_timeout, in seconds")
    add("--time-limit", type=float, default=3600, help="for each run, in seconds")
    add("--contenders", nargs="+", choices=CONTENDERS, default=list(CONTENDERS))
    add("--stores", nargs="+", choices=["sqlite", "postgres"])
    add("--json", action="store_true", help="print every count, with faults by script and tool")
    options = parser.parse_args()
    options.stores = options.stores or ["sqlite", *(["postgres"] if options.postgres else [])]
    if min(options.sessions, options.workers, options.lease) <= 0 or options.kills < 0:
        parser.error("--sessions, --workers and --lease must be positive, and --kills 0 or more")
    if "postgres" in options.stores and not options.postgres:
        parser.error("the postgres store needs --postgres URL")
    peers = ("langgraph.checkpoint.sqlite", "langgraph.checkpoint.postgres")
    if "langgraph" in options.contenders and not all(map(find_spec, peers)):
        parser.error("langgraph needs its savers: pip install -r benchmarks/requirements.txt")
    return options


def run(contender: str, store: str, options: argparse.Namespace) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        db = str(Path(folder, "desk.db"))
        # The stock graph has no deadlines, so a stall would only hang it.
        stalls = Stalls() if contender == "langgraph" else Stalls(options.hangs, options.freezes)
        stalls = replace(stalls, switches=contender in ("surefoot", "channel"))
        if store == "postgres":
            url = urlsplit(stack.enter_context(scratch_schema(options.postgres, "chaos")))
            proxy = stack.enter_context(closing(Proxy(url.port or 5432)))
            login = "".join(url.netloc.rpartition("@")[:2])
            db = url._replace(netloc=f"{login}127.0.0.1:{proxy.port}").geturl()
            stalls = replace(stalls, freeze_connections=proxy.freeze)
        shop = Shop(str(Path(folder, "shop.db")))
        setup = Setup(CONTENDERS[contender], db, shop, options.lease, contender != "no-ledger")
        setup = replace(setup, channel=contender == "channel")
        trial = Trial(setup, options.sessions, options.workers, options.kills, options.seed, stalls)
        return asyncio.run(trial.run(options.time_limit))


def problems_in(result: dict[str, Any], kills: int) -> Iterator[str]:
    if result["cut_short"]:
        yield f"{result['contender']} on {result['store']} hit --time-limit: its counts are partial"
    if result["contender"] not in ("surefoot", "channel"):
        return
    run = f"{result['contender']} on {result['store']}"
    for fault, found in result["details"].items():
        examples = ", ".join(found["examples"])
        yield f"{run}: {result['faults'][fault]} {fault} ({examples})"
    if result["random_kills"] < kills:
        yield (
            f"{run}: only {result['random_kills']} of {kills} kills landed"
            " before the sessions ran out. Ask for more sessions or fewer kills."
        )


def table(results: list[dict[str, Any]]) -> str:
    """A column for each run. A fault's figure is the number of sessions that show it."""
    flat = [result | result["faults"] for result in results]
    names = ["contender", "store", "sessions", "requests", "random_kills", "aimed_kills"]
    names += ["hung_tools", "freezes", "met_the_switch"]
    names += ["deliveries", "repeated_deliveries"]
    names += ["payments", *results[0]["faults"], "unknown_outcomes", "handoffs", "seconds"]
    return "\n".join(
        f"{name.replace('_', ' '):<20}" + "".join(f"{result[name]:>11}" for result in flat)
        for name in names
    )


if __name__ == "__main__":
    sys.exit(main())
