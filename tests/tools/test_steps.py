"""A tool that a procedure calls is out of reach, unless the host has said otherwise."""

from dataclasses import dataclass
from functools import partial
from types import ModuleType, SimpleNamespace

import pytest

from surefoot import Reading, procedure, tool
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat


@tool
def end(): ...


@tool
def other(): ...


BY_NAME = {"end": end, "other": other}
BY_ANSWER = {True: end}
NAMES = {True: "end"}
module, namespace = ModuleType("steps"), SimpleNamespace(inner=SimpleNamespace(step=end))
module.end, module.other = end, other


@dataclass(slots=True)
class Desk:
    step: object
    spare: object

    async def finish(self, flow):
        await flow.call(self.step)


desk = Desk(end, other)


async def run_step(flow, step):
    await flow.call(step)


async def run_desk(flow, given):
    await flow.call(given.step)


def closure(step):
    return lambda flow: flow.call(step)


held, bound = closure(end), partial(run_step, step=end)
WAYS = {
    "global": lambda flow: flow.call(end),
    "closure": lambda flow: held(flow),
    "name": lambda flow: (flow.call("end"), "other")[0],
    "module": lambda flow: flow.call(module.end),
    "attributes": lambda flow: flow.call(namespace.inner.step),
    "key": lambda flow: flow.call(BY_NAME["end"]),
    "table": lambda flow: flow.call(BY_ANSWER.get(bool(flow))),
    "table of names": lambda flow: flow.call(NAMES[bool(flow)]),
    "helper": lambda flow: run_step(flow, end),
    "object passed on": lambda flow: run_desk(flow, desk),
    "method": lambda flow: desk.finish(flow),
    "partial": lambda flow: bound(flow),
    "default": lambda flow, step=end: flow.call(step),
}


def leaving(way):
    @procedure(examples=["cancel my subscription"])
    async def leave(flow):
        await way(flow)

    return leave


async def what_a_model_gets(build, tools, name):
    """The tool whose confirmation follows a model's call of `name`, if any does."""
    model = ScriptedModel([call(name), "Sorry."])
    turn = await Chat(build(tools, model=model, embeddings=None), name).say("do the usual thing")
    return turn.pending and turn.pending.tool


@pytest.mark.parametrize("way", WAYS)
async def test_only_the_procedure_reaches_its_tool_however_it_names_it(build, way):
    tools = [leaving(WAYS[way]), end, other]
    assert await what_a_model_gets(build, tools, "end") is None
    assert await what_a_model_gets(build, tools, "other") == "other"
    turn = await Chat(build(tools, embeddings=None)).say("cancel my subscription", "yes")
    assert [receipt.tool for receipt in turn.receipts] == ["end"]


async def test_a_nested_procedure_and_its_tools_are_out_of_reach_too(build):
    @procedure
    async def last_part(flow):
        await flow.call(end)

    tools = [leaving(lambda flow: flow.call(last_part)), last_part, end]
    assert await what_a_model_gets(build, tools, "last_part") is None
    assert await what_a_model_gets(build, tools, "end") is None


async def test_a_hosts_reader_cannot_go_round_a_procedure(build):
    tools = [leaving(WAYS["global"]), end]
    agent = build(tools, understanding=lambda text, state: Reading(intent="end"), embeddings=None)
    assert (await Chat(agent).say("do the usual thing")).pending is None


@pytest.mark.parametrize("options", [{"internal": False}, {"examples": ["stop it at once"]}])
async def test_the_host_can_allow_both_ways_in(build, options):
    tools = [leaving(WAYS["name"]), tool(lambda: None, name="end", **options)]
    assert await what_a_model_gets(build, tools, "end") == "end"
    turn = await Chat(build(tools, embeddings=None)).say("cancel my subscription")
    assert turn.pending.tool == "end"


async def test_a_call_that_the_code_did_not_show_is_refused_with_its_mend(build):
    agent = build([leaving(lambda flow: flow.call("END".lower())), end], embeddings=None)
    assert (await Chat(agent).say("cancel my subscription")).status == "escalated"
    (case,) = await agent.inbox()
    assert "give it internal=True, or internal=False" in str(case.brief)


@pytest.mark.parametrize(("result", "receipts", "cases"), [(None, 1, 0), (False, 0, 1)])
async def test_an_unmarked_step_keeps_its_receipt_and_its_failure(build, result, receipts, cases):
    step = tool(lambda: result, name="end", needs_consent=False)
    agent = build([leaving(WAYS["name"]), step], embeddings=None)
    turn = await Chat(agent).say("cancel my subscription")
    assert (len(turn.receipts), len(await agent.inbox())) == (receipts, cases)
