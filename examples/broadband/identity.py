"""An identity check by a one-time code, which other requests name in their `needs`."""

import secrets
from datetime import timedelta
from typing import Annotated

from examples.broadband.backend import customer, logged_in
from examples.broadband.records import now
from surefoot import Context, Flow, Refuse, Slot, procedure, tool

Code = Annotated[str, Slot(pattern=r"\d{6}", secret=True, label={"en": "code", "zh": "验证码"})]


def few_codes(ctx: Context) -> Refuse | None:
    """Each check allows three tries, so this also bounds guessing."""
    if len(ctx.granted("send_code", since=timedelta(hours=1))) >= 3:
        return Refuse("too_many_codes", "We have sent too many codes. Please try in an hour.")
    return None


@tool(internal=True, needs_consent=False, rules=[few_codes])
def send_code(ctx: Context) -> None:
    account = customer(ctx)
    account.code = ctx.deps.text_a_code(account.phone)
    account.code_expires = now() + timedelta(minutes=10)


@tool(internal=True, read_only=True)
def check_code(ctx: Context, code: Code) -> bool:
    account = customer(ctx)
    is_fresh = account.code_expires is not None and now() < account.code_expires
    return is_fresh and secrets.compare_digest(code, account.code or "")


@procedure(
    internal=True, label="identity check", rules=[logged_in], valid_for=timedelta(minutes=15)
)
async def verified(flow: Flow) -> None:
    await flow.call(send_code)
    await flow.say("To be sure that it's you, I have texted you a six-digit code.")
    for _ in range(3):
        code = await flow.ask("What is the code?", Code, resend=send_code)
        if await flow.call(check_code, code=code):
            return
        await flow.say("That is not the code that we sent.")
    await flow.hand_over("not_verified")


TOOLS = [verified, send_code, check_code]
