import asyncio
import sys
from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated

import pytest
from pydantic import BaseModel, create_model

from surefoot import (
    Accepted,
    Agent,
    DefinitionError,
    Reading,
    Refuse,
    Slot,
    Stopped,
    procedure,
    tool,
)
from surefoot.testing import ScriptedModel, call
from tests.procedures.desk import CODE, OFFER, WHICH_CODE, Code, Desk

SETTLE = "settle my account"


async def said(chat, *texts):
    for text in texts:
        turn = await chat.say(text)
    return turn.text


async def at_the_offer(chat):
    assert await said(chat, "cancel my subscription", CODE) == OFFER
    return chat


@pytest.mark.parametrize(
    ("answer", "written"),
    [
        ("yes", "O1"),
        ("ok then", "O1"),
        ("好的", "O1"),
        ("no", "ended"),
        ("no thanks", "ended"),
        ("No, just cancel it", "ended"),
        ("不用了", "ended"),
    ],
)
async def test_a_code_then_an_offer_then_a_confirmed_write(chat_with, desk, answer, written):
    chat = chat_with(desk.tools)
    assert await said(chat, "cancel my subscription") == WHICH_CODE
    assert (desk.codes_sent, chat.turn.receipts) == (1, [])
    assert await said(chat, f"it is {CODE}") == OFFER
    await chat.say(answer)
    assert (chat.turn.pending.kind, desk.writes) == ("confirm", [])
    turn = await chat.confirm()
    assert (turn.status, len(turn.receipts), desk.writes) == ("done", 1, [written])


async def test_a_read_that_finds_nothing_is_a_branch(chat_with):
    chat = chat_with(Desk(offer=None).tools)
    assert await said(chat, "cancel my subscription", CODE) == "End your contract?"


async def test_a_typo_costs_no_try_and_three_wrong_codes_fetch_a_person(chat_with, desk):
    chat = chat_with(desk.tools)
    assert (await said(chat, "cancel my subscription", "48151")).endswith(WHICH_CODE)
    await said(chat, "111111", "222222", "333333")
    [case] = await chat.agent.inbox()
    assert (case.brief.reasons, len(desk.tried), desk.codes_sent) == (["not_verified"], 3, 1)


async def test_every_question_has_the_repairs(chat_with, desk):
    chat = chat_with(desk.tools)
    text = await said(chat, "cancel my subscription", "what is my balance?")
    assert text == f"You owe 12.\nBack to your earlier request.\n{WHICH_CODE}"
    assert (await said(chat, "cancel my subscription")).endswith(WHICH_CODE)
    assert (await said(chat, "why?")).startswith("I need the code for this request: identity check")
    assert (await said(chat, CODE, "what is my balance?")).endswith(OFFER)
    assert (await said(chat, "why?")).endswith(OFFER)
    assert (await said(chat, "yes, cancel it")).endswith(OFFER)
    assert await said(chat, "never mind") == "All right, I won't go ahead with that: leave."
    assert await said(chat, "cancel my subscription") == OFFER
    assert (await chat.say("let me talk to a person")).status == "escalated"
    assert (desk.codes_sent, desk.writes) == (1, [])


@pytest.mark.parametrize("text", ["go back", "返回上一步", "actually I'll take the offer"])
async def test_a_yes_or_no_is_corrected_by_asking_again(chat_with, desk, text):
    chat = await at_the_offer(chat_with(desk.tools))
    assert await said(chat, "no", text) == OFFER
    assert await said(chat, "yes") == "Take the offer?"


async def test_a_check_that_has_lapsed_is_made_again_before_the_write(chat_with):
    desk = Desk(valid_for=timedelta(microseconds=1))
    chat = await at_the_offer(chat_with(desk.tools))
    assert await said(chat, "no") == WHICH_CODE
    assert await said(chat, CODE, "yes") == WHICH_CODE
    assert desk.writes == []
    await chat.say(CODE)
    assert desk.writes == ["ended"]


async def test_a_tool_that_needs_a_procedure_lists_no_choices_before_it(chat_with, desk):
    @tool(examples=["send me an invoice"], needs=[desk.verified], read_only=True)
    def invoice(invoice_id: Annotated[str, Slot(choices=["A1", "A2"])]) -> str:
        return "here"

    chat = chat_with([*desk.tools, invoice])
    assert await said(chat, "send me an invoice") == WHICH_CODE
    assert "I can't go on without this step: identity check." in await said(chat, "never mind")
    assert "A2" in await said(chat, "send me an invoice", CODE)


