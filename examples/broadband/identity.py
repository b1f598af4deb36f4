"""An identity check by a one-time code, which other requests name in their `needs`."""

import secrets
from datetime import timedelta
from typing import Annotated

from sqlalchemy import update

from examples.broadband.backend import customer, logged_in
from examples.broadband.records import OneTimeCode, hashed, now
from surefoot import Context, Flow, Refuse, Slot, procedure, tool

Code = Annotated[str, Slot(pattern=r"\d{6}", secret=True, label={"en": "code", "zh": "验证码"})]

TRIES = 3


def has_a_phone(ctx: Context) -> Refuse | None:
    if not customer(ctx).phone:
        return Refuse("no_phone", "We have no phone number for you, so I can't text you a code.")
    return None


def few_codes(ctx: Context) -> Refuse | None:
    """Each code allows a few tries, so this also bounds guessing."""
    if len(ctx.granted("send_code", since=timedelta(hours=1))) >= 3:
        return Refuse("too_many_codes", "We have sent too many codes. Please try in an hour.")
    return None


@tool(internal=True, needs_consent=False, rules=[has_a_phone, few_codes])
def send_code(ctx: Context) -> None:
    """A new code replaces the last one."""
    salt = secrets.token_bytes(16)
    ctx.deps.db.merge(
        OneTimeCode(
            customer_id=ctx.user_id,
            salt=salt,
            code_hash=hashed(ctx.deps.text_a_code(customer(ctx).phone), salt),
            expires=now() + timedelta(minutes=10),
            tries_left=TRIES,
        )
    )


@tool(internal=True, read_only=True)
def check_code(ctx: Context, code: Code) -> bool:
    """It changes nothing of the customer's, so it is a read, though it uses up a try."""
    # One statement takes the try and locks the row, so two conversations can't share a code.
    sent = ctx.deps.db.scalar(
        update(OneTimeCode)
        .filter_by(customer_id=ctx.user_id)
        .where(OneTimeCode.tries_left > 0, OneTimeCode.expires > now())
        .values(tries_left=OneTimeCode.tries_left - 1)
        .returning(OneTimeCode)
    )
    if sent is None or not secrets.compare_digest(hashed(code, sent.salt), sent.code_hash):
        return False
    ctx.deps.db.delete(sent)
    return True


@procedure(
    internal=True, label="identity check", rules=[logged_in], valid_for=timedelta(minutes=15)
)
async def verified(flow: Flow) -> None:
    await flow.call(send_code)
    await flow.say("To be sure that it's you, I have texted you a six-digit code.")
    for _ in range(TRIES):
        code = await flow.ask("What is the code?", Code, resend=send_code)
        if await flow.call(check_code, code=code):
            return
        await flow.say("That code is wrong, or is no longer valid.")
    await flow.hand_over("not_verified")


TOOLS = [verified, send_code, check_code]
