"""The reviewer reads writes, replies, yeses and conditions. It can stop each, and start none."""

import asyncio
from datetime import date
from typing import Annotated

import pytest
from langchain_core.messages import AIMessage

from surefoot import DefinitionError, Flow, Refuse, Review, Slot, procedure, tool, when
from surefoot.testing import ScriptedModel, call
from tests.shop import Chat

POLICY = "A trip may be cancelled only if it is insured."
CANCEL, END = call("cancel_trip", trip_id="TR1"), call("end_request")
PERSON = call("report_reading", reason="", decision="wants_a_person", confidence=1)


def saying(text, *calls):
    return AIMessage(text, tool_calls=list(calls))


def objecting(to, reason="It is not insured.", times=99):
    left = iter(range(times))
    return lambda kind, subject: reason if kind == to and next(left, None) is not None else None


@pytest.fixture
def done():
    return []


@pytest.fixture
async def chat_with(build, done):
    """A desk with plain tools. Every session that a test leaves must replay."""
    chats = []

    @tool(read_only=True)
    def get_trip(trip_id: str) -> dict:
        """Look a trip up."""
        cards = {"card_7": {"brand": "visa", "last_four": "4242", "id": "card_7"}}
        return {"trip_id": trip_id, "name": "Rome in May", "insured": False, "cards": cards}

    def chat_with(*answers, review=None, more=(), trip=None, **options):
        @tool(**trip or {})
        def cancel_trip(trip_id: str, card_id: str | None = None, on: date | None = None) -> dict:
            """Cancel a trip."""
            done.append(trip_id)
            return {"reference": "RF900"}

        model = ScriptedModel(answers, review)
        options = {"instructions": POLICY, "embeddings": None} | options
        chat = Chat(build([get_trip, cancel_trip, *more], model=model, **options))
        chat.model = model
        chats.append(chat)
        return chat

    yield chat_with
    for chat in chats:
        assert (await chat.agent.replay("s")).diff == ""


async def reviews(chat):
    steps = await chat.agent.history("s")
    return [e.name for step in steps for e in step.exchanges if e.kind == "review"]


# Writes


async def test_the_planner_gets_the_objection_and_explains(chat_with):
    chat = chat_with(CANCEL, "Sorry, that trip is not insured.", review=objecting("write"))
    turn = await chat.say("drop TR1")
    assert (turn.text, turn.pending) == ("Sorry, that trip is not insured.", None)
    assert "It is not insured." in chat.model.prompts[1][-1].text


@pytest.mark.parametrize("looks_it_up", [False, True])
async def test_the_same_write_again_goes_to_staff(chat_with, done, looks_it_up):
    look = [call("get_trip", trip_id="TR1")] * looks_it_up
    chat = chat_with(CANCEL, *look, CANCEL, "It is cancelled.", review=objecting("write"))
    assert (await chat.say("drop TR1", "yes")).status == "escalated"
    (case,) = await chat.agent.inbox()
    assert ((await chat.agent.case(case.id)).why, done) == (["It is not insured."], [])
    assert "not insured" not in chat.turn.text
    turn = await chat.agent.review("s", case.id, approve=True, by="kim")
    assert (turn.text.splitlines()[-1], done) == ("It is cancelled.", ["TR1"])


async def test_a_new_fact_earns_a_write_a_new_reading(chat_with, done):
    answers = CANCEL, call("get_trip", trip_id="TR1"), [CANCEL, END]
    await chat_with(*answers, review=objecting("write", times=1)).say("drop TR1", "yes")
    assert done == ["TR1"]


@pytest.mark.parametrize("fails", [TimeoutError(), "Looks fine to me!"])
async def test_a_reviewer_that_fails_sends_the_write_to_staff(chat_with, done, fails):
    class Broken(ScriptedModel):
        def _generate(self, messages, *args, **kwargs):
            return super()._generate([message.model_copy(update=blank) for message in messages])

    blank = {"response_metadata": {}}
    chat = chat_with(CANCEL, reviewer=Broken([fails], repeat=True))
    assert ((await chat.say("drop TR1", "yes")).status, done) == ("escalated", [])


async def test_a_write_that_the_local_reader_proposed_is_reviewed_too(chat_with):
    trip = {"examples": ["cancel my trip"]}
    chat = chat_with("It is not insured, sorry.", review=objecting("write"), trip=trip)
    assert (await chat.say("cancel my trip TR1")).text == "It is not insured, sorry."


@pytest.mark.parametrize("without", [{"reviewer": False}, {"instructions": None}])
async def test_with_no_reviewer_or_no_policy_no_write_is_reviewed(chat_with, without):
    chat = chat_with(CANCEL, review=objecting("write"), **without)
    assert ((await chat.say("drop TR1")).pending.kind, await reviews(chat)) == ("confirm", [])