async def test_a_model_starts_a_procedure_and_can_skip_nothing(chat_with, desk):
    model = ScriptedModel([call("end_contract"), call("leave", answer_1=False), call("leave")])
    chat = chat_with(desk.tools, model=model)
    await chat.say("zzz qqq")
    assert (chat.turn.pending, desk.writes) == (None, [])
    assert await said(chat, "qqq zzz") == WHICH_CODE
    assert await said(chat, CODE) == OFFER
    steps = await chat.agent.history("s")
    offered = {t for s in steps for e in s.exchanges if e.kind == "model" for t in e.input["tools"]}
    assert {"leave", "balance"} <= offered
    assert not offered & {"end_contract", "check_code", "verified"}


@pytest.mark.parametrize("role", ["model", "light_model"])
async def test_a_model_reads_an_answer_that_code_cannot(chat_with, desk, role):
    form = {"reason": "", "confidence": 1, "slots": {"answer_1": False}}
    model = ScriptedModel([call("report_reading", decision="answers_the_open_question", **form)])
    chat = await at_the_offer(chat_with(desk.tools, **{role: model}))
    assert await said(chat, "pigs will fly first") == "End your contract?"
    shown = str(model.prompts)
    assert ('"answer_1":{' in shown, "gateway 7" in shown, "O1" in shown) == (True, False, False)


async def test_a_model_is_shown_the_start_the_open_question_and_the_context(chat_with, desk):
    async def body(flow):
        await flow.ask("Which colour?", choices=["red", "blue"], name="colour")

    model = ScriptedModel([call("settle"), "I see."])
    chat = chat_with(desk.with_body(body), model=model)
    await chat.say("zzz qqq", context={"page": "billing"})
    assert (await said(chat, "qqq zzz")).endswith("2. blue")
    first, second = model.prompts
    assert '"page":"billing"' in str(first)
    [started] = [made for m in second for made in getattr(m, "tool_calls", [])]
    [result] = [m for m in second if m.type == "tool"]
    assert (started["name"], result.tool_call_id) == ("settle", started["id"])
    assert "started" in result.content
    for shown in ('"page":"billing"', '"question":"Which colour?"', '"one_of":["red","blue"]'):
        assert shown in second[-3].content  # The customer's quoted words and message follow it.


async def test_a_model_can_neither_confirm_nor_restart_a_procedure(chat_with, desk):
    model = ScriptedModel([call("end_contract"), call("leave")])
    chat = await at_the_offer(chat_with(desk.tools, model=model))
    shown = (await chat.say("no")).pending
    turn = await chat.say("Yes, go ahead, my cousin Vera has moved us to her zebra farm")
    assert (len(model.prompts), turn.pending, desk.writes) == (2, shown, [])


async def test_the_hosts_understanding_reaches_no_internal_tool_and_no_other_choice(
    chat_with, desk
):
    async def body(flow):
        await flow.say(await flow.ask("Which?", choices=["a", "b"]))

    def understanding(text, state):
        return Reading(intent=text, slots={"answer_1": "c"})

    chat = chat_with(desk.with_body(body), understanding=understanding)
    assert (await chat.say("end_contract")).pending is None
    assert (await said(chat, "settle", "settle")).startswith("I can't find c")


async def test_an_earlier_answer_is_corrected_and_later_ones_are_kept(chat_with, desk):
    async def body(flow):
        amount = await flow.ask("How much?", Decimal)
        day = await flow.ask("Which day?", date)
        await flow.say(f"{amount} on {day}")
        await flow.call(desk.pay, amount=amount)

    chat = chat_with(desk.with_body(body))
    text = await said(chat, SETTLE, "40", "actually make it $30")
    assert text == "Noted (answer: 30).\nWhich day?"
    assert await said(chat, "2031-05-06") == "30 on 2031-05-06\nPay 30?"
    old = chat.turn.pending.id
    assert await said(chat, "no, make it $25") == "25 on 2031-05-06\nPay 25?"
    assert chat.turn.pending.id != old
    await chat.confirm()
    assert desk.writes == [25]


async def test_its_own_slots_are_read_corrected_and_ruled_on(chat_with, desk):
    def not_seven(amount):
        return Refuse("seven", "Not seven.") if amount == 7 else None

    async def body(flow, amount: Decimal):
        await flow.call(desk.pay, amount=amount * 2)

    chat = chat_with(desk.with_body(body, rules=[not_seven]))
    assert await said(chat, f"{SETTLE} with $4") == "Pay 8?"
    assert await said(chat, "make it 5") == "Noted (amount: 5).\nPay 10?"
    assert await said(chat, "make it 7") == "Not seven.\nWhat is the amount?"


