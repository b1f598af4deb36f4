"""Every question to a chat model goes through here: journalled, counted and within budget."""

from collections.abc import Sequence

from langchain_core.messages import BaseMessage, convert_to_openai_messages

from surefoot.jsonable import Json, clip
from surefoot.llm import forms, prompts
from surefoot.llm.client import Answer, Tier
from surefoot.nodes.run import Run
from surefoot.policies.memory import SUMMARY_CHARS
from surefoot.state import AgentState
from surefoot.tools.contract import Contract


def can_consult(state: AgentState, run: Run, tier: Tier) -> bool:
    tokens, cost = run.limits.max_session_tokens, run.limits.max_session_cost
    spent = (tokens and state.memory.tokens >= tokens) or (cost and state.memory.cost >= cost)
    return run.services.models.has(tier) and not spent


async def consult(
    state: AgentState,
    run: Run,
    tier: Tier,
    messages: Sequence[BaseMessage],
    tools: Sequence[Json] = (),
    *,
    must_call: bool = False,
) -> Answer:
    if not can_consult(state, run, tier):
        return Answer(error="the session's budget is spent")
    prompt = {
        "messages": convert_to_openai_messages(messages),
        "tools": [tool["function"]["name"] for tool in tools],
        "must_call": must_call,
    }
    models, notes = run.services.models, run.recorder.notes
    answer = await run.ask(
        "model",
        tier,
        prompt,
        Answer,
        lambda: models.ask(tier, messages, tools, must_call=must_call),
    )
    notes.tokens += answer.tokens
    notes.cost += answer.cost
    memory = state.memory
    state.memory = memory.but(tokens=memory.tokens + answer.tokens, cost=memory.cost + answer.cost)
    return answer


async def choose_group(state: AgentState, run: Run, text: str, hunch: str | None) -> str | None:
    """Among many tools, the group that the request belongs to. `None` leaves them all in."""
    services = run.services
    if not services.groups:
        return None
    if hunch and hunch in run.tools and run.tools[hunch].group:
        return run.tools[hunch].group
    members = {g: [n for n, c in run.tools.items() if c.group == g] for g in services.groups}
    listing = "\n".join(f"- {group}: {', '.join(names)}" for group, names in members.items())
    tier: Tier = "light_model" if services.models.has("light_model") else "strong_model"
    messages = prompts.reading(state, text, services.instructions, listing)
    answer = await consult(state, run, tier, messages, [services.group_form], must_call=True)
    form = forms.filled(answer, forms.GROUP)
    is_sure = form and form.confidence >= run.limits.min_confidence
    return form.decision if form and is_sure and form.decision in members else None


def tools_of(run: Run, group: str | None) -> list[Contract]:
    """A group's tools, those in no group, and whatever they need."""
    chosen = [c for c in run.tools.values() if group is None or c.group in (group, None)]
    needed = {name for contract in chosen for name in contract.needs}
    return [c for c in run.tools.values() if c in chosen or c.name in needed]


def schemas_of(run: Run, group: str | None) -> list[Json]:
    return [contract.schema for contract in tools_of(run, group)]


async def shorten_summary(state: AgentState, run: Run) -> None:
    """Have the light model fold a full summary into one line. Without one, old lines fall off."""
    if len(state.memory.summary) > SUMMARY_CHARS * 0.75 and can_consult(state, run, "light_model"):
        answer = await consult(state, run, "light_model", prompts.summarising(state.memory.summary))
        if line := " ".join(answer.text.split()):
            state.memory = state.memory.but(summary=f"Earlier: {clip(line, SUMMARY_CHARS // 3)}")