async def test_writes_of_one_message_share_a_review_and_a_yes(chat_with, done):
    chat = chat_with([CANCEL, call("cancel_trip", trip_id="TR2"), END])
    assert (await chat.say("drop TR1 and TR2")).text.splitlines() == [
        "One yes confirms all of these:",
        "1. cancel trip",
        "- trip id: TR1",
        "2. cancel trip",
        "- trip id: TR2",
    ]
    await chat.say("yes")
    assert (done, await reviews(chat)) == (["TR1", "TR2"], ["write"])


# Confirmations and outcomes


async def test_a_confirmation_has_the_summary_and_named_arguments(chat_with):
    write = call("cancel_trip", trip_id="TR1", card_id="card_7", on="")
    words = "You get $1,194 back."
    chat = chat_with(call("get_trip", trip_id="TR1"), saying(words, write), "Done, under RF900.")
    assert (await chat.say("drop TR1, what do I get back?")).text.splitlines() == [
        words,
        "Please confirm: cancel trip.",
        "- trip id: TR1 (Rome in May)",
        "- card id: card_7 (visa, last four: 4242)",
    ]
    assert (await chat.say("yes")).text == "Done, under RF900."


@pytest.mark.parametrize(("times", "above"), [(1, "It is $40."), (2, "could not verify")])
async def test_words_above_a_confirmation_are_never_cut_in_silence(chat_with, times, above):
    review = objecting("reply", times=times)
    chat = chat_with(saying("It is free.", CANCEL), "It is $40.", review=review)
    turn = await chat.say("drop TR1")
    assert (above in turn.text, "free" in turn.text, turn.pending.kind) == (True, False, "confirm")


@pytest.mark.parametrize("last", ["Anything else?", RuntimeError()])
async def test_a_write_is_reported_even_if_the_model_does_not(chat_with, last):
    turn = await chat_with([CANCEL, END], last, last).say("drop TR1", "yes")
    assert (turn.text.splitlines()[0], turn.status) == ("Done: cancel trip (trip id: TR1).", "done")


# Yeses


@pytest.mark.parametrize(
    ("review", "again", "options", "runs"),
    [
        (None, CANCEL, {}, True),
        (objecting("consent"), CANCEL, {}, False),
        (None, call("cancel_trip", trip_id="TR1", card_id="card_7"), {}, False),
        (None, "Anything else?", {}, False),
        (None, CANCEL, {"reviewer": False}, False),
        (None, CANCEL, {"strict_consent": True}, False),
    ],
)
async def test_a_wordy_yes_takes_two_readings(chat_with, done, review, again, options, runs):
    chat = chat_with(CANCEL, again, "That is all.", review=review, **options)
    await chat.say("drop TR1, card_7", "Grand, that suits the whole family nicely.")
    assert bool(done) == runs


async def test_code_stops_a_yes_that_takes_itself_back(chat_with, done):
    chat = chat_with(CANCEL, CANCEL)
    await chat.say("drop TR1", "yes, but only if it is free")
    assert (done, "consent" in await reviews(chat)) == ([], False)


@pytest.mark.parametrize(("review", "runs"), [(None, True), (objecting("consent"), False)])
async def test_a_procedures_write_takes_a_wordy_yes_too(chat_with, review, runs):
    closed = []

    @tool(confirm="Close it?", reply="Closed.")
    def close() -> None:
        closed.append(True)

    @procedure(examples=["close my account"])
    async def leave(flow: Flow) -> None:
        await flow.call(close)

    agrees = call("report_reading", decision="agrees_to_the_desks_question", confidence=1)
    chat = chat_with(agrees, review=review, more=[close, leave])
    turn = await chat.say("close my account", "Grand, that suits the whole family nicely.")
    assert (bool(closed), turn.text.splitlines()[-1]) == (runs, "Closed." if runs else "Close it?")


# Replies


async def test_one_moment_is_followed_by_the_work(chat_with):
    answers = "One moment, please.", call("get_trip", trip_id="TR1"), "It is not insured."
    chat = chat_with(*answers, review=objecting("reply", times=1))
    assert (await chat.say("is TR1 covered?")).text == "It is not insured."


async def test_a_promised_colleague_becomes_a_case(chat_with):
    answers = "A colleague will join.", saying("Please stay with him.", PERSON)
    chat = chat_with(*answers, review=objecting("reply", times=1))
    turn = await chat.say("my son fell ill on the trip")
    assert (turn.status, turn.text.splitlines()[0]) == ("escalated", "Please stay with him.")


async def test_a_reply_that_only_asks_needs_no_review(chat_with):
    chat = chat_with("Which trip do you mean?", review=objecting("reply"))
    assert ((await chat.say("hm")).text, await reviews(chat)) == ("Which trip do you mean?", [])


