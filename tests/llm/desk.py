"""A provider that plays the planner and the reviewer of a refund, whatever its format."""

import json

from tests.llm.mock import Says

ASK = "Something seems off with PO1001, could you sort out 40 for me?"
POLICY = "Refund only delivered orders."
DONE = "Happy to help."


def is_review(request):
    return "report_review" in json.dumps(request.get("tools") or request.get("toolConfig"))


class Desk:
    """Makes `moves` in order as the planner, and then chats. As the reviewer it allows all."""

    def __init__(self, *moves, refuses=lambda request: None, **manner):
        self.moves, self.refuses, self.manner, self.refused = list(moves), refuses, manner, []

    def __call__(self, request):
        if refusal := self.refuses(request):
            self.refused.append(request)
            return refusal
        if is_review(request):
            form = {"reason": "Fine.", "decision": "allow", "confidence": 1}
            return Says(calls={"report_review": form}, **self.manner)
        calls = self.moves.pop(0) if self.moves else {}
        return Says("" if calls else DONE, calls, **self.manner)


LOOKUP = {"lookup": {"order_id": "PO1001"}}
REFUND = {"refund": {"order_id": "PO1001", "amount": 40}}


def tools_of(shop):
    """With no examples and no reply templates, all is left to the model."""
    return [shop.lookup_tool(examples=[], reply=None), shop.refund_tool(examples=[], reply=None)]


async def refund(chat):
    assert (await chat.say(ASK)).text == "Refund 40 on order PO1001?"
    turn = await chat.confirm()
    assert (turn.status, turn.text) == ("done", DONE)
