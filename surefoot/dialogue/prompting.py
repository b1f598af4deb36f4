"""Asking the strong model with the whole conversation, and journalling what it was shown."""

from collections.abc import Sequence
from functools import partial

from langchain_core.messages import BaseMessage, HumanMessage

from surefoot.checkpoints.shown import MOST_TURNS, Shown, ShownTurn
from surefoot.dialogue.conversation import Conversation
from surefoot.execution.backend import Backend
from surefoot.execution.models import SessionModels
from surefoot.execution.run import Run
from surefoot.execution.slot_functions import list_choices
from surefoot.jsonable import Json, digest
from surefoot.llm import folding, prompts
from surefoot.llm.answer import journalled
from surefoot.llm.client import Answer
from surefoot.llm.transcript import transcript, visible_turns
from surefoot.llm.window import size_of
from surefoot.tools.contract import Contract

_CHOICES_SHOWN = 50
_SUMMARY_CHARS = 3000


class Prompter:
    def __init__(self, conversation: Conversation, run: Run) -> None:
        self._conversation, self._state, self._run, self._recorder = (
            conversation,
            conversation.state,
            run,
            run.recorder,
        )
        self._models = SessionModels(conversation.state, run)

    async def note_state(self, lessons: Json) -> None:
        """Tell the model how things stand, unless the last such note still holds."""
        state, shown = self._state, self._recorder.shown
        is_new_turn = not any(item.prompt for item in shown)
        if is_new_turn:
            await self._fold()
        plan = state.plan
        off = self._run.services.unavailable(state)
        if plan and plan.rounds and not off:
            return
        is_whole_message = state.request.text == state.input.text and not shown
        asking = self._conversation.tools.open_question()
        note, quoted = prompts.state_note(
            state,
            self._run.services.tools,
            self._run.services.local_time(state).strftime("%Y-%m-%d, %A"),
            now_see_to="" if is_whole_message else state.request.text,
            open_question=asking and partial(_open_question, asking[1]),
            choices=await self._choices(),
            mistakes_on_similar_requests=lessons,
            switched_off=off and {"requests": off, "how": prompts.IF_SWITCHED_OFF},
            about_the_language=not self._run.services.has_pack(state.language)
            and prompts.WITH_NO_PACK,
        )
        current = Shown(note=note, quoted=quoted)
        if current != _last_state_note(await self._turns()):
            self._recorder.show(current)

    async def ask(self, tools: Sequence[Json], note: str = "") -> Answer:
        """Ask for the model's next message, perhaps after one more note."""
        if note:
            self._recorder.show(Shown(note=note))
        turns = await self._turns()
        answer = await self._ask(turns, tools, can_fold=len(turns) > 2)
        if not (answer.error and answer.room):
            return answer
        old = folding.turns_to_fold(turns[:-1], answer.room, size_of, least_kept=1)
        await self._summarise(old, answer.room)
        if (standing := _last_state_note(turns)) and not _last_state_note(await self._turns()):
            self._recorder.show(standing)
        return await self._ask(await self._turns(), tools, can_fold=False)

    async def _ask(self, turns: list[ShownTurn], tools: Sequence[Json], can_fold: bool) -> Answer:
        messages = self._messages(turns)
        written = journalled(messages)
        # The journal keeps only what a prompt adds to the one before.
        ends = [item.prompt for turn in turns for item in turn.shown if item.prompt]
        shared = next((n for n, mark in ends[-1:] if digest(written[:n])[:16] == mark), 0)
        self._recorder.show(Shown(prompt=(len(written), digest(written)[:16])))
        return await self._models.ask(
            "strong_model", messages, tools, written=written, shared=shared, can_fold=can_fold
        )

    def keep(self, answer: Answer, call_ids: Sequence[str] = ()) -> None:
        """Add the model's message to the conversation."""
        if answer.text or answer.calls:
            said = answer.but(tokens=0, cost=0, room=0, photos=[]).model_dump(
                mode="json", exclude_defaults=True
            )
            self._recorder.show(Shown(answer=said, call_ids=list(call_ids)))

    async def results(self) -> list[Json]:
        """The results that the model has been shown, oldest first."""
        seen = (item.observation for turn in await self._turns() for item in turn.shown)
        return [call.outcome.result for call in seen if call and call.outcome.status == "ok"]

    async def _turns(self) -> list[ShownTurn]:
        return visible_turns(self._state, (await self._run.effects.past()).turns, self._recorder)

    def _messages(self, turns: Sequence[ShownTurn]) -> list[BaseMessage]:
        memory, services = self._state.memory, self._run.services
        system = prompts.planner(services.instructions, services.limits.max_calls_per_step)
        return [system, *transcript(turns, memory.summary if memory.folded else "")]

    async def _fold(self) -> None:
        """Past `Limits.context_tokens`, put a summary in the place of the oldest turns."""
        most, turns = self._conversation.limits.context_tokens, await self._turns()
        if len(turns) == 1:
            return
        if len(turns) > MOST_TURNS or folding.tokens_in(self._messages(turns)[1:]) > most:
            await self._summarise(folding.turns_to_fold(turns[:-1], most), most)

    async def _summarise(self, old: Sequence[ShownTurn], most: int) -> None:
        if not old:
            return
        memory = self._state.memory
        summary = memory.summary if memory.folded else ""
        prose = folding.outline(summary, old)
        if self._models.has("light_model"):
            asked = [prompts.SUMMARISER, HumanMessage(prose)]
            prose = (await self._models.ask("light_model", asked, optional=True)).text or prose
        room = min(_SUMMARY_CHARS, most)
        self._conversation.memory.fold(
            old[-1].number, folding.summarised(prose, summary, old, room)
        )

    async def _choices(self) -> dict[str, dict[str, str]]:
        """The live choices of each slot, as far as they can be listed now."""
        state, found = self._state, dict[str, dict[str, str]]()
        begun = {
            request.tool: request.calls[0].args if request.calls else request.slots
            for request in state.queued
        }
        group = state.plan.group if state.plan else None
        offered = self._run.services.tools_of(group, but=state.host.disabled)
        for contract in sorted(offered, key=lambda contract: contract.name not in begun):
            live = {s for s in contract.choices if callable(contract.parameters[s].slot.choices)}
            if live - found.keys() and not self._is_behind_a_check(contract):
                backend = Backend(state, self._run, contract, begun.get(contract.name, {}))
                listed = await list_choices(backend, optional=True)
                found = {slot: listed[slot] for slot in live & listed.keys()} | found
        return {slot: dict(list(found[slot].items())[:_CHOICES_SHOWN]) for slot in sorted(found)}

    def _is_behind_a_check(self, contract: Contract) -> bool:
        """Whether it needs a procedure, such as an identity check, that has not succeeded."""
        needs = [self._run.services.tools[name] for name in contract.needs]
        return any(
            c.is_procedure and not self._conversation.memory.has_succeeded(c, {}) for c in needs
        )


def _last_state_note(turns: Sequence[ShownTurn]) -> Shown | None:
    items = (item for turn in reversed(turns) for item in reversed(turn.shown))
    return next((item for item in items if item.note.startswith(prompts.STATE)), None)


def _open_question(asking: Json, quotes: prompts.Quotes) -> Json:
    """A procedure's questions, with the customer's answers so far taken out of the note."""
    slots = asking["slots"].items()
    answers = {
        k: slot | {"answer_so_far": quotes.value(slot["answer_so_far"])} for k, slot in slots
    }
    return asking | {"slots": answers}
