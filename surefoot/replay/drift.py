"""Whether a provider still answers a session's prompts as it did."""

from typing import Literal, TypeAlias

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import convert_to_messages

from surefoot.checkpoints.journal import Exchange
from surefoot.errors import SurefootError
from surefoot.execution.services import Services
from surefoot.jsonable import Json
from surefoot.llm import forms
from surefoot.llm.client import Answer, Proposal, Tier
from surefoot.replay.recording import Recording
from surefoot.state import Frozen

Verdict: TypeAlias = Literal["same", "wording", "calls", "no_answer"]

# A form's reason is prose, and its confidence a guess: neither makes a different move.
_LOOSE = ("reason", "confidence", "alternative")


class Drift(Frozen):
    step: int
    verdict: Verdict
    recorded: Json
    today: Json


async def drift(recording: Recording, model: BaseChatModel | None) -> list[Drift]:
    """Ask each recorded prompt again, and compare the answers."""
    services, found = recording.services(model), []
    for step in recording.steps:
        for exchange in step.exchanges:
            if exchange.kind != "model" or (then := Answer.model_validate(exchange.output)).error:
                continue
            is_light = exchange.name == "light_model" and model is None
            tier: Tier = "light_model" if is_light else "strong_model"
            now = await _ask_again(services, tier, exchange)
            verdict = _verdict(then, now)
            found.append(
                Drift(step=step.number, verdict=verdict, recorded=_said(then), today=_said(now))
            )
    return found


async def _ask_again(services: Services, tier: Tier, exchange: Exchange) -> Answer:
    if not services.models.has(tier):
        raise SurefootError(f"the agent has no {tier.replace('_', ' ')} to ask")
    prompt = exchange.input
    schemas = [contract.schema for contract in services.tools.values()]
    offered = [*schemas, *forms.FOR_WRITES, services.reading_form, services.group_form]
    tools = [tool for tool in offered if tool["function"]["name"] in prompt["tools"]]
    messages = convert_to_messages(prompt["messages"])
    return await services.models.ask(tier, messages, tools, must_call=prompt["must_call"])


def _verdict(then: Answer, now: Answer) -> Verdict:
    if now.error:
        return "no_answer"
    if _calls(then) != _calls(now):
        return "calls"
    return "same" if then.text == now.text else "wording"


def _calls(answer: Answer) -> list[Json]:
    return [{call.name: _decisive_args(call)} for call in answer.calls]


def _decisive_args(call: Proposal) -> Json:
    loose = _LOOSE if call.name in (forms.READING, forms.GROUP) else ()
    return {name: value for name, value in call.args.items() if name not in loose}


def _said(answer: Answer) -> Json:
    return answer.error or _calls(answer) or answer.text
