"""What is masked in a message, what is left alone, and what becomes of a check that fails."""

import random
import string
from decimal import Decimal
from typing import Annotated

import pytest

from surefoot import Context, Refuse, Review, Slot, procedure, tool
from surefoot.testing import ScriptedModel
from tests.procedures.desk import CODE, OFFER, WHICH_CODE, Code
from tests.runtime.desk import contents
from tests.shop import Chat, OrderId

ASKED = ("unlock my account", "yes")
PIN, LETTERS, LONG = r"\d{4}", r"[A-Z0-9]{6}", r"\S{8,}"


def bank(pattern, got):
    Secret = Annotated[str, Slot(pattern=pattern, secret=True)]

    @tool(examples=["unlock my account"], confirm="Unlock it?", reply="Unlocked.")
    def unlock(code: Secret) -> None:
        got.append(code)

    @tool(examples=["send money", "transfer 50 to my savings"], confirm="Send {amount}?")
    def send(amount: Decimal, code: Secret) -> None: ...

    return [unlock, send, refund]


@tool(examples=["refund my order", "I want my money back"], confirm="Refund {amount}?")
def refund(order_id: OrderId, amount: Decimal) -> None: ...


async def last_said(chat):
    return [m.text for m in await chat.agent.transcript("s") if m.role == "customer"][-1]


@pytest.mark.parametrize(
    ("pattern", "text", "kept", "given"),
    [
        (PIN, "4, 8, 1, 5", "••••••", "4815"),
        (PIN, "four eight one five", "••••••", "4815"),
        (PIN, "code:4815", "code:••••••", "4815"),
        (LETTERS, "the code is qwxzkp", "the code is ••••••", "QWXZKP"),
        (LETTERS, "qwx zkp", "••••••", "QWXZKP"),
        (LETTERS, "the code is qwxzk", "the code is •••", None),
        (LETTERS, "please resend", "please resend", None),
        (LONG, "it is fig!tree#42.", "it is ••••••.", "fig!tree#42"),
        (None, "my password is blue dog runs", "my password is ••••••", "blue dog runs"),
        (None, "it's Plum7-K9, thanks", "it's ••••••, thanks", "Plum7-K9"),
        (None, "get me a person, it is swordfish", "get me a person, it is •••", None),
        (None, "my password is money", "my password is ••••••", "money"),
        (None, "refund my order PO1001", "refund my order PO1001", None),
        (r"\d{6}", "refund 250 on PO1001", "refund 250 on PO1001", None),
        (None, "it is ••••••", "it is ••••••", None),
        (r"\d{16}", "4012888888881881", "••••••", "4012888888881881"),
    ],
)
async def test_an_answer_is_masked_however_it_is_typed(chat_with, pattern, text, kept, given):
    chat = chat_with(bank(pattern, got := []))
    await chat.say(*ASKED, text)
    assert (await last_said(chat), got) == (kept, [given] if given else [])


@pytest.mark.parametrize(
    ("pattern", "before", "text", "kept"),
    [
        (PIN, [], "unlock my account 4815", "unlock my account •••"),
        (PIN, [], "send 2000", "send 2000"),
        (PIN, [], "my code is 4815, send 2000", "my code is •••, send 2000"),
        (PIN, [], "refund 2000 on PO4815", "refund 2000 on PO4815"),
        (PIN, ["transfer 50 to my savings"], "yes 4815", "yes •••"),
        (PIN, ["transfer 50 to my savings"], "make it 2000", "make it 2000"),
        (PIN, [*ASKED, "4815"], "now send 2000", "now send 2000"),
        (PIN, [*ASKED, "4815", "thanks", "hello"], "did 4815 work?", "did ••• work?"),
        (PIN, [*ASKED, "never mind"], "oh, 4815 just came", "oh, ••• just came"),
        (PIN, [*ASKED, "refund my order", "get me a person"], "got 4815 now", "got ••• now"),
        (None, [*ASKED, "purple hippo", "thanks"], "was purple hippo right?", "was ••• right?"),
        (None, [*ASKED, "swordfish"], "I said Swordfish already", "I said ••• already"),
        (None, [*ASKED, "get me a person"], "oh it's swordfish", "oh it's •••"),
        (None, [*ASKED, "get me a person"], "my jacket is torn", "my jacket is torn"),
    ],
)
async def test_an_early_or_late_secret_is_masked_and_other_text_is_not(
    chat_with, pattern, before, text, kept
):
    chat = chat_with(bank(pattern, []))
    await chat.say(*before, text)
    assert await last_said(chat) == kept


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("my password is sunshine and it fails", "my password is ••• and it fails"),
        ("Password: correct horse battery staple", "Password: •••"),
        ("I changed my password to Tr0ub&3 today", "I changed my password to ••• today"),
        ("Plum7-K9 is my password", "••• is my password"),
        ("my PIN is 4 8 1 5", "my PIN is •••"),
        ("我的密码是abc123，登不上", "我的密码是•••，登不上"),
        ("my password is not working", None),
        ("my password is expired", None),
        ("I forgot my password. AB123 is my order", None),
        ("reset the password for user jsmith42", None),
        ("the pin is bent", None),
        ("我的密码是错误的", None),
    ],
)
async def test_a_volunteered_password_is_masked_in_any_agent(chat_with, text, kept):
    chat = chat_with([refund])
    await chat.say(text)
    assert await last_said(chat) == (kept or text)


