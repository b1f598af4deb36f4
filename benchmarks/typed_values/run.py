"""Sums, dates and times as people type them: read right, asked for again, or silently wrong.

python -m benchmarks.typed_values.run --data DIR [--half tune] [--reader libraries] [--json]
"""

import argparse
import asyncio
import hashlib
import json
from collections import Counter
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path

import time_machine

from surefoot import Agent, tool

TYPES = {"money": Decimal, "date": date, "time": time, "datetime": datetime}
OPENERS = {"en": "make a booking", "zh": "我要预约"}
OUTCOMES = ("right", "asked_again", "wrong")


def half_of(case: dict) -> str:
    """The hash is of the text alone, so a text that occurs twice is never in both halves."""
    return "report" if hashlib.sha256(case["text"].encode()).digest()[0] % 2 else "tune"


def now_of(case: dict) -> datetime:
    return datetime.fromisoformat(case.get("now") or "2020-01-01")


async def by_surefoot(case: dict) -> str | None:
    """The value that is put up for confirmation, when the text answers its slot's question."""

    def book(value) -> None:
        """Use to make a booking."""

    book.__annotations__["value"] = TYPES[case["kind"]]
    booking = tool(book, examples=list(OPENERS.values()))
    with time_machine.travel(now_of(case).replace(tzinfo=UTC), tick=False):
        async with Agent([booking], db=":memory:", embeddings=None) as agent:
            await agent.send("s", OPENERS[case["language"]], user_id="u")
            turn = await agent.send("s", case["text"], user_id="u")
    return turn.pending.args.get("value") if turn.pending else None


async def by_libraries(case: dict) -> str | None:
    """What price-parser or dateparser makes of the text."""
    import dateparser
    from price_parser import Price

    if case["kind"] == "money":
        amount = Price.fromstring(case["text"]).amount
        return None if amount is None else str(amount)
    settings = {"RELATIVE_BASE": now_of(case)}
    moment = dateparser.parse(case["text"], languages=[case["language"]], settings=settings)
    if moment is None:
        return None
    return str({"date": moment.date(), "time": moment.time(), "datetime": moment}[case["kind"]])


def outcome_of(case: dict, value: str | None) -> str:
    if value is None:
        return "asked_again"
    parse = Decimal if case["kind"] == "money" else TYPES[case["kind"]].fromisoformat
    return "right" if parse(value) in map(parse, case["expected"]) else "wrong"


async def measure(cases: list[dict], read, *, show: bool = False) -> dict:
    counts = {kind: Counter(dict.fromkeys(OUTCOMES, 0)) for kind in [*TYPES, "all"]}
    for case in cases:
        value = await read(case)
        outcome = outcome_of(case, value)
        counts[case["kind"]][outcome] += 1
        counts["all"][outcome] += 1
        if show and outcome != "right":
            print(f"{outcome}: {case['text']!r} gave {value}, not {case['expected']}")
    return {kind: dict(count) for kind, count in counts.items()}


def main() -> None:
    readers = {"surefoot": by_surefoot, "libraries": by_libraries}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--half", choices=["report", "tune"], default="report")
    parser.add_argument("--reader", choices=list(readers), default="surefoot")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args()
    path = options.data / "typed-values" / "values.jsonl"
    if not path.is_file():
        parser.error(f"there is no file {path}")
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    cases = [case for case in cases if half_of(case) == options.half]
    # Only the tuning half shows its cases, so that nobody tunes on the other by accident.
    show = options.half == "tune" and not options.json
    report = asyncio.run(measure(cases, readers[options.reader], show=show))
    if options.json:
        print(json.dumps(report))
        return
    for kind, count in report.items():
        shares = (f"{name} {n} ({n / (sum(count.values()) or 1):.1%})" for name, n in count.items())
        print(f"{kind:<10}{', '.join(shares)}")


if __name__ == "__main__":
    main()
