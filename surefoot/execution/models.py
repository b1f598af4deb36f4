"""Every question to a chat model goes through here: journalled, counted and within budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from langchain_core.messages import BaseMessage, HumanMessage

from surefoot.execution.run import Run
from surefoot.jsonable import Json
from surefoot.llm import forms, prompts
from surefoot.llm.answer import journalled
from surefoot.llm.client import Answer, Tier
from surefoot.llm.transcript import words_only
from surefoot.state import AgentState

BUDGET_SPENT = "the session's budget is spent"
_TURNS_FOR_A_READER = 6


@dataclass(frozen=True)
class SessionModels:
    """The agent's models, as far as one session's budget reaches."""

    state: AgentState
    run: Run

    def has(self, tier: Tier) -> bool:
        """Whether the agent has this model, and the session may still spend on it."""
        limits, memory, notes = self.run.services.limits, self.state.memory, self.run.recorder.notes
        budgets = [
            (limits.max_session_tokens, memory.tokens + notes.tokens),
            (limits.max_session_cost, memory.cost + notes.cost),
        ]
        is_spent = any(most and spent >= most for most, spent in budgets)
        return self.run.services.models.has(tier) and not is_spent

    async def ask(
        self,
        tier: Tier,
        messages: Sequence[BaseMessage],
        tools: Sequence[Json] = (),
        *,
        must_call: bool = False,
        written: list[Json] | None = None,
        shared: int = 0,
        optional: bool = False,
        can_fold: bool = False,
    ) -> Answer:
        """Ask a model. A failure comes back as the answer's `error`.

        `written` is the prompt as the journal holds it, if the caller has that already.
        The first `shared` messages are those of the last prompt, and are not journalled again.
        """
        if not self.has(tier):
            return Answer(error=BUDGET_SPENT)
        written = written or journalled(messages)
        prompt = {
            "messages": written,
            "tools": [tool["function"]["name"] for tool in tools],
            "must_call": must_call,
        }
        models, notes = self.run.services.models, self.run.recorder.notes
        ask = partial(models.ask, tier, tools=tools, must_call=must_call, can_fold=can_fold)
        photos = None if must_call else self.run.photos  # A reader that fills in a form needs none.
        answer = await self.run.ask(
            "model",
            tier,
            prompt,
            Answer,
            lambda: photos.ask(ask, messages) if photos else ask(messages),
            optional=optional,
        )
        if shared:
            added = prompt | {"messages": written[shared:], "shared": shared}
            notes.exchanges[-1] = notes.exchanges[-1].but(input=added)
        self.run.recorder.spend(answer.tokens, answer.cost)
        return answer

    async def pick(self, tier: Tier, text: str, options: str, form: Json) -> Answer:
        """Have a model fill in a form about a message, with the last turns for context."""
        state, services = self.state, self.run.services
        turns = (await self.run.effects.past()).turns[-_TURNS_FOR_A_READER:]
        if state.event and state.event.is_early:  # Its sender had not seen the last reply.
            turns = [*turns[:-1], *(replace(turn, reply="") for turn in turns[-1:])]
        note, quoted = prompts.state_note(
            state,
            services.tools,
            str(services.local_time(state).date()),
            missing=state.missing_slots,
            ids_mentioned=state.memory.focus,
        )
        system = prompts.reader(services.instructions, options)
        messages = [
            system,
            *words_only(turns),
            *map(HumanMessage, filter(None, [note, quoted, text])),
        ]
        return await self.ask(tier, messages, [form], must_call=True)

    async def choose_group(self, text: str, likely_intent: str | None) -> str | None:
        """Among many tools, the group that a request belongs to. `None` leaves them all in."""
        services, tools = self.run.services, self.run.services.tools
        if not services.groups:
            return None
        if likely_intent and likely_intent in tools and tools[likely_intent].group:
            return tools[likely_intent].group
        members = {g: [n for n, c in tools.items() if c.group == g] for g in services.groups}
        listing = "\n".join(f"- {group}: {', '.join(names)}" for group, names in members.items())
        tier: Tier = "light_model" if services.models.has("light_model") else "strong_model"
        answer = await self.pick(tier, text, listing, services.group_form)
        form = forms.filled(answer, forms.GROUP)
        is_sure = form and form.confidence >= services.limits.min_confidence
        return form.decision if form and is_sure and form.decision in members else None
