import pytest

from surefoot import InputTooLarge, Limits, Reading, SurefootError, TooManyMessages, tool
from tests.runtime.desk import asked, commands, confirmed, contents, sql
from tests.shop import Chat, on_both_stores

pytestmark = on_both_stores


def nested(depth):
    return {"in": nested(depth - 1)} if depth else 1


async def test_a_message_or_an_id_past_its_limit_is_refused_unrecorded(desk, shop, store):
    chat = await asked(desk())
    before = contents(store)
    with pytest.raises(InputTooLarge, match="max_message_chars"):
        await chat.say("x" * 20_001)
    with pytest.raises(InputTooLarge, match="message_id"):
        await chat.say("yes", message_id="m" * 257)
    assert contents(store) == before
    await chat.say("x" * 20_000)
    await chat.confirm()
    assert shop.refunds == [("PO1001", 40)]


async def test_the_longest_ids_fit(desk):
    longest = "".join(chr(0x20000 + n * 151) for n in range(256))
    turn = await Chat(desk(), longest, longest).say("lookup PO1001", message_id=longest[::-1])
    assert (turn.session_id, turn.status) == (longest, "done")


async def test_too_many_messages_are_refused_until_the_minute_is_over(desk, shop, store):
    chat = Chat(desk(limits=Limits(messages_per_minute=2)))
    await chat.say("lookup PO1001")
    turn = await chat.say("refund 40 PO1001", message_id="m")
    with pytest.raises(TooManyMessages, match="messages_per_minute"):
        await chat.say("lookup PO1002")
    assert await chat.say("refund 40 PO1001", message_id="m") == turn
    assert (await chat.confirm()).receipts
    sql(store, "UPDATE surefoot_sessions SET minute_began = minute_began - 60")
    await chat.say("lookup PO1003")
    assert shop.lookups == ["PO1001", "PO1003"]


@pytest.mark.parametrize("value", [{"in": "x" * 50_001}, nested(33)], ids=["large", "deep"])
async def test_arguments_past_a_limit_never_reach_the_tool(desk, shop, value):
    got = []

    @tool(read_only=True)
    def search(query: dict) -> str:
        """Use to search."""
        got.append(query)
        return "nothing"

    def understanding(text, state):
        huge = Reading(intent="search", slots={"query": value})
        return huge if text == "search" else commands(text, state)

    chat = Chat(desk([search, shop.lookup_tool()], understanding=understanding))
    assert "more than I can take" in (await chat.say("search")).text
    assert "delivered" in (await chat.say("lookup PO1001")).text
    assert got == []


@pytest.mark.parametrize(
    ("result", "reason"),
    [({"in": "x" * 1_000_001}, "result_too_large"), (nested(33), "result_too_deep")],
    ids=["large", "deep"],
)
async def test_a_result_past_a_limit_fails_a_read_but_not_a_write(desk, result, reason):
    calls = []

    def fetch() -> dict:
        """Use to fetch."""
        calls.append(1)
        return result

    chat = Chat(desk([tool(fetch, name="read", read_only=True), tool(fetch, name="write")]))
    assert "can't look that up" in (await chat.say("read")).text
    assert reason in await chat.reasons()
    await chat.say("write")
    assert [receipt.result for receipt in (await chat.confirm()).receipts] == [None]
    assert len(calls) == 2


async def test_odd_characters_are_stored_alike_on_both_stores(build, shop):
    chat = Chat(build(shop.tools(), embeddings=None))
    kept = {"a\0b": "a\ufffdb", "\ud83d!": "\ufffd!", "😀": "😀", "": "", " \n": " \n"}
    kept |= {text: text for text in ("100%s ? '; --", "\\u0000")}
    for text in kept:
        assert (await chat.say(text)).session_id == "s"
    said = await chat.agent.messages("s", user_id="u1")
    assert [message.text for message in said if message.role == "customer"] == list(kept.values())
    assert "event_kept_failing" not in await chat.reasons()


async def test_odd_characters_from_a_tool_do_not_cost_its_receipt(desk):
    @tool
    def note() -> dict:
        """Use to leave a note."""
        return {"a\0": "b\ud83d😀"}

    chat = await confirmed(desk([note]), "note")
    assert [receipt.result for receipt in chat.turn.receipts] == [{"a\ufffd": "b\ufffd😀"}]
    assert await chat.agent.audit("s") == []


async def test_an_id_with_odd_characters_is_refused_not_cleaned(desk):
    agent = desk()
    for odd in ("a\0", "a\ud83d", ""):
        for session, user_id in [(odd, "u1"), ("s", odd)]:
            with pytest.raises(SurefootError, match="no NUL"):
                await agent.send(session, "hello", user_id=user_id)
    assert await agent.sessions() == []
