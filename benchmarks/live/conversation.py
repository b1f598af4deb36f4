"""One retail task, played between an agent and a simulated customer who only types."""

from dataclasses import dataclass
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from benchmarks.live.agents import CONTENDERS, CONTRACTS
from benchmarks.live.meter import Meter
from benchmarks.retail.runs import Data
from examples.retail.shop import Shop

_END = "[leaves]"
_MOST_MESSAGES = 25
_CUSTOMER = f"""\
You are a customer, typing in a shop's support chat. Write only your next message, as a real \
person would. Follow your situation below. Give details when they are asked for, not all at once, \
and invent nothing: what the situation doesn't say, you don't know. When all that you came for is \
done or refused, or you have been passed to a person, write just {_END}"""


@dataclass(frozen=True)
class Task:
    id: str
    situation: str
    user_id: str
    changes: Any
    """The records as the right writes leave them."""
    must_say: list[str]


async def converse(
    contender: str, task: Task, data: Data, models: dict[str, BaseChatModel], db: str, session: str
) -> dict[str, Any]:
    """Play a task to its end. Returns its figures, its transcript and each model's answers."""
    shop, customer = Shop(data.records), Meter()
    agent = CONTENDERS[contender](shop, task.user_id, models["agent"], data.policy, db)
    prompt: list[BaseMessage] = [
        SystemMessage(f"{_CUSTOMER}\n\n{task.situation}"),
        HumanMessage("Hello, how can I help?"),
    ]
    transcript: list[tuple[str, str]] = []
    while len(transcript) < _MOST_MESSAGES and not agent.tally.is_with_staff:
        said = (await models["customer"].ainvoke(prompt, {"callbacks": [customer]})).text
        if not (text := said.replace(_END, "").strip()) or _END in said:
            break
        reply = await agent.answer(session, text)
        prompt += [AIMessage(text), HumanMessage(reply or "…")]
        transcript.append((text, reply))
    read = " ".join(reply for _, reply in transcript).replace(",", "").casefold()
    tokens, calls = agent.meter.tokens, agent.tally.calls
    figures = {
        "right_records": data.changes(shop) == task.changes,
        "told": all(fact.casefold() in read for fact in task.must_say),
        "customer_messages": len(transcript),
        "model_calls": tokens.prompts,
        "writes": sum(not CONTRACTS[tool].read_only for tool, _ in calls),
        "confirmations": agent.tally.confirmations,
        "look_ups": sum(CONTRACTS[tool].read_only for tool, _ in calls),
        "repeated_look_ups": _repeats(calls),
        "fresh_tokens": tokens.fresh,
        "cacheable_tokens": tokens.cacheable,
    }
    answers = {"agent": agent.meter.answers, "customer": customer.answers}
    return {"figures": figures, "transcript": transcript, "answers": answers}


def _repeats(calls: list[tuple[str, str]]) -> int:
    """Look-ups that were made before, with no write since."""
    seen, count = set[tuple[str, str]](), 0
    for call in calls:
        count += call in seen
        seen = seen | {call} if CONTRACTS[call[0]].read_only else set()
    return count
