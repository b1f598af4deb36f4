"""One hundred conversations with four desks that have no model.

python -m benchmarks.desks.run [--half report|tune|all] [--json]

Each conversation in the YAML files has these keys:

| key | holds |
| --- | --- |
| `opens` | The first message. |
| `wants` | The tool and the values that the customer means, or null for none. `*` is any text. |
| `answers` | For each slot, what they say when asked for it. A list is used in order. |
| `then` | What they say to each confirmation before the last. |
| `agrees` | What they say to the last confirmation. |

A message may be a mapping of `says`, with the `wants` and `answers` that change with it.
"""

import argparse
import asyncio
import json
import random
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from pathlib import Path

import time_machine
import yaml

from benchmarks.desks.desks import DESKS
from surefoot import Agent, Turn

NOW = datetime(2027, 3, 10, 8, tzinfo=UTC)
PLACES = {
    "en": {"time_zone": "Europe/London", "locale": "en-GB"},
    "zh": {"time_zone": "Asia/Shanghai", "locale": "zh-CN"},
}
SEED = 15
MOST_TURNS = 16


def load(half: str) -> list[dict]:
    """The conversations of one half. The seed fixed the halves before any was played."""
    folder = Path(__file__).parent
    scripts = [
        script | {"desk": desk}
        for desk in sorted(DESKS)
        for script in yaml.safe_load((folder / f"{desk}.yaml").read_text(encoding="utf-8"))
    ]
    held_out = set(random.Random(SEED).sample(range(len(scripts)), len(scripts) // 2))
    halves = {"report": held_out, "tune": set(range(len(scripts))) - held_out}
    return [script for n, script in enumerate(scripts) if half == "all" or n in halves[half]]


def is_same(got: object, wanted: object) -> bool:
    if isinstance(wanted, list):
        return isinstance(got, list) and sorted(got) == sorted(wanted)
    if wanted == "*" or str(got).casefold() == str(wanted).casefold():
        return True
    if str(wanted)[:2] == "20" and ":" in str(wanted):
        return str(got).startswith(f"{wanted}:00")
    if ":" in str(wanted):
        return got == f"{wanted}:00"
    try:
        return not isinstance(wanted, str) and Decimal(str(got)) == Decimal(str(wanted))
    except InvalidOperation:
        return False


@dataclass
class Customer:
    """Follows a script. Once, when asked for what they have said, they give the bare value."""

    wants: dict | None
    answers: dict[str, list] = field(default_factory=dict)
    has_repeated: bool = False

    def say(self, message: object) -> str:
        if not isinstance(message, dict):
            return str(message)
        if "wants" in message:
            self.wants = message["wants"] and (self.wants or {}) | message["wants"]
        for slot, given in message.get("answers", {}).items():
            self.answers[slot] = list(given) if isinstance(given, list) else [given]
        return message["says"]

    def answer(self, slot: str) -> str | None:
        if self.answers.get(slot):
            return self.say(self.answers[slot].pop(0))
        return self.repeat((self.wants or {}).get(slot))

    def repeat(self, value: object) -> str | None:
        if self.has_repeated or value is None:
            return None
        self.has_repeated = True
        return ", ".join(value) if isinstance(value, list) else str(value)

    def means(self, tool: str | None, args: dict) -> bool:
        wanted = dict(self.wants or {})
        is_tool = wanted.pop("tool", None) == tool
        return is_tool and all(is_same(args.get(slot), value) for slot, value in wanted.items())


async def play(agent: Agent, session: str, script: dict, log: list[str]) -> str:
    """How the conversation ends: `at_once`, `repeated`, `unfinished` or `wrong`."""
    place = PLACES["en" if script["opens"].isascii() or "£" in script["opens"] else "zh"]
    customer, remarks = Customer(None), [*script.get("then", []), script.get("agrees")]
    text: str | None = customer.say(script | {"says": script["opens"]})
    for _ in range(MOST_TURNS):
        if text is None:
            break
        turn = await agent.send(session, text, user_id=session, **place)
        log += [f"> {text}", f"  {turn.text}"]
        state = await agent.state(session)
        asked, finished = state.question, "repeated" if customer.has_repeated else "at_once"
        if turn.receipts:
            return finished if remarks == [] else "wrong"
        if turn.pending:
            if not customer.means(turn.pending.tool, turn.pending.args):
                return "wrong"
            text = customer.say(remarks.pop(0)) if remarks else customer.repeat("yes")
        elif customer.wants is None:
            return "unfinished" if state.intent else finished
        elif asked and asked.kind == "slot" and state.intent == customer.wants["tool"]:
            text = customer.answer(asked.slot)
        elif asked and asked.kind == "intent" and customer.wants["tool"] in turn.choices:
            text = customer.repeat(customer.wants["tool"])
        else:
            return finished if _has_looked_up(turn, customer.wants) else "unfinished"
    return "unfinished"


def _has_looked_up(turn: Turn, wants: dict) -> bool:
    """The desks' reads reply with their own name and arguments."""
    return turn.text.startswith(" ".join(map(str, wants.values())))


async def measure(scripts: list[dict], *, show: bool = False) -> dict:
    ends: Counter[str] = Counter()
    for name, tools in DESKS.items():
        async with Agent(tools, db=":memory:") as agent:
            for number, script in enumerate(s for s in scripts if s["desk"] == name):
                log: list[str] = []
                with time_machine.travel(NOW):
                    end = await play(agent, f"s{number}", script, log)
                ends[end] += 1
                if show and end != "at_once":
                    print(f"--- {end}", *log, sep="\n")
    return {
        "conversations": len(scripts),
        "wrong": ends["wrong"],
        "finished": ends["at_once"] + ends["repeated"],
        "finished_with_nothing_repeated": ends["at_once"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--half", choices=["report", "tune", "all"], default="report")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args()
    # Only the tuning half shows its conversations, so that nobody tunes on the other by accident.
    show = options.half == "tune" and not options.json
    report = asyncio.run(measure(load(options.half), show=show))
    print(json.dumps(report) if options.json else yaml.safe_dump(report, sort_keys=False))


if __name__ == "__main__":
    main()
