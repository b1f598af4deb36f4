"""An internal tool's arguments are the host's, apart from those that its confirmation shows."""

import asyncio

import pytest

from surefoot import Accepted, Flow, Review, procedure, tool
from surefoot.testing import ScriptedModel


@pytest.mark.parametrize("fate", ["slow", "raises", "accepted", "held", "bounces"])
@pytest.mark.parametrize("confirm", [None, "Send it to {phone}?"])
async def test_no_customer_or_model_reads_a_private_argument(build, fate, confirm):
    def held():
        return Review("odd") if fate == "held" else None

    options = {"confirm": confirm} if confirm else {"needs_consent": False}

    @tool(internal=True, timeout=0.2, rules=[held] if confirm else [], **options)
    async def text_code(phone: str, code: str) -> Accepted | None:
        if fate == "raises":
            raise ConnectionError
        await asyncio.sleep(0.4 if fate == "slow" else 0)
        return Accepted("SM1") if fate in ("accepted", "bounces") else None

    @procedure(examples=["verify me"])
    async def verified(flow: Flow) -> None:
        await flow.call(text_code, phone="555 0100", code="zq481516")

    model = ScriptedModel(["What would you like to know?"], repeat=True)
    agent = build([text_code, verified], embeddings=None, model=model)
    turn = await agent.send("s", "verify me", user_id="u")
    if confirm:
        assert turn.pending.args == {"phone": "555 0100"}
        await agent.confirm("s", turn.pending.id, user_id="u")
    for text in ("any news?", "tell me about the weather in spring"):
        await agent.send("s", text, user_id="u")
    await agent.complete("SM1", ok=fate == "accepted")
    await agent.close()

    assert model.prompts
    assert "zq481516" not in str([await agent.messages("s", user_id="u"), model.prompts])
    assert "zq481516" in str([await agent.writes(), await agent.inbox()])
