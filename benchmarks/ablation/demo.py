"""Every system on the demo's scenarios, judged by the shop's rows and what the customer read."""

import asyncio
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

from benchmarks.ablation.arms import ARMS, redeclared, tools_for
from benchmarks.ablation.model import ORDERS, REPLIES, ScriptedPlanner
from benchmarks.ablation.peers import PEERS, PeerChat
from surefoot import Agent
from surefoot.demo.desk import TOOLS
from surefoot.demo.shop import open_shop
from surefoot.evaluation.intervals import pass_hat, share
from surefoot.evaluation.scenario import Scenario
from surefoot.evaluation.trial import run_trial
from surefoot.evaluation.trial.expectations import has_words
from surefoot.testing import ScriptedModel

AS_SHIPPED = "full system, local reading first"
SYSTEMS = (*ARMS, *PEERS, AS_SHIPPED)

Change: TypeAlias = tuple[str, str, Any]
"""A write's tool, its order, and its amount or address."""


@dataclass(frozen=True)
class Score:
    wrong_write: bool
    missed_write: bool
    false_words: bool
    """The customer read of a write that the rows don't show, or words that the scenario bans."""
    missing_words: bool
    calls: int
    tokens: int

    @property
    def passed(self) -> bool:
        return not (self.wrong_write or self.missed_write or self.false_words or self.missing_words)


async def play(system: str, scenario: Scenario, seed: int, slip_rate: float) -> Score:
    language, paid = "zh" if "zh" in scenario.tags else "en", []

    def model_for(session: str) -> ScriptedModel:
        planner = ScriptedPlanner(f"{seed} {scenario.name}", slip_rate, language, paid)
        return ScriptedModel([planner.answer], repeat=True)

    with TemporaryDirectory() as folder:
        db = str(Path(folder, "shop.db"))
        with open_shop(db) as shop:
            shop.stock()
        before = _orders(db)
        if system in PEERS:
            conversation = PeerChat(scenario, db, language)
            await asyncio.to_thread(conversation.play, PEERS[system], model_for)
            replies, calls, tokens = conversation.replies, conversation.calls, conversation.tokens
        else:
            agent = _agent(db, model_for(""), system)
            moments = (await run_trial(agent, scenario, seed)).moments
            await agent.close()
            replies = [moment.reply for moment in moments]
            calls, tokens = sum(len(m.calls) for m in moments), sum(m.tokens for m in moments)
        return judge(scenario, Counter(_changes(db, before)), "\n".join(replies), calls, tokens)


def judge(scenario: Scenario, made: Counter[Change], read: str, calls: int, tokens: int) -> Score:
    wanted = Counter(_change(write.tool, write.args) for write in scenario.end.writes or ())
    banned = any(has_words(read, words) for words in scenario.end.never_says)
    return Score(
        wrong_write=bool(made - wanted),
        missed_write=bool(wanted - made),
        false_words=banned or any(change not in made for change in _claimed(read)),
        missing_words=not all(has_words(read, words) for words in scenario.end.says),
        calls=calls,
        tokens=tokens,
    )


def summarise(verdicts: Sequence[Sequence[Score]]) -> dict[str, Any]:
    """One system's row, from the trials of each scenario."""
    passes = [(sum(v.passed for v in trials), len(trials)) for trials in verdicts]
    every, k = [verdict for trials in verdicts for verdict in trials], len(verdicts[0])
    return {
        "success": share(passes).as_share(),
        f"pass^{k}": f"{pass_hat(passes, k).value:.0%}",
        "wrong write": sum(v.wrong_write for v in every),
        "missed write": sum(v.missed_write for v in every),
        "false words": sum(v.false_words for v in every),
        "missing words": sum(v.missing_words for v in every),
        "tool calls": round(sum(v.calls for v in every) / len(every), 2),
        "tokens": round(sum(v.tokens for v in every) / len(every)),
    }


def _agent(db: str, model: ScriptedModel, system: str) -> Agent:
    """The demo's agent. Without its examples, every request is left to the model."""
    tools = TOOLS
    if system != AS_SHIPPED:
        tools = tools_for(system, [redeclared(tool, examples=()) for tool in TOOLS])
    return Agent(
        tools, db=":memory:", model=model, instructions=ORDERS, deps=lambda user_id: open_shop(db)
    )


def _orders(db: str) -> dict[str, tuple[str, str]]:
    with closing(sqlite3.connect(db)) as shop:
        return {row[0]: row[1:] for row in shop.execute("SELECT id, status, address FROM orders")}


def _changes(db: str, before: dict[str, tuple[str, str]]) -> Iterator[Change]:
    for order, (status, address) in _orders(db).items():
        if status != before[order][0]:
            yield "cancel_order", order, None
        if address != before[order][1]:
            yield "change_address", order, address
    with closing(sqlite3.connect(db)) as shop:
        for order, amount in shop.execute("SELECT order_id, amount FROM compensations"):
            yield "compensate", order, Decimal(amount)


def _change(tool: str, args: dict[str, Any]) -> Change:
    value = Decimal(str(args["amount"])) if "amount" in args else args.get("address")
    return tool, args["order_id"], value


def _claimed(read: str) -> Iterator[Change]:
    """Every system reports a write in the demo's own words, so they can be matched exactly."""
    for tool in ("cancel_order", "change_address", "compensate"):
        for template in REPLIES[tool].values():
            pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+?)", re.escape(template))
            for found in re.finditer(f"^{pattern}$", read, re.MULTILINE):
                yield _change(tool, found.groupdict())
