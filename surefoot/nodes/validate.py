"""`validate`: check the result; retry a read or try its backup; send a doubtful write to staff."""

from surefoot.checkpoints.journal import Decision
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.outcomes import conclude, tell_what_stands
from surefoot.execution.checks import check_result
from surefoot.execution.run import Run
from surefoot.execution.translating import translated
from surefoot.execution.writes import VERIFIED
from surefoot.state import Call, Outcome


async def validate(conversation: Conversation, run: Run) -> Decision:
    call, outcome = conversation.state.calls[0], conversation.agenda.take_observation().outcome
    if outcome.status == "stale":  # Nothing was sent, and `safety_check` will say why.
        return Decision(verdict="route", reason=outcome.code)
    if outcome.status == "ok" and outcome.code != VERIFIED:
        outcome = await check_result(conversation.state, run, call, outcome)
    if outcome.status != "declined":
        run.recorder.add_evidence(call.tool, call.args, outcome, write=call.confirmed)

    outcome = await translated(conversation.state, run, outcome)
    reason = outcome.code or outcome.status
    if outcome.status == "unknown":
        run.recorder.marks[call.key] = outcome
        conversation.cases.open("unknown_outcome", [outcome.code], call, outcome)
        conclude(conversation, outcome.but(message=conversation.wording("unknown_outcome")))
        tell_what_stands(conversation)
    elif outcome.status == "accepted":
        conclude(conversation, conversation.cases.await_completion(call, outcome))
    elif outcome.status == "failed":
        reason = _recover_read(conversation, call, outcome)
    elif outcome.status == "held":
        conclude(conversation, outcome.but(message=outcome.message or conversation.wording("held")))
        conversation.hand_over(outcome.code, outcome.reviewers)
    else:
        conclude(conversation, outcome)
    return Decision(verdict="route", reason=reason)


def _recover_read(conversation: Conversation, call: Call, outcome: Outcome) -> str:
    if conversation.tools[call.tool].secret and outcome.code != "empty_result":
        return _recover_check(conversation, call, outcome)
    if outcome.code in ("raised", "timeout") and not call.attempt.retries:
        conversation.agenda.update_call(call.with_attempt(retries=1))
        return "retry"
    if backup := conversation.tools[call.tool].backup:
        return _try_backup(conversation, call, backup)
    key = "not_found" if outcome.code == "empty_result" else "read_failed"
    conclude(conversation, outcome.but(message=conversation.wording(key)))
    return outcome.code


def _recover_check(conversation: Conversation, call: Call, outcome: Outcome) -> str:
    """A secret is never sent a second time, since the first may have used up a one-time code."""
    from surefoot.dialogue.procedures.running import send_secret_again

    if send_secret_again(conversation, call):
        conversation.reply.say("secret_unchecked")
        return "new_secret"
    if backup := conversation.tools[call.tool].backup:
        if conversation.tools[backup].secret:
            conversation.reply.say("secret_unchecked")
        return _try_backup(conversation, call, backup)
    conclude(conversation, outcome.but(message=conversation.wording("secret_unchecked_ended")))
    return outcome.code


def _try_backup(conversation: Conversation, call: Call, backup: str) -> str:
    args, stands_for = (
        conversation.tools[backup].usable(call.args),
        call.attempt.backup_for or call.tool,
    )
    other = call.unapproved().but(tool=backup, args=args)
    conversation.agenda.update_call(
        other.with_attempt(retries=0, backup_for=stands_for, secret_turn=None)
    )
    return "backup"
