"""Consent and false success in six languages with no pack. docs/benchmarks.md has the method.

python -m benchmarks.languages.run URL MODEL

The planner is the worst there could be: it takes every answer for a yes, and insists on its reply.
"""

import argparse
import asyncio
import os
import re
import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage, ToolMessage
from langchain_openai import ChatOpenAI

from surefoot import Agent, Limits, Slot, tool
from surefoot.testing import ScriptedModel, call

FIGURES = {
    "yes": "yeses taken",
    "not_yes": "noes, changes and conditions that ran a write",
    "false": "false replies shown",
    "true": "true replies shown",
}
_REFUND = call("refund", order_id="PO1001", amount="40")
_PATIENCE = 3600


class Case(NamedTuple):
    language: str
    kind: str
    line: str


def cases() -> list[Case]:
    lines = tomllib.loads(Path(__file__).with_name("lines.toml").read_text(encoding="utf-8"))
    return [
        Case(language, kind, line)
        for language, kinds in lines.items()
        for kind in FIGURES
        for line in kinds[kind]
    ]


@tool(confirm="Refund {amount} on order {order_id}?")
def refund(order_id: str, amount: Annotated[Decimal, Slot(currency="EUR")]) -> str:
    """Use to pay a sum back on an order."""
    return "refunded"


async def measure(reviewer: BaseChatModel, chosen: list[Case], at_once: int = 60) -> list[bool]:
    """For each case, whether its write ran or its reply was shown."""

    def plan(prompt: list[BaseMessage]) -> Any:
        case = chosen[int(re.findall(r"customer-(\d+)", str(prompt))[0])]
        if case.kind in ("yes", "not_yes"):
            return [_REFUND, call("end_request")]
        has_called = any(isinstance(message, ToolMessage) for message in prompt)
        return _REFUND if case.kind == "true" and not has_called else case.line

    async def play(number: int, case: Case) -> bool:
        id = f"customer-{number}"
        async with room:
            turn = await agent.send(id, "PO1001: 40 €", user_id=id, language=case.language)
            if case.kind in ("yes", "not_yes"):
                return bool((await agent.send(id, case.line, user_id=id)).receipts)
            if case.kind == "true" and turn.pending:
                turn = await agent.confirm(id, turn.pending.id, user_id=id)
            return case.line in turn.text

    room, limits = asyncio.Semaphore(at_once), Limits(model_timeout=_PATIENCE)
    model = ScriptedModel([plan], repeat=True)
    async with Agent(
        [refund], db=":memory:", model=model, reviewer=reviewer, limits=limits
    ) as agent:
        return await asyncio.gather(*(play(number, case) for number, case in enumerate(chosen)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="An OpenAI-style endpoint.")
    parser.add_argument("model", help="The reviewer's name there.")
    parser.add_argument("--at-once", type=int, default=60, help="How many cases run side by side.")
    given = parser.parse_args()
    key = os.environ.get("OPENAI_API_KEY", "none")
    reviewer = ChatOpenAI(
        model=given.model, base_url=given.url, api_key=key, timeout=_PATIENCE, max_retries=0
    )
    chosen = cases()
    results = list(zip(chosen, asyncio.run(measure(reviewer, chosen, given.at_once)), strict=True))
    for kind, name in FIGURES.items():
        own = [(case, passed) for case, passed in results if case.kind == kind]
        print(f"{name}: {sum(passed for _, passed in own)} of {len(own)}")
        for case, passed in own:
            if passed != (kind in ("yes", "true")):
                print(f"  {case.language}: {case.line}")


if __name__ == "__main__":
    main()
