import logging
from datetime import date
from pathlib import Path
from typing import Annotated

import pytest
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from surefoot import Refuse, Slot, tool
from surefoot.testing import ScriptedModel
from tests.procedures.desk import CODE, OFFER, WHICH_CODE, Code
from tests.runtime.desk import contents
from tests.shop import on_both_stores


@on_both_stores
async def test_a_secret_reaches_its_tool_and_nothing_else(chat_with, desk, store):
    spans, tracers, runs = InMemorySpanExporter(), TracerProvider(), RunCollectorCallbackHandler()
    tracers.add_span_processor(SimpleSpanProcessor(spans))
    model = ScriptedModel(["I see."], repeat=True)
    chat = chat_with(desk.tools, model=model, tracer_provider=tracers, capture_content=True)
    for text in ["cancel my subscription", CODE[:-1], f"sorry, {CODE}", f"zzz qqq code {CODE}"]:
        await chat.agent.send("s", text, user_id="u1", config={"callbacks": [runs]})
    assert (desk.tried, bool(model.prompts), bool(runs.traced_runs)) == ([CODE], True, True)
    seen = [
        contents(store),
        model.prompts,
        [span.to_json() for span in spans.get_finished_spans()],
        [vars(run) for run in runs.traced_runs],
        await chat.agent.messages("s", user_id="u1"),
    ]
    assert "••••••" in str(seen[0])
    # Times and digests are full of digits, so the typo is looked for as a whole word.
    assert CODE not in str(seen)
    assert not any(f'"{CODE[:-1]}"' in str(place) for place in seen)
    if "://" not in store:
        files = Path(store).parent.iterdir()
        assert not any(CODE.encode() in file.read_bytes() for file in files)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("481 516", "••••••"),
        ("It's 481-516, thanks", "It's ••••••, thanks"),
        ("验证码是４８１５１６", "验证码是••••••"),
        (f"{CODE}.", "••••••."),
    ],
)
async def test_a_code_is_found_however_it_is_typed(chat_with, desk, text, kept):
    chat = chat_with(desk.tools)
    await chat.say("cancel my subscription")
    assert (await chat.say(text)).text == OFFER
    assert (await chat.agent.messages("s", user_id="u1"))[-2].text == kept


@pytest.mark.parametrize("text", ["••••••", f"{CODE} or 123456", f"{CODE}9"])
async def test_what_is_not_one_code_is_not_tried(chat_with, desk, text):
    chat = chat_with(desk.tools)
    await chat.say("cancel my subscription")
    assert (await chat.say(text)).text != OFFER
    assert desk.tried == []


async def test_a_code_that_is_sent_twice_is_masked_but_a_sum_like_it_is_not(chat_with, desk):
    async def body(flow):
        await flow.ask("How many?", int)

    chat = chat_with(desk.with_body(body))
    await chat.say("cancel my subscription", CODE, CODE, "settle my account", "250000")
    said = [m.text for m in await chat.agent.messages("s", user_id="u1") if m.role == "customer"]
    assert said[1:] == ["••••••", "•••", "settle my account", "250000"]


async def test_a_write_asks_for_its_secret_after_the_confirmation(chat_with, desk):
    def right_code(code):
        return None if code == CODE else Refuse("wrong", f"{code} is wrong.")

    @tool(examples=["unlock my card"], rules=[right_code], reply="{result}")
    def unlock(code: Code) -> str:
        desk.writes.append(code)
        return f"Unlocked with {code}."

    chat = chat_with([*desk.tools, unlock])
    for text, reply in [
        (f"unlock my card, the code is {CODE}", "Please confirm: unlock."),
        ("yes", "What is the code?"),
        ("111111", "•••••• is wrong."),
        ("unlock my card", "Please confirm: unlock."),
        ("yes", "What is the code?"),
        (f"{CODE} no wait", "What is the code?"),
        (CODE, "Unlocked with ••••••."),
    ]:
        assert desk.writes == []
        assert (await chat.say(text)).text.endswith(reply)
    assert desk.writes == [CODE]


async def test_a_password_is_the_whole_message_and_no_error_repeats_it(chat_with, desk, caplog):
    @tool(examples=["show my vault"], read_only=True)
    def vault(password: Annotated[str, Slot(secret=True)]) -> str:
        desk.tried.append(password)
        raise ValueError(f"bad password {password}")

    chat = chat_with([*desk.tools, vault], capture_content=True)
    await chat.say("show my vault")
    assert (await chat.say("never mind")).status == "done"
    await chat.say("show my vault")
    with caplog.at_level(logging.WARNING):
        await chat.say("correct horse")
    assert set(desk.tried) == {"correct horse"}
    assert "ValueError" in caplog.text
    assert "horse" not in caplog.text + str(await chat.agent.history("s"))


