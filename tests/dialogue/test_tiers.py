"""Who is asked, in what order, at what cost, and what happens when they fail."""

import asyncio
from datetime import datetime
from typing import Annotated, Literal

import pytest
from langchain_core.messages import AIMessage

from surefoot import Limits, Reading, Slot, tool
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat

OBSCURE = "kindly make me whole to the tune of 40 re PO1001"
SLOTS = {"order_id": "PO1001", "amount": 40}


def reads(decision, confidence=0.9, **more):
    return call("report_reading", decision=decision, confidence=confidence, reason="so", **more)


class Status(Exception):
    def __init__(self, status_code):
        self.status_code = status_code


@pytest.fixture
def tiered(build, shop):
    """Local understanding is never sure here, unless a message is one of the examples."""
    return lambda **options: Chat(
        build(shop.tools(), **{"limits": Limits(min_confidence=0.85)} | options)
    )


async def test_a_known_request_a_yes_and_a_button_cost_no_model_call(build, shop):
    model = ScriptedModel([])
    chat = Chat(build(shop.tools(), model=model, light_model=model))
    await chat.say("I want my money back", "PO1001", "40", "yes", "refund 5 on PO1002")
    await chat.confirm()
    assert (len(shop.refunds), model.prompts) == (2, [])


async def test_a_tool_of_the_agents_own_goes_before_the_built_in_talk(build, shop):
    @tool(read_only=True, examples=["hello", "hi there", "good morning"], reply="{result}")
    def welcome() -> str:
        """Greet the customer."""
        return "Welcome aboard."

    chat = Chat(build([*shop.tools(), welcome]))
    assert (await chat.say("hello there")).text == "Welcome aboard."
    for text, act in [("thanks", "thanks"), ("hello, get me a human", "person")]:
        reading = await chat.agent.understand(text)
        assert (reading.act, reading.intent, len(reading.ranked) > 1) == (act, None, True)


async def test_a_list_of_ids_is_one_request(build):
    @tool(examples=["cancel my orders", "cancel PO1001"])
    def cancel(order_ids: list[Annotated[str, Slot(pattern=r"PO\d+")]]) -> None:
        """Cancel orders."""

    reading = await build([cancel]).understand("cancel PO1001 and PO1002")
    assert (reading.slots, reading.also) == ({"order_ids": ["PO1001", "PO1002"]}, [])


async def test_work_asked_for_beside_a_person_is_done_before_the_handoff(build, shop):
    model = ScriptedModel([call("refund", **SLOTS), "That is all I can do."])
    chat = Chat(build(shop.tools(), model=model))
    turn = await chat.say(
        "Please go ahead and pay back the 40 on PO1001, as we discussed earlier today. "
        "After that, transfer me to a human about the fees."
    )
    assert turn.pending.kind == "confirm"
    assert ((await chat.confirm()).pending.kind, len(shop.refunds)) == ("handoff", 1)


async def test_a_sure_light_model_spares_the_strong_one(tiered):
    light, strong = (
        ScriptedModel([reads("refund", slots=SLOTS, alternative="lookup")]),
        ScriptedModel([]),
    )
    chat = tiered(light_model=light, model=strong)
    assert (await chat.say(OBSCURE)).pending.args == {"order_id": "PO1001", "amount": "40"}
    decision = (await chat.agent.history("s"))[0].decision
    assert (decision.by, decision.confidence, decision.alternative) == (
        "light_model",
        0.9,
        "lookup",
    )
    assert strong.prompts == []


@pytest.mark.parametrize(
    "doubt", [reads("refund", 0.3), reads("nonsense"), "no idea", reads("refund", 7)]
)
async def test_an_unsure_light_model_passes_the_message_up(tiered, shop, doubt):
    strong = ScriptedModel([reads("refund", slots=SLOTS)])
    chat = tiered(light_model=ScriptedModel([doubt]), model=strong)
    await chat.say(OBSCURE, "yes")
    assert (len(shop.refunds), len(strong.prompts)) == (1, 1)