async def test_a_password_that_a_plain_slot_asks_for_is_left_to_it(chat_with):
    @tool(examples=["change my wifi password"])
    def set_wifi(wifi_password: str) -> None: ...

    chat = chat_with([set_wifi])
    await chat.say(text := "change my wifi password to Plum7-K9")
    assert await last_said(chat) == text


async def test_what_staff_and_the_host_send_is_not_masked(chat_with, desk):
    text = "Your password is Plum7-K9 and your gift card 4012888888881881."

    @tool(examples=["close my account"], rules=[lambda: Review("always")])
    def close() -> None: ...

    chat = chat_with([*desk.tools, close])
    case = (await chat.say("close my account", "yes")).pending
    await chat.agent.review("s", case.id, approve=False, by="kim", reason=text)
    await chat.agent.notify("s", text, user_id="u1")
    await chat.agent.reply("s", text, by="kim")
    assert sum(text in m.text for m in await chat.agent.messages("s", user_id="u1")) == 3


async def test_a_pin_is_masked_in_a_result_only_where_it_stands_alone(chat_with):
    others = {"order": "PO2026", "ref": "A-2026", "day": "2026-01-02", "sum": "2026.50", "n": 2026}
    others["order_id"] = "2026"

    @tool(examples=["unlock my account"])
    def unlock(pin: Annotated[str, Slot(pattern=PIN, secret=True)]) -> dict:
        return others | {"note": f"PIN {pin}.", "pin": int(pin)}

    turn = await chat_with([unlock]).say(*ASKED, "2026")
    assert turn.receipts[0].result == others | {"note": "PIN ••••••.", "pin": "••••••"}


async def test_a_review_does_not_repeat_a_secret_to_staff(chat_with, store):
    def odd(code):
        return Review("odd", {"en": f"{code} is odd."})

    @tool(examples=["unlock my account"], rules=[odd])
    def unlock(code: Code) -> None: ...

    assert (await chat_with([unlock]).say(*ASKED, CODE)).status == "escalated"
    assert f"{CODE} is odd" not in str(contents(store))


@pytest.mark.parametrize("seed", range(4))
async def test_no_secret_is_stored_or_shown_whenever_it_comes(build, store, seed):
    rng = random.Random(seed)
    pattern, alphabet, size = [
        (r"\d{8}", string.digits, 8),
        (r"[A-Z0-9]{8}", string.ascii_uppercase + string.digits, 8),
        (LONG, string.ascii_letters + "#!&", 10),
        (None, string.ascii_letters + "#!&", 10),
    ][seed]
    model = ScriptedModel(["I see."], repeat=True)
    agent = build(bank(pattern, []), embeddings=None, model=model)
    moments = [
        ["unlock my account"],
        [*ASKED],
        [*ASKED, "{}"],
        [*ASKED, "never mind"],
        [*ASKED, "refund my order"],
        [*ASKED, "get me a person", "hello?"],
        [*ASKED, "LOGIN"],
    ]
    for number, before in enumerate(moments * 3):
        secret = "".join(["7", *rng.choices(alphabet, k=size - 2), "3"])
        typed = rng.choice([secret, secret.lower(), " ".join(secret) if size == 8 else secret])
        frame = rng.choice(["{}", "it is {}.", "the code is {}, thanks", "sorry, {} then", '"{}"'])
        chat = Chat(agent, f"s{number}", "guest")
        for text in before:
            if text == "LOGIN":
                await agent.identify(f"s{number}", user_id="u1", previous="guest")
                chat = Chat(agent, f"s{number}", "u1")
            else:
                await chat.say(text.format(secret))
        await chat.say(frame.format(typed))
        seen = f"{contents(store)} {model.prompts}".lower()
        assert not [form for form in (secret, typed) if form.lower() in seen], (
            before,
            frame,
            typed,
        )