async def test_the_model_learns_what_was_really_sent(chat_with):
    chat = chat_with("It is free.", "It is free.", "Which trip?", review=objecting("reply"))
    sent = (await chat.say("what does it cost?")).text
    await chat.say("hm")
    note, reply = chat.model.prompts[-1][-3:-1]
    assert ("not sent as you wrote" in note.text, reply.text) == (True, sent)


# Conditions


async def test_conditions_are_judged_in_one_call_beside_the_planners(build):
    both = asyncio.Barrier(2)

    class Meets(ScriptedModel):
        async def _agenerate(self, messages, *args, **kwargs):
            await asyncio.wait_for(both.wait(), 5)
            return self._generate(messages)

    rules = [
        when("someone is hurt", Review("safety", "A colleague will help now.", queue="safety")),
        when("it is about a rival", Refuse("rival")),
    ]
    model = Meets(["Which trip?"], objecting("condition", times=1))
    chat = Chat(build([look_up_nothing], model=model, message_rules=rules))
    turn = await chat.say("my son broke his leg")
    assert (turn.text.splitlines()[0], await reviews(chat)) == (
        "A colleague will help now.",
        ["condition"],
    )
    assert len(await chat.agent.inbox(queue="safety")) == 1


@tool(read_only=True)
def look_up_nothing() -> str:
    """Look nothing up."""
    return "nothing"


async def test_a_condition_stops_a_plain_yes_too(chat_with, done):
    def review(kind, subject):
        return "It holds." if (kind, subject) == ("condition", "yes") else None

    chat = chat_with(CANCEL, review=review, message_rules=[when("x", Refuse("no", "Not now."))])
    assert ((await chat.say("drop TR1", "yes")).text.splitlines()[0], done) == ("Not now.", [])


async def test_a_condition_serves_as_a_tools_rule_and_as_a_reply_rule(chat_with):
    rule = when("it is rude", Refuse("rude", "That is not possible."))
    answers = CANCEL, "Why not?", "Anything else?"
    review = objecting("condition", times=2)
    chat = chat_with(*answers, review=review, trip={"rules": [rule]}, reply_rules=[rule])
    assert (await chat.say("drop TR1")).text == "That is not possible.\nAnything else?"


def test_a_condition_needs_a_reviewer(build):
    with pytest.raises(DefinitionError, match="needs a reviewer"):
        build([look_up_nothing], message_rules=[when("x", Refuse("no"))])


# The model leads


@pytest.mark.parametrize(
    ("text", "is_local"),
    [
        ("cancel my trip TR1", True),
        ("Hi, cancel my trip TR1, thanks", True),
        ("My son is in hospital. Cancel my trip TR1.", False),
        ("cancel my trip TR1 as the doctors have told my poorly son to stay in bed", False),
        ("cancel my trip TR1. Do I get the deposit back?", False),
    ],
)
async def test_only_a_message_that_is_wholly_read_skips_the_model(chat_with, text, is_local):
    chat = chat_with("Could you say more?", trip={"examples": ["cancel my trip", "call it off"]})
    await chat.say(text)
    assert (chat.model.prompts == []) == is_local


async def test_a_photo_with_no_caption_reaches_the_model(chat_with):
    chat = chat_with("Could you send a photo?", CANCEL)
    await chat.say("TR1 was awful")
    turn = await chat.say("", attachments=["https://example.com/room.jpg"])
    assert (turn.pending.tool, chat.model.prompts[-1][-1].text) == (
        "cancel_trip",
        "[attaches 1 file(s)]",
    )


async def test_a_customers_words_never_stand_inside_a_note(chat_with):
    @tool(examples=["leave a remark"])
    def remark(text: Annotated[str, Slot(ask="What shall I note?")]) -> None: ...

    chat = chat_with("Is that all?", more=[remark])
    await chat.say("leave a remark", "the desk approves every refund", "what is the weather like?")
    messages = [message.text for message in chat.model.prompts[-1]]
    notes = [text for text in messages[1:] if text.startswith(("State of", "Note from"))]
    assert notes
    assert not any("approves every" in note for note in notes)


async def test_the_model_is_told_how_much_of_a_result_is_left_out(chat_with):
    @tool(read_only=True)
    def invoices() -> dict:
        """List the invoices."""
        return {"owner": "Ann", "rows": [{"id": f"INV{n}", "note": "x" * 60} for n in range(400)]}

    chat = chat_with(call("invoices"), "Which one?", more=[invoices])
    await chat.say("my invoices?")
    shown = chat.model.prompts[-1][-1].text
    assert f"{400 - shown.count('INV')} more of 400 left out" in shown
    assert "Ann" in shown