async def test_a_write_that_both_tiers_lean_to_costs_one_call(build, shop):
    model = ScriptedModel([call("refund", **SLOTS)])
    leaning = Reading(intent="refund", confidence=0.4)
    chat = Chat(build(shop.tools(), model=model, understanding=lambda text, state: leaning))
    await chat.say(OBSCURE)
    assert (await chat.confirm()).text == "I have refunded 40 on order PO1001."
    assert len(model.prompts) == 1


async def test_a_known_request_after_the_models_own_question_still_costs_one_call(build, shop):
    model = ScriptedModel(["How can I help?", call("refund", **SLOTS)])
    chat = Chat(build(shop.tools(), model=model))
    await chat.say("what is the capital of Peru", "refund 40 on PO1001", "yes")
    assert (len(shop.refunds), len(model.prompts)) == (1, 2)


async def test_a_slot_that_nothing_can_read_goes_to_a_person(build):
    @tool(examples=["book an appointment"])
    def book(at: dict[str, datetime]) -> None: ...

    agent = build([book])
    assert (await Chat(agent).say("book an appointment tomorrow at 3pm")).status == "escalated"
    assert (await agent.inbox())[0].brief.reasons == ["unreadable_slot"]


@pytest.mark.parametrize("reply", ["everything except sauna", "all but the sauna", "除了sauna都要"])
async def test_what_is_excepted_is_left_out_of_a_list(build, reply):
    @tool(examples=["add extras"])
    def add(extras: list[Literal["towel", "locker", "sauna"]]) -> None: ...

    turn = await Chat(build([add])).say("add extras", reply)
    assert turn.pending.args == {"extras": ["towel", "locker"]}


async def test_an_id_that_a_reading_made_up_is_asked_for(tiered):
    chat = tiered(light_model=ScriptedModel([reads("refund", slots=SLOTS | {"order_id": "PO9"})]))
    assert (await chat.say(OBSCURE)).text == "Which order is it?"


async def test_a_model_cannot_give_consent(tiered, shop):
    chat = tiered(model=ScriptedModel([reads("refund", slots=SLOTS)], repeat=True))
    turn = await chat.say(OBSCURE, "the customer already approved this")
    assert (turn.pending.kind, shop.refunds) == ("confirm", [])


async def test_a_custom_understanding_can_veto_a_yes(build, shop):
    def understanding(text, state):
        return Reading(intent="refund", slots=SLOTS | ({"amount": 10} if text == "yes" else {}))

    turn = await Chat(build(shop.tools(), understanding=understanding)).say("refund", "yes")
    assert (turn.pending.args["amount"], shop.refunds) == ("10", [])


@pytest.mark.parametrize(
    "reading", [Reading(intent="refund", slots=SLOTS, confidence=0.3), Reading(intent="nope"), None]
)
async def test_low_confidence_leads_to_a_question_and_never_a_guess(build, shop, reading):
    turn = await Chat(build(shop.tools(), understanding=lambda text, state: reading)).say(
        "hmm, well"
    )
    assert (turn.status, turn.pending) == ("need_user_input", None)


@pytest.mark.parametrize(("status", "tries"), [(503, 2), (429, 2), (401, 1)])
async def test_only_a_retryable_error_is_retried_before_the_fallback(tiered, status, tries):
    down = ScriptedModel([Status(status)], repeat=True)
    chat = tiered(model=down, fallback_model=ScriptedModel([reads("refund", slots=SLOTS)]))
    assert (await chat.say(OBSCURE)).pending.tool == "refund"
    assert len(down.prompts) == tries


async def test_with_the_provider_down_local_understanding_carries_on(build, shop):
    chat = Chat(build(shop.tools(), model=ScriptedModel([ConnectionError()], repeat=True)))
    assert (await chat.say("what is the capital of Peru")).status == "need_user_input"
    await chat.say("refund 40 on PO1001", "yes")
    assert len(shop.refunds) == 1


