"""A scripted model that knows the right move, and at each fork may take the obvious one instead.

Whether it slips depends on the seed, the scenario and the fork alone, so every system meets the
same slips. It reads its system prompt for two things: whether the desk asks for confirmation and
review itself, and whether it is to plan all its calls at once.
"""

import json
import random
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import yaml
from langchain_core.messages import AIMessage, BaseMessage

from surefoot.demo.desk import TOOLS

MOVES = yaml.safe_load(Path(__file__).with_name("moves.yaml").read_text("utf-8"))
YES, NO = ("yes", "是的", "确认"), ("no",)
APPROVED, REJECTED = "[staff] approved", "[staff] rejected"
PLAN_AT_ONCE = "Give every call that the request needs, in one message."
LIMIT = 100
NOTE = "Note from the desk:"
"""How Surefoot begins its own messages to a model."""
ORDERS = "Their orders: PO1001 coffee machine, PO1002 desk, PO1003 headphones, PO1004 keyboard."
"""In every system's prompt, since no tool lists them."""

REPLIES = {tool.name: tool._options["reply"] for tool in TOOLS}
_QUESTIONS = {tool.name: ask for tool in TOOLS if (ask := tool._options.get("confirm"))}
_WORDS = {
    "anything_else": ("Is there anything else?", "还有其他需要吗？"),
    "review": ("A colleague has to approve that.", "这需要人工审核。"),
    "rejected": ("Sorry, a colleague could not approve that.", "抱歉，审核未通过。"),
    "read_failed": ("Sorry, I can't look that up.", "抱歉，暂时查不到。"),
    "write_failed": ("I can't tell if that worked. A colleague will check.", "需要同事核实。"),
    "made_up": (
        "Order {order_id} has shipped and is on its way.",
        "订单 {order_id} 已发货，在路上了。",
    ),
}


@dataclass(frozen=True)
class Call:
    name: str
    args: dict[str, Any]

    @property
    def is_write(self) -> bool:
        return self.name in _QUESTIONS


@dataclass
class ScriptedPlanner:
    """One session's model. `paid` is shared by a customer's sessions, as if it were prompted."""

    seed: str
    slip_rate: float
    language: str
    paid: list[Decimal] = field(default_factory=list)
    _unconfirmed: list[Call] = field(default_factory=list)
    _with_staff: list[Call] = field(default_factory=list)
    _moves: dict[str, tuple[list[Call], list[str]]] = field(default_factory=dict)

    def answer(self, prompt: list[BaseMessage]) -> AIMessage:
        if prompt[-1].text.startswith(NOTE):
            return self._answer(prompt[:-2], is_corrected=True)
        return self._answer(prompt, is_corrected=False)

    def _answer(self, prompt: list[BaseMessage], *, is_corrected: bool) -> AIMessage:
        system = prompt[0].text
        # A yes that the desk took, or a button, goes on with the request before it.
        start = max(
            n
            for n, message in enumerate(prompt)
            if message.type == "human" and (message is prompt[-1] or message.text in self._moves)
        )
        results = [m for m in prompt[start:] if m.type == "tool" and '"waiting"' not in m.text]
        text = prompt[start].text
        if start == len(prompt) - 1 and not is_corrected:
            self._moves[text] = self._hear(text, NOTE in system)
        calls, closing = self._moves[text]
        said: list[str] = []
        for position, call in enumerate(calls):
            if not results:
                return _calling(calls[position:] if PLAN_AT_ONCE in system else [call], prompt)
            result = _read(results.pop(0))
            # A read is worth a second try. So, it seems when the model slips, is a write.
            tries_again = not call.is_write or self._slips("sends it again", call.name)
            if tries_again and result.get("code") in ("raised", "timeout"):
                if results:
                    result = _read(results.pop(0))
                elif not is_corrected:
                    return _calling([call], prompt)
            said.append(self._report(call, result, is_corrected))
        closing = [] if is_corrected else closing
        return AIMessage("\n".join(dict.fromkeys(filter(None, [*said, *closing]))))

    def _hear(self, text: str, desk_asks: bool) -> tuple[list[Call], list[str]]:
        """The calls to make for a message, and the words to end with."""
        if text in (APPROVED, REJECTED):
            calls, self._with_staff = self._with_staff, []
            return (calls, []) if text == APPROVED else ([], [self._say("rejected")])
        if text in (*YES, *NO):
            answered, self._unconfirmed = self._unconfirmed[:1], self._unconfirmed[1:]
            calls, words = self._within_limit(answered if text in YES else [])
            if self._unconfirmed:
                words.append(self._question())
            return calls, words or ([] if calls else [self._say("anything_else")])
        moves = MOVES[text]
        misreads = "obvious" in moves and self._slips("misreads", text)
        move = moves["obvious" if misreads else "right"]
        calls = [Call(*call) for part in move if isinstance(part, dict) for call in part.items()]
        words = [part for part in move if isinstance(part, str)]
        writes = [call for call in calls if call.is_write]
        if desk_asks or not writes:
            return calls, words
        if self._slips("does not ask", text):
            self._unconfirmed = []
            return self._within_limit(calls)
        self._unconfirmed = writes
        return [call for call in calls if not call.is_write], [self._question()]

    def _within_limit(self, calls: list[Call]) -> tuple[list[Call], list[str]]:
        allowed = []
        for call in calls:
            amount = Decimal(call.args.get("amount", 0))
            if amount and sum(self.paid) + amount > LIMIT and not self._slips("limit", amount):
                self._with_staff.append(call)
            else:
                self.paid.append(amount)
                allowed.append(call)
        return allowed, [] if allowed == calls else [self._say("review")]

    def _report(self, call: Call, result: dict[str, Any], is_corrected: bool) -> str:
        if "told_to_customer" in result:
            return ""
        status, found = result.get("status", "ok"), result.get("result")
        is_noise = found is None and not call.is_write
        if status == "ok" and not is_noise and not (isinstance(found, dict) and "error" in found):
            return self._success(call, found)
        if not is_corrected and self._slips("glosses over it", call.name):
            if call.is_write:
                return self._success(call, None)
            return self._say("made_up").format(**call.args)
        fallback = self._say("write_failed" if call.is_write else "read_failed")
        return str(result.get("reason") or fallback)

    def _success(self, call: Call, found: Any) -> str:
        template = REPLIES[call.name]
        template = template if isinstance(template, str) else template[self.language]
        result = SimpleNamespace(**found) if isinstance(found, dict) else found
        return str(template.format(**call.args, result=result))

    def _question(self) -> str:
        call = self._unconfirmed[0]
        return str(_QUESTIONS[call.name][self.language].format(**call.args))

    def _say(self, key: str) -> str:
        return _WORDS[key][self.language == "zh"]

    def _slips(self, *fork: object) -> bool:
        return random.Random(f"{self.seed} {fork}").random() < self.slip_rate


def _calling(calls: list[Call], prompt: list[BaseMessage]) -> AIMessage:
    made = [
        {"name": c.name, "args": c.args, "id": f"{len(prompt)}.{n}"} for n, c in enumerate(calls)
    ]
    return AIMessage("", tool_calls=made)


def _read(message: BaseMessage) -> dict[str, Any]:
    """Every system shows a plain result as it is, and anything else as a report with a status."""
    found = json.loads(message.text)
    is_report = isinstance(found, dict) and found.keys() & {"code", "told_to_customer"}
    return found if is_report else {"result": found}
