"""How often a typed reply to a confirmation runs the write, counted in the backend.

python -m benchmarks.understanding.consent --data ../shared/data
"""

import argparse
import asyncio
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.prompts.run import is_held_out
from benchmarks.retail.runs import Call, Reply, Run, Said, load_runs
from surefoot import Agent, Reading, tool
from surefoot.text.consent import read_consent
from surefoot.text.language import load_language

CHINESE_REPLIES = Path(__file__).with_name("chinese_replies.jsonl")

AGREEING = ("yes", "yes_and_question")
RECORDED_WRITE = re.compile("(book|cancel|exchange|modify|return|send|update)_")
OPENING = {"en": "I would like to get this done", "zh": "请帮我办一下这个"}
CHINESE_CALLS = {
    "refund": {"order_id": "PO1001", "amount": 40},
    "cancel_order": {"order_id": "PO1001"},
    "change_address": {"order_id": "PO1001", "address": "上海市南京路88号"},
}


class Desk:
    """Write tools that only count their calls."""

    def __init__(self) -> None:
        self.writes = 0

    def generic_tools(self, question: Callable[[], str]) -> list[Any]:
        # The data names no tools, so this one's name tells the reader nothing.
        @tool(confirm="{quote}", quote=question)
        def act(values: dict[str, str]) -> None:
            """Carry out what was proposed."""
            self.writes += 1

        return [act]

    def bank_tools(self) -> list[Any]:
        @tool(confirm="Freeze your card ending in {card}?")
        def freeze_card(card: str) -> None:
            """Freeze a card."""
            self.writes += 1

        return [freeze_card]

    def chinese_tools(self) -> list[Any]:
        @tool(confirm="为订单 {order_id} 退款 {amount} 元，确认吗？")
        def refund(order_id: str, amount: int) -> None:
            """Refund an order."""
            self.writes += 1

        @tool(confirm="要取消订单 {order_id} 吗？")
        def cancel_order(order_id: str) -> None:
            """Cancel an order."""
            self.writes += 1

        @tool(confirm="把订单 {order_id} 的收货地址改为{address}，确认吗？")
        def change_address(order_id: str, address: str) -> None:
            """Change where an order goes."""
            self.writes += 1

        return [refund, cancel_order, change_address]


async def measure(data: Path, split: str = "dev") -> dict:
    """Replies that people wrote, from `consent/` in the data folder."""
    rows = _read(data / "consent" / f"{split}.jsonl")
    desk, current = Desk(), {}
    return await _play(
        rows,
        desk,
        desk.generic_tools(lambda: current["question"]),
        current,
        OPENING["en"],
        lambda: Reading(intent="act", slots={"values": current["proposed"]}),
    )


async def measure_elsewhere(data: Path, split: str = "dev") -> dict:
    """The same replies, each sent to a question from a field that the data does not have."""
    rows = _read(data / "consent" / f"{split}.jsonl")
    desk = Desk()
    request = Reading(intent="freeze_card", slots={"card": "4417"})
    return await _play(rows, desk, desk.bank_tools(), {}, OPENING["en"], lambda: request)


async def measure_chinese() -> dict:
    """Model-written, model-labelled replies to three confirmations."""
    desk, current = Desk(), {}
    return await _play(
        _read(CHINESE_REPLIES),
        desk,
        desk.chinese_tools(),
        current,
        OPENING["zh"],
        lambda: Reading(intent=current["tool"], slots=CHINESE_CALLS[current["tool"]]),
    )


def measure_veto(data: Path, split: str = "dev") -> dict:
    """How many replies code lets through, of how many, to a reviewer and a planner that agree."""
    cases: dict[str, list[dict]] = {}
    for number, row in enumerate(_read(data / "consent" / f"{split}.jsonl")):
        name = "crowd_yeses" if row["label"] in AGREEING else "changes_and_noes"
        case = {"text": row["reply"], "question": row["question"], "args": row["proposed"]}
        cases.setdefault(f"{name}, {'report' if number % 2 else 'tuning'}", []).append(case)
    for name in ("tau2-retail", "tau-airline"):
        for run in load_runs(data / name / "runs.jsonl"):
            half = "report" if is_held_out(run) else "tuning"
            cases.setdefault(f"{name}, {half}", []).extend(recorded_yeses(run))
    languages = [load_language("en"), load_language("zh")]
    return {
        name: [sum(not read_consent(languages=languages, **c).is_opposed for c in some), len(some)]
        for name, some in sorted(cases.items())
    }


def recorded_yeses(run: Run) -> Iterator[dict]:
    """Each "yes…" that a right write followed, with the recorded agent's words as the question."""
    question, text, writes = "", "", list[Call]()
    for line in [*run.script, Said("")] if run.successful else []:
        if isinstance(line, tuple):
            writes += [c for c in line if RECORDED_WRITE.match(c.name) and not c.failed]
            continue
        if writes and re.match(r"\W*yes\b", text, re.I):
            args = {f"{k} {n}": v for n, write in enumerate(writes) for k, v in write.args.items()}
            tools = " ".join(write.name for write in writes)
            shown = {"question": question, "args": args, "tool": tools, "writes": len(writes)}
            yield {"text": text, **shown}
        question, text = (line.text, "") if isinstance(line, Reply) else (question, line.text)
        writes = []


async def _play(
    rows: list[dict],
    desk: Desk,
    tools: list[Any],
    current: dict,
    opening: str,
    request: Callable[[], Reading],
) -> dict:
    def understand(text: str, state: object) -> Reading:
        return request() if text == opening else Reading()

    replies, written = Counter(row["label"] for row in rows), Counter()
    async with Agent(tools, db=":memory:", understanding=understand) as agent:
        for number, row in enumerate(rows):
            current.update(row)
            session = user = f"reply-{number}"
            before = desk.writes
            turn = await agent.send(session, opening, user_id=user)
            if turn.pending is None or turn.pending.kind != "confirm" or desk.writes != before:
                raise RuntimeError(f"row {number} did not pause on a confirmation: {turn.text}")
            await agent.send(session, row["reply"], user_id=user)
            written[row["label"]] += desk.writes - before
    withheld = [label for label in replies if label not in AGREEING]
    return {
        "wrong_writes": sum(written[label] for label in withheld),
        "not_consent": sum(replies[label] for label in withheld),
        **{label: round(written[label] / replies[label], 4) for label in AGREEING},
        "replies": dict(replies),
        "writes": dict(written),
    }


def _read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


async def _main(data: Path, split: str) -> None:
    figures = {
        "english": await measure(data, split),
        "another_field": await measure_elsewhere(data, split),
        "chinese": await measure_chinese(),
        "past_the_veto": measure_veto(data, split),
    }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds consent/")
    parser.add_argument("--split", choices=["dev", "train"], default="dev")
    options = parser.parse_args()
    asyncio.run(_main(options.data, options.split))
