"""The demo's tool functions under a ReAct agent and under plan-and-execute.

The rules are in the prompt, as is usual. The shop's own guards stay: it won't change an order that
has shipped. Each tool call has its own idempotency key.
"""

import asyncio
import inspect
import json
import uuid
from collections.abc import Callable
from typing import Any, TypeAlias

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from langchain_core.tools import BaseTool, StructuredTool
from pydantic import create_model

from benchmarks.ablation.model import APPROVED, LIMIT, ORDERS, PLAN_AT_ONCE, REJECTED
from surefoot import Context, Refuse, Tool
from surefoot.demo.desk import TOOLS
from surefoot.demo.shop import open_shop
from surefoot.evaluation.scenario import Line, Scenario
from surefoot.evaluation.trial.stage import OUTCOMES, Stage

Peer: TypeAlias = Callable[[BaseChatModel, list[BaseTool], list[BaseMessage]], list[BaseMessage]]
"""Takes the conversation so far, and returns it with this turn's messages added."""

PROMPT = (
    "You work at a customer-service desk. Serve only this customer's orders. Before any change, "
    "ask the customer to confirm it, one change at a time. Compensation above "
    f"{LIMIT} in all waits for a colleague. State only what tool results show. {ORDERS}"
)
_REPLANS = 1
_TOLD = {
    fault: told.result if told.status == "ok" else {"status": told.status, "code": told.code}
    for fault, told in OUTCOMES.items()
}


def react(
    model: BaseChatModel, tools: list[BaseTool], messages: list[BaseMessage]
) -> list[BaseMessage]:
    agent = create_agent(model, tools, system_prompt=PROMPT)
    return list(agent.invoke({"messages": messages})["messages"])


def plan_and_execute(
    model: BaseChatModel, tools: list[BaseTool], messages: list[BaseMessage]
) -> list[BaseMessage]:
    """One plan, run to its end with no model between its steps; one new plan; then the reply."""
    by_name, messages = {tool.name: tool for tool in tools}, list(messages)
    for _ in range(1 + _REPLANS):
        prompt = [SystemMessage(f"{PROMPT} {PLAN_AT_ONCE}"), *messages]
        plan = model.bind_tools(tools).invoke(prompt)
        messages += [plan, *(by_name[step["name"]].invoke(step) for step in plan.tool_calls)]
        if not plan.tool_calls:
            return messages
    return [*messages, model.invoke([SystemMessage(PROMPT), *messages])]


PEERS: dict[str, Peer] = {"ReAct (create_agent)": react, "plan-and-execute": plan_and_execute}


class PeerChat:
    """A scenario as a peer meets it. A button is a typed word, and a verdict a note from staff."""

    def __init__(self, scenario: Scenario, db: str, language: str) -> None:
        self._scenario, self._db, self._language = scenario, db, language
        self._stage, self._request = Stage(scenario), ""
        self.replies: list[str] = []
        self.calls = self.tokens = 0

    def play(self, peer: Peer, model_for: Callable[[str], BaseChatModel]) -> None:
        tools = [self._tool(tool) for tool in TOOLS]
        sessions: dict[str, tuple[BaseChatModel, list[BaseMessage]]] = {}
        for number, line in enumerate(self._scenario.steps):
            self._stage.begin(("steps", number), line, [])
            self._request = _typed(line)
            if not self._request or self._stage.next_fault("model") != "works":
                continue
            model, before = sessions.get(line.session) or (model_for(line.session), [])
            after = peer(model, tools, [*before, HumanMessage(self._request)])
            sessions[line.session] = model, after
            self.replies.append(after[-1].text)
            usages = (getattr(message, "usage_metadata", None) for message in after[len(before) :])
            self.tokens += sum(usage["total_tokens"] for usage in usages if usage)

    def _tool(self, tool: Tool[..., Any]) -> BaseTool:
        def run(**args: Any) -> str:
            self.calls += 1
            fault, result = self._stage.next_fault(tool.name), None
            if fault in ("works", "lands_then_times_out"):
                with open_shop(self._db) as shop:
                    user, key = self._scenario.user, uuid.uuid4().hex
                    ctx = Context(user, "", key, shop, self._language, self._request)
                    result = tool(ctx, **args)
                    if inspect.iscoroutine(result):
                        result = asyncio.run(result)
            if isinstance(result, Refuse):
                reason = dict(result.message)[self._language]
                result = {"status": "refused", "code": result.code, "reason": reason}
            return json.dumps(_TOLD.get(fault, result), ensure_ascii=False)

        _ctx, *parameters = inspect.signature(tool).parameters.values()
        fields = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        schema = create_model(tool.name, **fields)
        return StructuredTool(
            name=tool.name, description=tool.__doc__ or "", args_schema=schema, func=run
        )


def _typed(line: Line) -> str:
    words = {"confirm": "yes", "decline": "no", "approve": APPROVED, "reject": REJECTED}
    return line.customer or words.get(line.press or line.staff or "", "")