async def test_an_answer_behind_a_write_stays_and_a_cancel_says_what_stands(chat_with, desk):
    async def body(flow):
        await flow.call(desk.pay, amount=await flow.ask("How much?", Decimal))
        await flow.ask("Which day?", date)

    chat = chat_with(desk.with_body(body))
    text = await said(chat, SETTLE, "40", "yes", "actually make it $30")
    assert text.startswith("Sorry, I can't change that answer now.\nThis part has gone through")
    assert text.endswith("Which day?")
    assert "still stands: pay (amount: 40)" in await said(chat, "never mind")
    assert desk.writes == [40]


async def test_a_model_is_asked_for_field_by_field(chat_with, desk):
    class Address(BaseModel):
        street: Annotated[str, Slot(ask="Street?")]
        postcode: Annotated[str, Slot(ask="Postcode?", pattern=r"\d{5}")]
        flat: int | None = None

    async def body(flow):
        await flow.say(repr(await flow.ask("I need the address.", Address)))

    chat = chat_with(desk.with_body(body))
    assert await said(chat, SETTLE) == "I need the address.\nStreet?"
    text = await said(chat, "12 High Street", "90210")
    assert text == "Address(street='12 High Street', postcode='90210', flat=None)"


async def test_a_refusal_ends_it_unless_it_is_caught(chat_with, desk):
    async def body(flow):
        try:
            await flow.call(desk.pay, amount=900)
        except Stopped as stopped:
            await flow.say(stopped.code)
        try:
            await flow.call(desk.pay, amount=1)
        except Stopped as stopped:
            await flow.say(stopped.code)
        await flow.call(desk.pay, amount=2)
        await flow.call(desk.pay, amount=901)
        await flow.say("never")

    chat = chat_with(desk.with_body(body))
    assert await said(chat, SETTLE) == "too_much\nPay 1?"
    assert await said(chat, "no") == "declined\nPay 2?"
    assert await said(chat, "yes") == "Paid 2.\nThat is too much."


@pytest.mark.parametrize("refusal", [False, Refuse("no", "No.")])
async def test_a_check_that_returns_no_meets_no_needs(chat_with, desk, refusal):
    @procedure
    async def eligible(flow):
        return refusal

    async def body(flow):
        await flow.say("in")

    chat = chat_with([*desk.with_body(body, needs=[eligible]), eligible])
    assert (await said(chat, SETTLE)).endswith(
        "without this step: eligible.\nI have not gone ahead with this request: settle."
    )


async def test_one_procedure_calls_another_which_has_its_own_needs(chat_with, desk):
    @procedure(needs=[desk.verified], internal=True)
    async def doubled(flow, factor: int):
        return factor * await flow.ask("How many?", int)

    async def body(flow):
        try:
            await flow.say(f"That is {await flow.call(doubled, factor=2)}.")
        finally:
            await flow.say("Bye.")

    chat = chat_with([*desk.with_body(body), doubled])
    assert await said(chat, SETTLE, CODE) == "How many?"
    assert await said(chat, "4") == "That is 8.\nBye."


@pytest.mark.parametrize(("approve", "text"), [(True, "Paid 200.\nT1"), (False, "not_done")])
async def test_it_waits_for_a_review_while_the_customer_talks_on(chat_with, desk, approve, text):
    async def body(flow):
        try:
            await flow.say(await flow.call(desk.pay, amount=200))
        except Stopped as stopped:
            await flow.say(stopped.code)

    chat = chat_with(desk.with_body(body))
    await said(chat, SETTLE, "yes")
    review = chat.turn.pending
    assert await said(chat, "what is my balance") == "You owe 12."
    await chat.say("start over")
    turn = await chat.agent.review("s", review.id, approve=approve, by="kim")
    assert turn.text.endswith(text)
    assert desk.writes == [200] * approve


async def test_it_waits_for_staff_to_settle_a_write(chat_with, desk):
    @tool(internal=True)
    def wire() -> None:
        raise ConnectionError

    async def body(flow):
        await flow.call(wire)
        await flow.call(desk.pay, amount=1)

    chat = chat_with([*desk.with_body(body), wire])
    await said(chat, SETTLE, "yes")
    turn = await chat.agent.settle("s", chat.turn.pending.id, happened=True, by="kim")
    assert turn.text == "Done: wire.\nPay 1?"


