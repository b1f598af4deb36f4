"""A shop whose refunds need one colleague above 100, and two from finance above 1000."""

from surefoot import Refuse, Review
from tests.shop import Chat

PERSON = "let me talk to a person"


def tiers(amount):
    if amount > 9000:
        return Refuse("too_much", "That is more than the order cost.")
    if amount > 1000:
        return Review(
            "large", {"en": "Two must agree.", "zh": "需两人同意。"}, queue="finance", approvals=2
        )
    return Review("large", "One must agree.") if amount > 100 else None


def team_agent(build, shop):
    return build(shop.tools(rules=[tiers], label={"en": "refund", "zh": "退款"}), embeddings=None)


async def held(agent, amount, session="s", user_id="u1"):
    turn = await Chat(agent, session, user_id).say(f"refund {amount} on PO1001", "yes")
    return turn.pending.id
