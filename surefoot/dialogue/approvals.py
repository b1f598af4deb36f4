"""Who must agree to a call that the rules allow: the customer, and then perhaps staff."""

from collections.abc import Sequence

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue import questions
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.outcomes import conclude
from surefoot.dialogue.wording import Wording
from surefoot.execution.backend import Ruling
from surefoot.state import Call, Outcome, Pending, Question


def ask_for_consent(
    talk: Conversation, call: Call, ruling: Ruling, done_at: Sequence[float]
) -> Decision | None:
    """Ask the customer, unless they have agreed to this write as it would be shown now.

    `done_at` holds the times at which the same write has lately gone through.
    """
    state, contract, asked = talk.state, talk.tools[call.tool], call.asked
    if contract.read_only or contract.is_procedure:
        return None
    if not contract.needs_consent:
        _give_key(talk, call, ruling)
        return None
    is_same = is_as_shown(talk, call, ruling)
    is_current = is_same and len(done_at) <= call.repeats
    if call.confirmed and is_current:
        return None
    if asked and not is_same:
        talk.reply.say("terms_changed" if asked.quote != ruling.quote else "tool_changed")
    notice = talk.wording.repeat(call, state.input.at.timestamp() - done_at[-1]) if done_at else ""
    text = _shown(talk.wording, call.but(notice=notice), ruling)
    if asked is None or not is_current or asked.expired(state.input.at):
        talk.recorder.count("confirmations", "asked")
        asked = Pending(
            id=talk.new_id("confirm"),
            session_id=state.session_id,
            kind="confirm",
            tool=call.tool,
            args=call.args,
            quote=ruling.quote,
            summary=text,
            expires_at=state.input.at + talk.limits.confirm_ttl,
        )
        # Staff approved the old terms, not these.
        anew = call.but(asked=asked, confirmed=False, waived=[])
        talk.agenda.update_call(anew.but(repeats=len(done_at), notice=notice))
    questions.put(talk, Question(kind="confirm", text=text), asked, is_yes_no=True)
    return Decision(verdict="ask_user", reason="needs_confirmation")


def _give_key(talk: Conversation, call: Call, ruling: Ruling) -> None:
    """A write that needs no consent still needs a key in the ledger. Nobody is shown this."""
    unshown = Pending(
        id=call.asked.id if call.asked else talk.new_id(f"key.{call.id}"),
        session_id=talk.state.session_id,
        kind="confirm",
        tool=call.tool,
        args=call.args,
        quote=ruling.quote,
        summary="",
    )
    talk.agenda.update_call(call.but(asked=unshown, confirmed=True))


def _shown(wording: Wording, call: Call, ruling: Ruling) -> str:
    text = wording.confirmation(wording.services.tools[call.tool], call.args, ruling.quote)
    return f"{call.notice}\n{text}" if call.notice else text


def is_as_shown(talk: Conversation, call: Call, ruling: Ruling) -> bool:
    """Whether today's code would ask in the same words. The language may have changed since."""
    if call.asked is None or call.asked.quote != ruling.quote:
        return False
    if not talk.tools[call.tool].needs_consent:
        return True
    languages = talk.services.languages_from(talk.state.language)
    wordings = (Wording(talk.services, language.code) for language in languages)
    return any(_shown(wording, call, ruling) == call.asked.summary for wording in wordings)


def hold_for_review(talk: Conversation, call: Call, ruling: Ruling) -> Decision | None:
    """Open a case if a rule asks for a review that staff have not given."""
    reviews = {code: why for code, why in ruling.reviews.items() if code not in call.waived}
    if not reviews:
        return None
    talk.cases.open("review", list(reviews), call)
    whys = dict.fromkeys(why or talk.wording("held") for why in reviews.values())
    code, message = next(iter(reviews)), "\n".join([*whys, talk.wording("with_reviewer")])
    conclude(talk, Outcome(status="held", code=code, message=message))
    talk.reply.add_once(message)
    if talk.state.calls or talk.state.queued:
        return Decision(verdict="route", reason=code)
    talk.agenda.set_plan(None)
    return Decision(verdict="escalate", reason=code)
