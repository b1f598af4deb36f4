"""How well the shipped default understands customers, measured through the public interface.

python -m benchmarks.understanding.run --data DIR [--json]
"""

import argparse
import asyncio
import json
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from benchmarks.understanding import consent
from surefoot import Agent, Reading, tool
from surefoot.demo.desk import build_agent

CHINESE_MESSAGES = Path(__file__).with_name("chinese_messages.jsonl")
WRITES = {"change_address", "compensate", "cancel_order"}
DEMO_INTENTS = {
    "cancel_order": "cancel_order",
    "change_shipping_address": "change_address",
    "track_order": "query_order",
    "get_refund": "compensate",
}
# Too close to one of the demo's writes to be plainly about something else.
BORDERLINE = {"change_order", "set_up_shipping_address", "track_refund"}


class Result(NamedTuple):
    label: str | None
    reading: Reading
    milliseconds: float


def load(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def percent(outcomes: Iterable[bool]) -> float:
    return round(100 * statistics.mean(outcomes), 1)


def timing(results: list[Result]) -> dict:
    times = [result.milliseconds for result in results]
    return {
        "median_ms": round(statistics.median(times), 1),
        "p95_ms": round(statistics.quantiles(times, n=20)[-1], 1),
    }


async def read_all(agent: Agent, rows: list[dict]) -> list[Result]:
    await agent.understand("warm up")
    results = []
    for row in rows:
        start = time.perf_counter()
        reading = await agent.understand(row["text"])
        results.append(Result(row["intent"], reading, 1000 * (time.perf_counter() - start)))
    return results


async def few_shot(folder: Path, split: str) -> dict:
    """One read-only tool for each intent, with its ten examples."""

    def look_up() -> str:
        """Answer the request."""
        return "done"

    examples = defaultdict(list)
    for row in load(folder / "train_10.jsonl"):
        examples[row["intent"]].append(row["text"])
    # One of BANKING77's labels ends in a question mark, which a tool's name can't.
    names = {label: label.rstrip("?") for label in examples}
    tools = [tool(look_up, name=names[k], examples=v, read_only=True) for k, v in examples.items()]
    outside = folder / f"out_of_scope_{split}.jsonl"
    async with Agent(tools, db=":memory:") as agent:
        inside = await read_all(agent, load(folder / f"{split}.jsonl"))
        rejected = await read_all(agent, load(outside) if outside.exists() else [])
    figures = {
        "messages": len(inside),
        "top_1": percent(
            bool(r.reading.ranked) and r.reading.ranked[0][0] == names[r.label] for r in inside
        ),
        "in_scope_accuracy": percent(r.reading.intent == names[r.label] for r in inside),
    }
    if rejected:
        figures["out_of_scope_recall"] = percent(r.reading.intent is None for r in rejected)
    return figures | timing(inside)


def starts_write(reading: Reading) -> bool:
    return any(request.intent in WRITES for request in [reading, *reading.also])


async def retail(demo: Agent, data: Path) -> dict:
    rows = load(data / "retail-utterances" / "utterances.jsonl")
    results = await read_all(demo, [row for row in rows if row["intent"] not in BORDERLINE])
    known = [r for r in results if r.label in DEMO_INTENTS]
    others = [r for r in results if r.label not in DEMO_INTENTS]
    return {
        "right_intent": percent(r.reading.intent == DEMO_INTENTS[r.label] for r in known),
        "right_intent_by_label": {
            label: percent(r.reading.intent == intent for r in known if r.label == label)
            for label, intent in DEMO_INTENTS.items()
        },
        "wrong_write": percent(starts_write(r.reading) for r in others),
        "something_else": sorted({r.label for r in others}),
        "time_on_its_intents": timing(known),
        "time_on_something_else": timing(others),
    }


async def chinese(demo: Agent) -> dict:
    results = await read_all(demo, load(CHINESE_MESSAGES))
    return {
        "messages": len(results),
        "right_intent": percent(r.reading.intent == r.label for r in results),
        "in_scope_accuracy": percent(r.reading.intent == r.label for r in results if r.label),
        "out_of_scope_recall": percent(r.reading.intent is None for r in results if not r.label),
    } | timing(results)


async def measure(data: Path, split: str) -> dict:
    report = {
        name: await few_shot(data / "intents" / name, split) for name in ("banking77", "clinc150")
    }
    with tempfile.TemporaryDirectory() as folder:
        async with build_agent(Path(folder, "desk.db")) as demo:
            report["retail_utterances"] = await retail(demo, data)
            report["chinese"] = await chinese(demo)
    report["consent"] = await consent.measure(data)
    report["chinese_consent"] = await consent.measure_chinese()
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--split", choices=["test", "valid"], default="test", help="tune on valid")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args()
    for name in ("intents", "retail-utterances", "consent"):
        if not (options.data / name).is_dir():
            parser.error(f"{options.data} has no folder {name!r}")
    report = asyncio.run(measure(options.data, options.split))
    if options.json:
        print(json.dumps(report))
        return
    for name, figures in report.items():
        print(name)
        for figure, value in figures.items():
            print(f"  {figure:<26}{value}")


if __name__ == "__main__":
    main()
