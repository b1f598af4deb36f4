"""Asking those who must agree to a call that the rules allow: the customer, then perhaps staff."""

from collections.abc import Sequence
from itertools import takewhile

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue import questions
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.outcomes import conclude
from surefoot.execution.rules import Ruling
from surefoot.jsonable import digest
from surefoot.policies.consent import has_lapsed
from surefoot.policies.requests import has_next
from surefoot.state import Call, Outcome, Pending, Question


def ask_for_consent(
    conversation: Conversation, call: Call, ruling: Ruling, done_at: float
) -> Decision | None:
    """Ask the customer, unless they have agreed to this write as it would be shown now.

    `done_at` is when the same write last went through, if it has lately.
    """
    state, contract, asked = conversation.state, conversation.tools[call.tool], call.asked
    if not contract.asks_for_consent:
        conversation.agenda.update_call(call := call.but(labels=ruling.labels))
        if call.tool in conversation.services.writes and not contract.is_procedure:
            _give_key(conversation, call, ruling)
        return None
    is_same = is_as_shown(conversation, call, ruling)
    is_current = is_same and done_at <= call.consent.twin_at
    if call.confirmed and is_current:
        if not has_lapsed(state, call, conversation.limits):
            return None
        conversation.reply.say("confirm_expired")
    if asked and not is_same:
        conversation.reply.say("terms_changed" if asked.quote != ruling.quote else "tool_changed")
    ago = state.input.at.timestamp() - done_at
    warning = conversation.wording.repeat(ago) if done_at else ""
    today = call.but(labels=ruling.labels).with_consent(duplicate_warning=warning)
    text = conversation.wording.confirmation(today, ruling.quote)
    if asked is None or not is_current or asked.expired(state.input.at):
        conversation.recorder.count("confirmations", "asked")
        asked = Pending(
            id=conversation.new_id("confirm"),
            session_id=state.session_id,
            kind="confirm",
            tool=call.tool,
            args=call.args,
            quote=ruling.quote,
            summary=text,
            expires_at=state.input.at + conversation.limits.confirm_ttl,
        )
        # Staff approved the old terms, not these, unless they have just set them themselves.
        call = (today.unapproved() if call.asked else today).with_consent(
            asked=asked, twin_at=done_at
        )
    # Asking again clears the earlier confirmation on every call in hand.
    calls = (c.with_consent(confirmed=False) for c in (call, *state.calls[1:]))
    conversation.agenda.set_calls([c.with_review(was_held=False) for c in calls])
    if conversation.services.is_confirmed_with_others(call):
        return _ask_together(conversation, text)
    return _put(conversation, [call], text, asked)


def _ask_together(conversation: Conversation, text: str) -> Decision:
    """Once each write in a row has passed its gates, ask about them all."""
    services, wording = conversation.services, conversation.wording

    def is_joinable(call: Call) -> bool:
        contract = conversation.tools.get(call.tool)
        is_asked = contract and contract.needs_consent and not contract.is_procedure
        return bool(
            is_asked and services.is_write(call) and services.is_confirmed_with_others(call)
        )

    conversation.agenda.join_queued_writes(is_joinable)
    calls, nonce = conversation.state.calls, conversation.state.input.nonce
    batch = list(takewhile(is_joinable, [calls[0].with_consent(checked_in=nonce), *calls[1:]]))
    # Each goes to the back when it has passed. After a full round they are in order again.
    is_back = calls[0].consent.checked_in == nonce
    if not is_back and len(batch) > 1:
        conversation.agenda.set_calls([*batch[1:], batch[0], *calls[len(batch) :]])
        return Decision(verdict="route", reason="confirming_together")
    batch = [call for call in batch if call.consent.checked_in == nonce]
    each = [call.asked for call in batch if call.asked]
    shown = each[0].but(calls=each)
    if len(each) > 1:
        items = [wording.confirmation(c, c.asked and c.asked.quote, is_item=True) for c in batch]
        numbered = [wording("choice", number=n, choice=item) for n, item in enumerate(items, 1)]
        text = "\n".join([conversation.wording("confirm_all"), *numbered])
        id = each[0].id[:14] + digest([pending.id for pending in each])[:16]
        expiry = min(pending.expires_at for pending in each if pending.expires_at)
        shown = shown.but(id=id, summary=text, expires_at=expiry)
    return _put(conversation, batch, text, shown)


def _put(conversation: Conversation, calls: Sequence[Call], text: str, shown: Pending) -> Decision:
    for call in calls:
        if call.consent.is_preface_early:
            conversation.reply.add_once(call.consent.preface)
        else:
            conversation.reply.add_words(call.consent.preface)
    if any(call.consent.near_yes == conversation.state.input.nonce for call in calls):
        conversation.reply.say("nothing_done_yet")
    told = {"preface": "", "is_preface_early": False, "near_yes": None, "checked_in": None}
    conversation.agenda.set_calls([call.with_consent(**told) for call in conversation.state.calls])
    questions.put(conversation, Question(kind="confirm", text=text), shown, is_yes_no=True)
    return Decision(verdict="ask_user", reason="needs_confirmation")


def _give_key(conversation: Conversation, call: Call, ruling: Ruling) -> None:
    """A write that needs no consent still needs a key in the ledger. Nobody is shown this."""
    unshown = Pending(
        id=call.asked.id if call.asked else conversation.new_id(f"key.{call.id}"),
        session_id=conversation.state.session_id,
        kind="confirm",
        tool=call.tool,
        args=call.args,
        quote=ruling.quote,
        summary="",
    )
    conversation.agenda.update_call(call.with_consent(asked=unshown, confirmed=True))


def is_as_shown(conversation: Conversation, call: Call, ruling: Ruling) -> bool:
    """Whether today's code would ask in the same words. The language may have changed since."""
    if call.asked is None or call.asked.quote != ruling.quote:
        return False
    if not conversation.tools[call.tool].needs_consent:
        return True
    now = conversation.wording
    if now.confirmation(call.but(labels=ruling.labels), ruling.quote) == call.asked.summary:
        return True
    earlier = {*conversation.state.translations, *conversation.services.phrasebook.shipped}
    others = map(conversation.reply.wording_in, earlier - {now.language})
    return any(other.confirmation(call, ruling.quote) == call.asked.summary for other in others)


def hold_for_review(conversation: Conversation, call: Call, ruling: Ruling) -> Decision | None:
    """Open a case if a rule asks for a review that staff have not given. Queues take turns."""
    if not (outstanding := ruling.outstanding(call)):
        return None
    queue = next(iter(outstanding.values())).queue
    wanted = {code: who for code, who in outstanding.items() if who.queue == queue}
    conversation.cases.open("review", list(wanted), call, reviewers=wanted)
    reviews = {code: ruling.reviews.get(code, "") for code in wanted}
    whys = dict.fromkeys(why or conversation.wording("held") for why in reviews.values())
    code, message = next(iter(reviews)), "\n".join([*whys, conversation.wording("with_reviewer")])
    conclude(conversation, Outcome(status="held", code=code, message=message))
    if not conversation.services.is_write(call):  # A write's fate has been told already.
        conversation.reply.add_once(message)
    if conversation.state.calls or conversation.state.queued:
        return Decision(verdict="route", reason=code)
    conversation.agenda.set_plan(None)
    return Decision(verdict="route" if has_next(conversation.state) else "escalate", reason=code)