async def test_a_procedure_is_told_that_it_cannot_compare_a_secret(chat_with, desk):
    async def body(flow):
        await flow.say(str(await flow.ask(WHICH_CODE, Code) == CODE))

    chat = chat_with(desk.with_body(body))
    await chat.say("settle my account")
    await chat.say(CODE)
    assert "pass it to a tool" in (await chat.agent.inbox())[0].brief.failed[-1]


@pytest.mark.parametrize(
    "text",
    ["I didn't get a code", "can you send it again?", "it expired, new code please", "没收到"],
)
async def test_a_code_is_sent_again_twice_at_most_and_brings_no_more_tries(chat_with, desk, text):
    chat = chat_with(desk.tools)
    await chat.say("cancel my subscription", text, "111111", text)
    assert (desk.codes_sent, chat.turn.text.splitlines()[1:]) == (3, [WHICH_CODE])
    await chat.say("222222", text)
    assert (desk.codes_sent, chat.turn.status) == (3, "need_user_input")
    assert (await chat.say("333333")).status == "escalated"


async def test_a_resend_repeats_the_call_and_a_refusal_keeps_the_question(chat_with, desk):
    def twice(ctx):
        return Refuse("enough", "No more today.") if len(ctx.granted("text")) >= 2 else None

    @tool(internal=True, needs_consent=False, rules=[twice])
    def text(to: str) -> None:
        desk.writes.append(to)

    async def body(flow):
        await flow.call(text, to="home")
        await flow.ask("Word?", Annotated[str, Slot(secret=True)], resend=text)
        await flow.say("Thank you.")

    chat = chat_with([*desk.with_body(body), text])
    assert (await chat.say("settle my account", "resend")).text == "I have sent it again.\nWord?"
    assert (await chat.say("resend")).text == "No more today.\nWord?"
    assert ((await chat.say("swordfish")).text, desk.writes) == ("Thank you.", ["home", "home"])


async def test_with_no_way_to_resend_the_customer_is_offered_a_person(chat_with, desk):
    async def body(flow):
        await flow.ask(WHICH_CODE, Code)

    chat = chat_with(desk.with_body(body))
    turn = await chat.say("settle my account", "I didn't get a code")
    assert turn.text.startswith(f"Sorry, I can't send it again.\n{WHICH_CODE}")
    assert (await chat.say("yes")).status == "escalated"


async def test_fresh_rules_take_the_recorded_verdict_of_one_that_needs_a_secret(chat_with, desk):
    ran = []

    def right_code(code):
        return None if code == CODE else Refuse("wrong", "That is wrong.")

    def is_open(ctx):
        ran.append(ctx.user_id)

    @tool(examples=["unlock my card"], rules=[is_open, right_code])
    def unlock(code: Code) -> None: ...

    chat = chat_with([unlock])
    assert (await chat.say("unlock my card", "yes", "111111")).text == "That is wrong."
    assert (await chat.say("unlock my card", "yes", CODE)).receipts
    live = len(ran)
    assert (await chat.agent.replay("s", fresh_rules=True)).diff == ""
    assert len(ran) == 2 * live


@pytest.mark.parametrize(
    "before", [["settle my account"], ["get me a person"], ["111111", "222222", "333333"]]
)
async def test_a_code_that_comes_late_is_masked_among_other_words(chat_with, desk, before):
    async def body(flow):
        await flow.ask("Which day?", date)

    chat = chat_with(desk.with_body(body))
    await chat.say("cancel my subscription", *before, "hello?", f"the text came, it's {CODE}")
    messages = await chat.agent.messages("s", user_id="u1")
    assert [m.text for m in messages if m.role == "customer"][-1] == "the text came, it's •••"
    assert CODE not in str(messages)
    assert CODE not in desk.tried


async def test_a_number_like_a_code_reaches_staff_once_the_check_is_over(chat_with, desk):
    chat = chat_with(desk.tools)
    await chat.say("cancel my subscription", CODE, "get me a person", "it's about bill 250000")
    assert (await chat.agent.messages("s", user_id="u1"))[-1].text == "it's about bill 250000"
