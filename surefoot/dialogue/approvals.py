"""Who must agree to a call that the rules allow: the customer, and then perhaps staff."""

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue import questions
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.outcomes import conclude
from surefoot.execution.backend import Ruling
from surefoot.state import Call, Outcome, Pending, Question


def ask_for_consent(talk: Conversation, call: Call, ruling: Ruling) -> Decision | None:
    """Ask the customer, unless they have agreed to this write on these terms."""
    state, contract, asked = talk.state, talk.tools[call.tool], call.asked
    same_terms = asked is not None and asked.quote == ruling.quote
    if contract.read_only or (call.confirmed and same_terms):
        return None
    if asked and not same_terms:
        talk.reply.say("terms_changed")
    text = talk.wording.confirmation(contract, call.args, ruling.quote)
    if asked is None or not same_terms or asked.expired(state.input.at):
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
        talk.agenda.update_call(call.but(asked=asked, confirmed=False, waived=[]))
    questions.put(talk, Question(kind="confirm", text=text), asked, is_yes_no=True)
    return Decision(verdict="ask_user", reason="needs_confirmation")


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
