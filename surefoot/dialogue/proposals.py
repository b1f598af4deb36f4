"""Putting a model's calls on the agenda, where one request is one write."""

from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.handlers.consent import confirm_repeated
from surefoot.jsonable import Json
from surefoot.llm import forms
from surefoot.llm.client import Proposal
from surefoot.policies.repeats import same_write
from surefoot.state import Args, Call, Outcome, Request
from surefoot.text.acts import read_cues
from surefoot.tools.contract import Contract


def take_proposals(conversation: Conversation, proposals: dict[str, Proposal]) -> None:
    """Add the calls of one model message, by their ids."""
    most = conversation.limits.max_calls_per_step
    for position, (id, proposal) in enumerate(proposals.items()):
        args = _without_blanks(conversation.tools.get(proposal.name), proposal.args)
        call = Call(id=id, tool=proposal.name, args=args, origin="model")
        is_write = conversation.services.is_write(call)
        if position == most:
            fault = f"only {most} calls of one message are run; this and later ones were not"
            _reject(conversation, call, "too_many_calls", fault)
        elif proposal.fault:
            _reject(conversation, call, "bad_arguments", proposal.fault)
        elif call.tool == forms.END:
            conversation.show(call.ended(Outcome(status="ok", result="noted")))
        elif call.tool == forms.WITHDRAW:
            is_replaced = any(p.name in conversation.services.writes for p in proposals.values())
            conversation.show(call.ended(_withdraw(conversation, quietly=is_replaced)))
        elif is_write and any(
            same_write(conversation.tools, call, other) for other in conversation.state.calls
        ):
            conversation.show(
                call.ended(Outcome(status="ok", result="merged with the same call above"))
            )
        else:
            conversation.agenda.add_call(_adopted(conversation, call))
    _drop_superseded(conversation)


def _without_blanks(contract: Contract | None, args: Args) -> Args:
    """Models fill optional arguments that they have no value for with `""` or `"null"`."""

    def is_blank(name: str, value: Json) -> bool:
        parameter = contract.parameters.get(name) if contract else None
        if parameter is None or parameter.required or not isinstance(value, str):
            return False
        is_listed = value in (*parameter.options, *parameter.fixed_choices)
        return value.strip() in ("", "null", "None", "undefined") and not is_listed

    return {name: value for name, value in args.items() if not is_blank(name, value)}


def _reject(conversation: Conversation, call: Call, code: str, fault: str) -> None:
    seen = call.but(args={}).ended(Outcome(status="invalid", code=code, detail=fault))
    conversation.agenda.observe(seen)
    conversation.show(seen)


def _is_open_to_model(request: Request) -> bool:
    """Whether it was put aside, and is one that a model may carry on, replace or withdraw."""
    is_plain = all(call.is_requested for call in request.calls)
    return request.is_suspended and is_plain and request.procedure is None


def _withdraw(conversation: Conversation, *, quietly: bool) -> Outcome:
    for request in filter(_is_open_to_model, conversation.state.queued[:1]):
        conversation.agenda.replace_queued(0)
        for call in request.calls:
            conversation.agenda.drop_twins(call)
        if any(call.asked for call in request.calls):
            conversation.recorder.count("confirmations", "declined")
        if quietly:  # The confirmation of what takes its place says enough.
            return Outcome(status="ok", result="withdrawn")
        conversation.reply.say("declined")
        return Outcome(status="ok", message=conversation.wording("declined"))
    return Outcome(status="invalid", code="nothing_waits")


def _adopted(conversation: Conversation, call: Call) -> Call:
    """A write that is proposed again is the one that waits, with its confirmation."""
    state = conversation.state
    for position, request in enumerate(
        state.queued if conversation.services.is_write(call) else ()
    ):
        for waiting in request.calls if _is_open_to_model(request) else ():
            if same_write(conversation.tools, waiting, call):
                _keep_only(conversation, position, [c for c in request.calls if c is not waiting])
                conversation.agenda.set_completed([*request.completed, *state.request.completed])
                return confirm_repeated(conversation, waiting.but(id=call.id, origin="model"))
    return call


def _drop_superseded(conversation: Conversation) -> None:
    """A new call to the tool that was put aside corrects it, unless it is asked for as well."""
    state = conversation.state
    new = [call for call in state.calls if call.asked is None]
    for request in filter(_is_open_to_model, state.queued[:1]):
        is_added = _says_also(conversation) or any(
            call.consent.near_yes == state.input.nonce for call in request.calls
        )
        is_corrected = not is_added and any(call.tool == request.tool for call in new)
        left = [
            old
            for old in request.calls
            if not any(_is_about(conversation, old, call) for call in new)
        ]
        if len(left) < len(request.calls):
            _keep_only(conversation, 0, left)
        elif is_corrected and not any(call.asked for call in state.calls):
            _keep_only(conversation, 0, request.calls[1:])


def _is_about(conversation: Conversation, old: Call, new: Call) -> bool:
    """Whether two calls do the same thing to one record, which their first id names.

    After an "also" they are two requests, unless the new call has added to the old one's list.
    """
    first, other = (
        list(conversation.services.ids_among(c.tool, c.args).items())[:1] for c in (old, new)
    )
    is_added = _says_also(conversation)
    lists = [(items, new.args.get(k)) for k, items in old.args.items() if isinstance(items, list)]
    has_grown = any(
        isinstance(more, list) and all(i in more for i in items) for items, more in lists
    )
    return old.tool == new.tool and bool(first) and first == other and (has_grown or not is_added)


def _says_also(conversation: Conversation) -> bool:
    state, services = conversation.state, conversation.services
    languages = services.languages_from(state.language)
    return services.has_pack(state.language) and read_cues(state.request.text, languages).adds


def _keep_only(conversation: Conversation, position: int, calls: list[Call]) -> None:
    request = conversation.state.queued[position].but(
        calls=calls, intent=None, plan=None, completed=[]
    )
    request = request.but(slots={}, missing_slots=[])
    conversation.agenda.replace_queued(position, *([request] if calls else []))
