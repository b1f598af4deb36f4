"""Replay, fork, drift and export, over a session recorded with each provider's real client."""

import pytest

from surefoot.evaluation.export import export
from surefoot.evaluation.scenario import load_scenarios
from surefoot.evaluation.trial import run_trial
from tests.llm.desk import DONE, LOOKUP, POLICY, REFUND, Desk, is_review, refund, tools_of
from tests.llm.mock import CLIENTS, THOUGHT
from tests.llm.test_requests import THINKERS
from tests.llm.test_window import ramble, small
from tests.shop import Chat


async def passes_as_a_scenario(agent, file):
    file.write_text(await export(agent, "s"), encoding="utf-8")
    assert THOUGHT not in file.read_text(encoding="utf-8")
    assert (await run_trial(agent, load_scenarios(file)[0])).failures == []


@pytest.mark.parametrize("kind", CLIENTS)
async def test_a_recorded_refund_can_be_debugged(serve, build, shop, tmp_path, kind):
    desk = Desk(LOOKUP, REFUND)
    provider = serve(desk)
    model = provider.client(kind, **THINKERS.get(kind, {}))
    agent = build(tools_of(shop), model=model, instructions=POLICY)
    await refund(Chat(agent))
    recorded = list(provider.requests)
    assert any(map(is_review, recorded))

    assert (await agent.replay("s")).diverged is None
    same = await agent.fork("s", 1)
    assert (same.turns[-1].text, same.doubts) == (DONE, [])
    await passes_as_a_scenario(agent, tmp_path / "refund.yaml")
    assert provider.requests == recorded

    desk.moves = [LOOKUP, REFUND]
    assert [found.verdict for found in await agent.drift("s")] == ["same"] * 3
    offered = [r.get("tools") or r["toolConfig"] for r in (recorded[0], provider.requests[-1])]
    assert offered[0] == offered[1]

    desk.moves = [LOOKUP, {"refund": {"order_id": "PO1001", "amount": 30}}]
    other = await agent.fork("s", 1, model=model)
    assert [turn.text for turn in other.turns] == ["Refund 30 on order PO1001?", DONE]
    assert shop.refunds == [("PO1001", 40)]


async def test_a_session_that_overflowed_can_be_debugged(serve, build, shop, tmp_path):
    desk = Desk(refuses=small())
    agent = build(tools_of(shop), model=serve(desk).client("openai"))
    await ramble(Chat(agent), 6)
    assert desk.refused
    assert [turn.text for turn in (await agent.fork("s", 1)).turns] == [DONE] * 6
    assert {found.verdict for found in await agent.drift("s")} == {"same"}
    await passes_as_a_scenario(agent, tmp_path / "long.yaml")