def flaky_check(desk, **options):
    @tool(internal=True, read_only=True, **options)
    def check_code(code: Code) -> bool:
        desk.tried.append(code)
        if len(desk.tried) == 1:
            raise ConnectionError
        return desk.tried.count(code) == 1

    return [check_code, *(each for each in desk.tools if each is not desk.check_code)]


async def test_a_failed_check_has_a_new_code_sent_and_the_request_goes_on(chat_with, desk):
    chat = chat_with(flaky_check(desk))
    turn = await chat.say("cancel my subscription", CODE)
    assert turn.text.startswith("Sorry, I could not check that.")
    assert turn.text.endswith(WHICH_CODE)
    assert (desk.tried, desk.codes_sent) == ([CODE], 2)
    assert (await chat.say("234234")).text == OFFER


async def test_a_failed_check_with_no_resend_ends_and_can_be_asked_for_again(chat_with, desk):
    @procedure(examples=["verify me"])
    async def verify(flow):
        is_right = await flow.call("check_code", code=await flow.ask(WHICH_CODE, Code))
        await flow.say("Right." if is_right else "Wrong.")

    chat = chat_with([*flaky_check(desk), verify])
    assert "could not check" in (await chat.say("verify me", CODE)).text
    assert (await chat.say("verify me", "234234")).text == "Right."
    assert desk.tried == [CODE, "234234"]


async def test_a_backup_is_not_sent_the_same_code(chat_with, desk):
    @tool(internal=True, read_only=True)
    def spare(code: Code) -> str:
        desk.tried.append(code)
        return "12"

    @tool(examples=["show my vault"], read_only=True, backup=spare)
    def vault(code: Code) -> str:
        raise ConnectionError

    chat = chat_with([vault, spare])
    assert "could not check" in (await chat.say("show my vault", CODE)).text
    assert "12" in (await chat.say("234234")).text
    assert desk.tried == ["234234"]


async def test_an_idempotent_write_with_a_code_goes_to_staff_and_is_not_resent(chat_with, desk):
    @tool(examples=["unlock my account"], idempotent=True)
    def unlock(code: Code, ctx: Context) -> None:
        desk.tried.append(code)
        raise ConnectionError

    turn = await chat_with([unlock]).say(*ASKED, CODE)
    assert (turn.pending.kind, desk.tried) == ("unknown_outcome", [CODE])


async def test_a_rule_checks_a_code_once(chat_with, desk):
    def unused(code):
        desk.tried.append(code)
        return Refuse("wrong", "That is wrong.") if desk.tried.count(code) > 1 else None

    @tool(examples=["unlock my account"], rules=[unused])
    def unlock(code: Code) -> None: ...

    assert (await chat_with([unlock]).say(*ASKED, CODE)).receipts
    assert desk.tried == [CODE]


async def test_one_secret_that_is_named_at_anothers_question_is_masked(chat_with):
    @tool(examples=["freeze my card"])
    def freeze(pin: Annotated[str, Slot(pattern=LETTERS, secret=True)]) -> None: ...

    chat = chat_with([*bank(r"\d{8}", []), freeze])
    for text in (*ASKED, "my PIN is QZKWXV"):
        await chat.say(text)
    assert "QZKWXV" not in await last_said(chat)


async def test_small_letters_that_cross_with_a_login_are_masked(chat_with):
    chat = chat_with(bank(LETTERS, []))
    for text in ASKED:
        await chat.say(text)
    await chat.agent.identify("s", user_id="ann", previous="u1")
    await chat.agent.send("s", "ok, qzkwxv I think", user_id="ann")
    assert "qzkwxv" not in await last_said(chat)
