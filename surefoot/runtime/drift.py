"""Whether a provider still answers a session's prompts as it did."""

from typing import Literal

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import convert_to_messages

from surefoot.errors import SurefootError
from surefoot.graph.state import Frozen
from surefoot.jsonable import Json
from surefoot.runtime.recording import Recording
from surefoot.understanding.chat import forms
from surefoot.understanding.chat.models import Answer, Tier


class Drift(Frozen):
    step: int
    verdict: Literal["same", "wording", "calls", "no_answer"]
    recorded: Json
    today: Json


async def drift(recording: Recording, model: BaseChatModel | None) -> list[Drift]:
    services, found = recording.services(model), []
    offered = [
        *(c.schema for c in services.tools.values()),
        services.reading_form,
        services.group_form,
    ]
    for step in recording.steps:
        for exchange in step.exchanges:
            if exchange.kind != "model" or (then := Answer.model_validate(exchange.output)).error:
                continue
            tier: Tier = (
                "light_model" if exchange.name == "light_model" and not model else "strong_model"
            )
            if not services.models.has(tier):
                raise SurefootError(f"the agent has no {tier.replace('_', ' ')} to ask")
            prompt = exchange.input
            tools = [tool for tool in offered if tool["function"]["name"] in prompt["tools"]]
            messages = convert_to_messages(prompt["messages"])
            now = await services.models.ask(tier, messages, tools, must_call=prompt["must_call"])
            found.append(
                Drift(
                    step=step.number,
                    verdict=_verdict(then, now),
                    recorded=_said(then),
                    today=_said(now),
                )
            )
    return found


def _verdict(then: Answer, now: Answer) -> Literal["same", "wording", "calls", "no_answer"]:
    if now.error:
        return "no_answer"
    if _calls(then) != _calls(now):
        return "calls"
    return "same" if then.text == now.text else "wording"


def _calls(answer: Answer) -> list[Json]:
    # A reading's reason is prose, and its confidence a guess: neither is a different move.
    loose = ("reason", "confidence", "alternative")
    return [
        {
            c.name: {
                k: v
                for k, v in c.args.items()
                if c.name not in (forms.READING, forms.GROUP) or k not in loose
            }
        }
        for c in answer.calls
    ]


def _said(answer: Answer) -> Json:
    return answer.error or _calls(answer) or answer.text