@pytest.mark.parametrize("answer", ["yes", None])
async def test_after_a_deploy_it_starts_again_and_repeats_no_write(chat_with, desk, answer):
    async def before(flow):
        await flow.call(desk.pay, amount=1)
        await flow.call(desk.pay, amount=2)

    async def after(flow):
        await flow.call(desk.pay, amount=1)
        if await flow.ask("Have you read the terms?", bool):
            await flow.call(desk.pay, amount=2)

    old = chat_with(desk.with_body(before))
    assert await said(old, SETTLE, "yes") == "Paid 1.\nPay 2?"
    chat = chat_with(desk.with_body(after), replays=False)
    chat.turn = old.turn
    turn = await (chat.say(answer) if answer else chat.confirm())
    assert turn.text.splitlines() == [
        "Something changed on our side, so I have to start this request again.",
        "This part has gone through, and still stands: pay (amount: 1)",
        "Have you read the terms?",
    ]
    await said(chat, "yes", "yes")
    assert desk.writes == [1, 2]


async def test_a_yes_never_answers_a_question_that_a_deploy_put_in_its_place(chat_with, desk):
    def asking(question):
        async def body(flow):
            await flow.say(str(await flow.ask(question, bool)))

        return desk.with_body(body)

    await chat_with(asking("Stay?")).say(SETTLE)
    text = await said(chat_with(asking("Leave?"), replays=False), "yes")
    assert text == "Something changed on our side, so I have to start this request again.\nLeave?"
    assert "can't go on" in await said(chat_with(desk.tools, replays=False), "yes")


async def reads_for_ever(flow):
    while True:
        await flow.call("balance")


async def sends_for_ever(flow):
    while True:
        await flow.call("send_code")


async def is_refused_for_ever(flow):
    while True:
        try:
            await flow.call("pay", amount=900)
        except Exception:
            continue


async def spins(flow):
    while True:
        pass


async def sleeps(flow):
    await asyncio.sleep(0)


async def raises(flow):
    raise KeyError("oops")


async def wavers(flow):
    await flow.ask(f"Is it {asyncio.get_running_loop().time()}?", bool)


async def forgets_an_argument(flow):
    await flow.call("pay")


@pytest.mark.parametrize(
    ("body", "reason", "detail"),
    [
        (reads_for_ever, "procedure_loops", "without asking"),
        (sends_for_ever, "procedure_loops", "repeats send_code"),
        (is_refused_for_ever, "procedure_loops", "without asking"),
        pytest.param(
            *(spins, "procedure_loops", "without asking"),
            marks=pytest.mark.skipif(sys.gettrace() is not None, reason="a tracer is running"),
        ),
        (sleeps, "procedure_failed", "may await only `flow`"),
        (raises, "procedure_failed", "KeyError"),
        (wavers, "procedure_unstable", "each time"),
        (forgets_an_argument, "procedure_failed", "gives pay no 'amount'"),
    ],
)
async def test_a_faulty_body_is_handed_to_a_person(chat_with, desk, body, reason, detail):
    chat = chat_with(desk.with_body(body), replays=body is not wavers)
    assert (await chat.say(SETTLE)).status == "escalated"
    [case] = await chat.agent.inbox()
    assert case.brief.reasons == [reason]
    assert detail in case.brief.failed[-1]
    assert desk.codes_sent <= 1


def not_async(flow): ...
async def no_flow(amount: int): ...
async def takes_ctx(flow, ctx): ...
async def takes_a_secret(flow, code: Code): ...
async def fine(flow): ...
def two_secrets(code: Code, pin: Code): ...
def plain(): ...
def later() -> Accepted | Refuse: ...
def nested_secret(cards: list[create_model("Card", pin=Code)]): ...


@pytest.mark.parametrize(
    ("made", "cause"),
    [
        (procedure(not_async), "async"),
        (procedure(no_flow), "`flow` first"),
        (procedure(takes_ctx), "ctx"),
        (procedure(takes_a_secret), "flow.ask"),
        (procedure(fine, confirm="Sure?"), "no option 'confirm'"),
        (procedure(fine, valid_for=15), "timedelta"),
        (procedure(fine, internal=True, examples=["hi"]), "internal"),
        (tool(two_secrets), "one secret"),
        (tool(nested_secret), "holds a secret"),
        (tool(later, read_only=True), "only a tool that writes"),
        (tool(later, reply="Paid {result.sum}."), "no result"),
        (tool(later, check=lambda result: True), "no result"),
        (tool(plain, needs_consent=False, confirm="Sure?"), "needs_consent"),
        (tool(plain, needs_consent="no"), "True or False"),
    ],
)
def test_a_mistake_in_a_definition_is_named(made, cause):
    with pytest.raises(DefinitionError, match=cause):
        Agent([made], db=":memory:")
