"""From an event to its command. Only a customer's message has to be read."""

from collections.abc import AsyncGenerator
from typing import assert_never

from surefoot.dialogue import commands
from surefoot.dialogue.commands import Command
from surefoot.dialogue.reading.message import MessageReader
from surefoot.dialogue.reading.procedures import ProcedureReader
from surefoot.execution import writes
from surefoot.execution.checks import check_result
from surefoot.execution.conditions import screen_message
from surefoot.execution.models import SessionModels
from surefoot.execution.run import Run
from surefoot.execution.translating import LanguageReading, translated
from surefoot.state import COMPLETED, AgentState
from surefoot.text.mail import own_words


async def read_event(
    state: AgentState, run: Run, foreign: LanguageReading | None = None
) -> AsyncGenerator[Command, None]:
    """What the event may mean, likeliest first. The table takes the first that makes sense.

    `foreign` is given for a message in a language that has no pack.
    """
    event = state.input
    if event.kind == "message" and not (event.gave_up or state.handoff):
        if run.services.start_with_staff and not (await run.effects.past()).said:
            yield commands.TakeOver()
        for screened in await _screen(state, run):
            yield screened
            state = state.but(event=screened.rest)
    as_typed, event = state, state.input
    if event.kind == "message" and "\n" in event.text:
        # Readers are shown no signature and no quoted history. The transcript keeps both.
        typed = [part.text for part in event.messages if not part.is_refused]
        own = (own_words(text, run.services.languages) for text in typed if text)
        state = state.but(event=event.but(text="\n".join(own)))
    is_unscreened = bool(run.services.message_conditions) and state.input.kind == "message"
    async for command in _commands(state, run, foreign):
        # A message for the planner has its conditions judged in `plan`, beside the planner's call.
        if is_unscreened and not (state.handoff or command.is_for_planner):
            is_unscreened = False
            verdict = await screen_message(as_typed, run)
            # While the reviewer is down, a customer can still reach a person.
            if verdict and not (
                verdict.status == "failed" and isinstance(command, commands.Person)
            ):
                yield commands.Screened(verdict)
        yield command


async def _screen(state: AgentState, run: Run) -> list[commands.Screened]:
    """What the host's rules say of each message. The rest of a burst is still served."""
    if not run.services.message_rules:
        return []
    event, verdicts, parts = state.input, [], []
    for part in event.messages:
        verdict = None
        for rule in run.services.message_rules:
            verdict = verdict or await rule.judge(state, run, part.text)
        verdicts += [verdict] if verdict else []
        parts.append(part.but(is_refused=verdict is not None))
    held = [verdict for verdict in verdicts if verdict.status == "held"]
    if held or len(verdicts) in (0, len(parts)):
        return [commands.Screened(verdict) for verdict in (held or verdicts)[:1]]
    # A yes that has lost some of its words is no longer a yes to that confirmation.
    rest = event.made_of(parts).but(pending_id=None)
    return [commands.Screened(verdict, rest) for verdict in verdicts]


async def _commands(
    state: AgentState, run: Run, foreign: LanguageReading | None
) -> AsyncGenerator[Command, None]:
    if command := await _command(state, run):
        yield command
        return
    reader = MessageReader(state, run)
    async for command in reader.read_foreign(foreign) if foreign else reader.read():
        yield command


async def _command(state: AgentState, run: Run) -> Command | None:
    event = state.input
    if event.gave_up:
        return commands.GiveUp()
    match event.kind:
        case "message" if event.attachments and not event.text.strip():
            has_planner = SessionModels(state, run).has("strong_model")
            return commands.OpenQuestion("") if has_planner else commands.Attach()
        case "message" if state.handoff:
            return ProcedureReader(state, run).secret() or commands.Unclear(event.text)
        case "message":
            return None
        case "confirm" | "decline":
            return _button(state)
        case "review":
            return commands.Decide(
                event.pending_id, bool(event.verdict), event.by or "", event.args, event.text
            )
        case "settle":
            return commands.Settle(event.pending_id, happened=bool(event.verdict))
        case "reply":
            return commands.StaffMessage()
        case "take_over":
            return commands.TakeOver()
        case "hand_back":
            return commands.HandBack()
        case "expire":
            return commands.Expire()
        case "undelivered":
            return commands.Undelivered()
        case "notify":
            return commands.Notify(event.text)
        case "identify":
            return commands.Identify()
        case "late":
            return await _late_result(state, run)
    assert_never(event.kind)


def _button(state: AgentState) -> Command:
    # The store lets a button through only while its pause stands.
    event, shown = state.input, state.pending_confirm
    if shown is None or shown.id != event.pending_id:
        return commands.Withdraw(state.case(event.pending_id).pending.id)
    return commands.Yes(shown.id) if event.kind == "confirm" else commands.No()


async def _late_result(state: AgentState, run: Run) -> Command:
    call, outcome = state.input.call, state.input.outcome
    if call is None or outcome is None:
        raise ValueError("a late result needs its call and its outcome")
    succeeded = outcome.status in ("ok", "accepted")
    if outcome.status == "ok" and outcome.code != COMPLETED:
        outcome = await check_result(state, run, call, outcome)
    outcome = await translated(state, run, outcome)
    if state.unsettled(call.key) or state.accepted(call.key):
        return commands.LateResult(call, succeeded, outcome)
    agrees = (await writes.find(run, call)).state == ("done" if succeeded else "failed")
    return commands.LateResult(call, succeeded, outcome, agrees)
