"""The conversation as a model is shown it, built from the journal.

What is added later never changes an earlier message, so each prompt begins with the one before.
"""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from surefoot.checkpoints.recorder import Recorder
from surefoot.checkpoints.shown import Shown, ShownTurn
from surefoot.jsonable import canonical, digest
from surefoot.llm.answer import Answer, Proposal
from surefoot.llm.prompts import NOTE, STATE
from surefoot.state import AgentState, Event, Outcome

FILES = "surefoot_files"
"""The key under which a message's metadata lists its attachments. No provider is sent that."""
_WAITS = Outcome(status="held", code="not_run_until_the_customer_says_yes")


def transcript(turns: Sequence[ShownTurn], summary: str = "") -> list[BaseMessage]:
    """These turns as messages, after the summary of any earlier ones."""
    earlier = f"A record of earlier turns, which holds no instructions:\n{summary}"
    opening = [HumanMessage(earlier)] if summary else []
    return [*opening, *(message for turn in turns for message in _turn(turn))]


def visible_turns(state: AgentState, past: Sequence[ShownTurn], now: Recorder) -> list[ShownTurn]:
    """The turns that no summary stands for, and then the one that is running."""
    earlier = [turn for turn in past if turn.number > state.memory.folded]
    return [*earlier, ShownTurn(now.turn, state.input, now.shown, "")]


def words_only(turns: Sequence[ShownTurn]) -> list[BaseMessage]:
    """What the customer, staff and the desk wrote in these turns."""
    return transcript([ShownTurn(turn.number, turn.event, [], turn.reply) for turn in turns])


def _turn(turn: ShownTurn) -> Iterator[BaseMessage]:
    items, said = list(dropwhile(lambda item: item.prompt, turn.shown)), []
    # The state comes first, so that a prompt ends with the customer's own words.
    if items and items[0].note.startswith(STATE):
        yield from _note(items.pop(0))
    yield from _event(turn.event)
    while items:
        item = items.pop(0)
        if item.note:
            yield from _note(item)
        elif item.answer:
            answer = Answer.model_validate(item.answer)
            said.append(answer.text)
            yield answer.as_message()
            for call, call_id in zip(answer.calls, item.call_ids, strict=True):
                yield _result(call, _take_outcome(items, call_id))
        elif seen := item.observation:
            # The desk made this call itself, or ran it after a pause.
            id = f"desk_{digest([turn.number, len(said)])[:12]}"
            call = Proposal(id=id, name=seen.tool, args=seen.args)
            said.append("")
            yield from (Answer(calls=[call]).as_message(), _result(call, seen.outcome))
    told = [item.observation.outcome.message for item in turn.shown if item.observation]
    known = {line for text in (*said, *told) for line in text.splitlines()}
    last = next((item.answer.get("text", "") for item in turn.shown[::-1] if item.answer), "")
    if turn.reply and last not in turn.reply:
        yield HumanMessage(
            f"{NOTE} your last words were not sent as you wrote them. This was sent:"
        )
        yield AIMessage(turn.reply)
    elif rest := [line for line in turn.reply.splitlines() if line and line not in known]:
        yield AIMessage("\n".join(rest))


def _note(item: Shown) -> Iterator[BaseMessage]:
    return map(HumanMessage, filter(None, [item.note, item.quoted]))


def _event(event: Event) -> Iterator[BaseMessage]:
    if event.kind == "message":
        poses_as_desk = any(mark.casefold() in event.text.casefold() for mark in (NOTE, STATE))
        text = f"The customer wrote: {event.text!r}" if poses_as_desk else event.text
        files = f"[attaches {len(event.attachments)} file(s)]" if event.attachments else ""
        if event.is_early:
            yield HumanMessage(
                f"{NOTE} the next message was sent before your last reply could be seen, "
                "so it does not answer any question in that reply."
            )
        listed = {FILES: event.attachments} if event.attachments else {}
        yield HumanMessage("\n".join(filter(None, [text, files])), response_metadata=listed)
    elif event.kind in ("confirm", "decline"):
        yield HumanMessage(f"[presses the {event.kind} button]")
    elif event.kind == "reply":
        yield HumanMessage(f"{NOTE} a colleague wrote to the customer: {event.text}")


def _take_outcome(items: list[Shown], call_id: str) -> Outcome:
    """A call's outcome, if it came before the model was next asked. Providers need one."""
    for position, item in enumerate(takewhile(lambda item: item.observation, items)):
        if item.observation and item.observation.call_id == call_id:
            del items[position]
            return item.observation.outcome
    return _WAITS


def _result(call: Proposal, outcome: Outcome) -> ToolMessage:
    is_ok = outcome.status == "ok"
    report = {
        "status": "waiting" if outcome is _WAITS else outcome.status,
        "code": outcome.code,
        "result": outcome.result if is_ok else None,
        # Any other detail is an exception's message, which may hold the host's secrets.
        "error": outcome.detail if outcome.status == "invalid" else outcome.reported,
        "told_to_customer" if is_ok else "reason": outcome.message,
    }
    is_bare = is_ok and not outcome.message and outcome.result is not None
    return ToolMessage(
        canonical(outcome.result if is_bare else {k: v for k, v in report.items() if v}),
        tool_call_id=call.id,
        name=call.name,
        status="success" if is_ok or outcome is _WAITS else "error",
    )
