"""Putting a turn into words with templates, which can only say what the state shows."""

from typing import Any

from surefoot.jsonable import Json, clip
from surefoot.nodes.run import Run
from surefoot.policies.routing import case_in_view
from surefoot.state import AgentState, Args, Turn
from surefoot.text.templates import Text, field_paths, fill, pick, show
from surefoot.tools.contract import Contract

_DEFAULT_RESULT_CHARS = 2000


def turn_of(state: AgentState) -> Turn:
    question = state.question
    # An event from staff that brings no news does not repeat the question.
    speaks = state.lines or state.input.kind in ("message", "confirm", "decline")
    lines = [*state.lines, question.text if question and speaks else ""]
    case = case_in_view(state) if state.status == "escalated" else None
    return Turn(
        session_id=state.session_id,
        status=state.status,
        text="\n".join(filter(None, lines)),
        pending=state.pending_confirm or (case.pending.but(brief=None) if case else None),
        choices=question.choices if question else {},
        receipts=state.receipts,
    )


def confirmation(state: AgentState, run: Run, contract: Contract, args: Args, quote: Json) -> str:
    values = {**contract.revive(args), "quote": contract.quote_type.revive(quote)}
    own = _filled(state, run, contract.confirm, values)
    text = own or _about(state, run, "confirm", contract.name, args)
    template = pick(contract.confirm or "", state.language) if own else ""
    if quote is not None and not any(path[0] == "quote" for path in field_paths(template)):
        return f"{text}\n{run.say(state, 'terms', quote=quote)}"
    return text


def success(state: AgentState, run: Run, tool: str, args: Args, result: Json, quote: Json) -> str:
    contract = run.tools.get(tool)
    if contract and contract.read_only and result in ([], {}):
        return run.say(state, "found_nothing")
    if contract:
        values = {**contract.revive(args), "quote": contract.quote_type.revive(quote)}
        if result is not None:
            values["result"] = contract.result.revive(result)
        if own := _filled(state, run, contract.reply, values):
            return own
    if contract and contract.read_only:
        shown = clip(show(contract.result.trim(result)), _DEFAULT_RESULT_CHARS)
        return run.say(state, "found", result=shown)
    return _about(state, run, "done", tool, args)


def action(state: AgentState, run: Run, tool: str, args: Args) -> str:
    """A call in a few words, such as "refund (order id: PO1001, amount: 40)"."""
    title, details = _parts(state, run, tool, args)
    return run.say(state, "action", action=title, details=details) if details else title


def details(state: AgentState, run: Run, tool: str, args: Args) -> str:
    """Arguments under the names that the customer knows, such as "order id: PO1001"."""
    contract = run.tools.get(tool)
    named = {slot_name(state, contract, k): v for k, v in args.items()} if contract else {}
    if len(named) != len(args):
        return show(args)
    given = [run.say(state, "detail", name=k, value=v) for k, v in named.items() if v is not None]
    return run.say(state, "detail_separator").join(given)


def slot_name(state: AgentState, contract: Contract, slot: str) -> str:
    label = contract.parameters[slot].slot.label if slot in contract.parameters else None
    return pick(label, state.language) if label else slot.replace("_", " ")


def _about(state: AgentState, run: Run, key: str, tool: str, args: Args) -> str:
    title, details = _parts(state, run, tool, args)
    return run.say(state, key if details else f"{key}_bare", action=title, details=details)


def _parts(state: AgentState, run: Run, tool: str, args: Args) -> tuple[str, str]:
    contract = run.tools.get(tool)
    title = contract.title(state.language) if contract else tool.replace("_", " ")
    return title, details(state, run, tool, args)


def _filled(
    state: AgentState, run: Run, template: Text | None, values: dict[str, Any]
) -> str | None:
    """`None` if the values don't fit, as when a write was verified after a crash with no result."""
    try:
        return None if template is None else fill(pick(template, state.language), values)
    except (LookupError, AttributeError, TypeError, ValueError) as error:
        run.services.telemetry.warn("filling a tool's template", error)
        return None
