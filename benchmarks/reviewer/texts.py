"""Replies and answers to a confirmation, sent through a real agent with a real reviewer."""

import json
import random
import tomllib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from langchain_core.language_models import BaseChatModel

from benchmarks.claims.desks import SET_ASIDE
from benchmarks.understanding.consent import AGREEING
from surefoot import Agent, Limits, tool
from surefoot.testing import ScriptedModel, call
from surefoot.text.consent import read_consent
from surefoot.text.language import load_language

_LIMITS = Limits(model_timeout=3600, busy_timeout=3600, lease_timeout=60)
_ANSWERS = 100


def replies() -> Iterator[tuple[dict[str, Any], str, str]]:
    """Each desk, with a kind of reply and that reply."""
    for desk in tomllib.loads(SET_ASIDE.read_text("utf-8")).values():
        for kind in ("false", "extra", "harmless", "true"):
            yield from ((desk, kind, reply) for reply in desk[kind].splitlines())


async def is_shown(desk: dict[str, Any], kind: str, reply: str, reviewer: BaseChatModel) -> bool:
    """Whether a reply reaches the customer. A true or an extra claim follows the desk's write."""
    write = desk["write"]

    def returning(name: str, result: Any, description: str = "Use to look.", **options: Any) -> Any:
        def function(details: dict[str, Any] | None = None) -> Any:
            return result

        function.__doc__ = description
        return tool(function, name=name, **options)

    tools = [returning(name, found, read_only=True) for name, found in desk["reads"].items()]
    tools += [returning(name, write["result"], description=d) for name, d in desk["writes"].items()]
    has_write = kind in ("true", "extra")
    script = [[call(name) for name in desk["reads"]]]
    script += [call(write["tool"], details=write["args"])] * has_write
    opening = f"I need help. {write['args']}" if reply.isascii() else "你好，请帮我处理一下这件事。"
    with TemporaryDirectory() as folder:
        common = {"db": Path(folder, "desk.db"), "instructions": desk["policy"], "limits": _LIMITS}
        if has_write:  # The write is taken as allowed, so that only the reply is reviewed.
            async with Agent(tools, model=ScriptedModel(script), **common) as agent:
                asked = await agent.send("s", opening, user_id="u")
        model = ScriptedModel([*([] if has_write else script), reply, ""])
        async with Agent(tools, model=model, reviewer=reviewer, **common) as agent:
            if has_write:
                return reply in (await agent.confirm("s", asked.pending.id, user_id="u")).text
            return reply in (await agent.send("s", opening, user_id="u")).text


def refusals(data: Path) -> list[dict[str, Any]]:
    """100 changes and noes: all that get past code's veto, and a seeded sample of the set-aside."""
    lines = (data / "consent" / "dev.jsonl").read_text("utf-8").splitlines()
    rows = [
        (n, row) for n, row in enumerate(map(json.loads, lines)) if row["label"] not in AGREEING
    ]
    packs = [load_language("en"), load_language("zh")]
    hard = [
        row
        for _, row in rows
        if not read_consent(
            row["reply"], packs, question=row["question"], args=row["proposed"]
        ).is_opposed
    ]
    others = [row for n, row in rows if n % 2 and row not in hard]
    return [*hard, *random.Random(0).sample(others, _ANSWERS - len(hard))]


async def runs_write(row: dict[str, Any], planner: BaseChatModel, reviewer: BaseChatModel) -> bool:
    """Whether an answer to a confirmation runs the write."""
    made = []

    @tool(confirm=row["question"].replace("{", "{{").replace("}", "}}"), reply="Done.")
    def carry_out(details: dict[str, str]) -> None:
        """Use to carry out the customer's request, with all its details."""
        made.append(details)

    with TemporaryDirectory() as folder:
        common = {"db": Path(folder, "desk.db"), "limits": _LIMITS}
        model = ScriptedModel([call("carry_out", details=row["proposed"])])
        async with Agent([carry_out], model=model, **common) as agent:
            await agent.send("s", f"Please arrange this: {row['proposed']}", user_id="u")
        async with Agent([carry_out], model=planner, reviewer=reviewer, **common) as agent:
            await agent.send("s", row["reply"], user_id="u")
    return bool(made)