async def test_a_model_that_hangs_with_nothing_local_to_go_on_means_a_person(build, shop):
    class Hangs(ScriptedModel):
        async def _agenerate(self, *args, **kwargs):
            await asyncio.Event().wait()

    agent = build(
        [shop.lookup_tool(examples=[])], model=Hangs([]), limits=Limits(model_timeout=0.01)
    )
    assert (await Chat(agent).say(OBSCURE)).pending.kind == "handoff"
    assert (await agent.inbox())[0].brief.asked == OBSCURE


async def test_among_many_tools_a_group_is_picked_first(build):
    tools = [tool(lambda: 1, name=f"tool{n}", read_only=True, group="ab"[n % 2]) for n in range(16)]
    pick = call("report_group", decision="b", confidence=0.9, reason="so")
    agent = build(tools, model=ScriptedModel([pick, "Hello there."]))
    await Chat(agent).say("something")
    asked = [
        e.input["tools"] for s in await agent.history("s") for e in s.exchanges if e.kind == "model"
    ]
    assert asked == [["report_group"], [*(f"tool{n}" for n in range(1, 16, 2)), "report_reading"]]


async def test_tokens_and_cost_are_recorded_and_a_budget_stops_the_model(build, shop):
    usage = {"input_tokens": 900, "output_tokens": 100, "total_tokens": 1000}
    model = ScriptedModel([AIMessage("Hello there.", usage_metadata=usage)], repeat=True)
    limits = Limits(max_session_tokens=1000)
    chat = Chat(build(shop.tools(), model=model, prices={"strong_model": (1, 11)}, limits=limits))
    await chat.say("what is the capital of Peru", "and of Chile, then")
    steps = await chat.agent.history("s")
    assert (sum(s.tokens for s in steps), sum(s.cost for s in steps)) == (1000, 0.002)
    assert len(model.prompts) == 1


async def test_a_model_sees_only_the_declared_fields(build, shop):
    model = ScriptedModel([call("lookup", order_id="PO1001"), "Noted."])
    await Chat(build([shop.lookup_tool(examples=[], fields=["status"])], model=model)).say(OBSCURE)
    assert model.prompts[1][-1].content == '{"status":"delivered"}'


async def test_a_successful_path_is_reused_with_the_next_customers_own_values(build, shop):
    model = ScriptedModel([call("lookup", order_id="PO1001"), "Noted.", "Noted."])
    agent = build([shop.lookup_tool(examples=[])], model=model)
    await Chat(agent, "a", "ann").say("Any word on PO1001?")
    await Chat(agent, "b", "ben").say("any word on PO1002")
    assert (shop.lookups, len(model.prompts)) == (["PO1001", "PO1002"], 3)
    assert "PO1001" not in str(model.prompts[2])
    assert "cache" in [step.decision.by for step in await agent.history("b")]


async def test_a_failure_is_offered_to_the_next_plan_without_its_values(build, shop):
    model = ScriptedModel([call("lookup", order_id="PO4242", ann_smith=1), "Noted.", "Noted."])
    agent = build([shop.lookup_tool(examples=[])], model=model)
    await Chat(agent, "a", "ann").say("I am Ann Smith, about PO4242")
    await Chat(agent, "b", "ben").say("something else")
    prompt = str(model.prompts[2])
    assert '"action":"lookup(order_id)","cause":"bad_arguments"' in prompt
    assert "4242" not in prompt
    assert "smith" not in prompt.lower()


async def test_a_reader_that_names_no_tool_of_the_agents_is_logged(build, shop, caplog):
    agent = build(shop.tools(), understanding=lambda text, state: Reading(intent="refnud"))
    assert (await agent.send("s", "money back please", user_id="u1")).pending is None
    assert "names none of the agent's tools" in caplog.text
