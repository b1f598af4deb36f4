"""`validate`: check the result; retry a read or try its backup; send a doubtful write to staff."""

from surefoot.checkpoints.journal import Decision
from surefoot.nodes.calls.judging import judge
from surefoot.nodes.calls.outcomes import conclude, tell_what_stands
from surefoot.nodes.calls.writes import VERIFIED, still_fits
from surefoot.nodes.moves.cases import hand_over, open_case
from surefoot.nodes.run import Run
from surefoot.state import AgentState, Call, Outcome


async def validate(state: AgentState, run: Run) -> Decision:
    call, outcome = state.calls[0], state.observations.pop().outcome
    if outcome.status == "stale":  # nothing was sent: `safety_check` will say why
        return Decision(verdict="route", reason=outcome.code)
    if outcome.status == "ok" and outcome.code != VERIFIED and still_fits(run, call):
        outcome = await judge(state, run, call, outcome)
    if outcome.status != "declined":
        run.recorder.add_evidence(call.tool, call.args, outcome, write=call.confirmed)

    reason = outcome.code or outcome.status
    if outcome.status == "unknown":
        run.marks[call.key] = outcome
        open_case(state, run, "unknown_outcome", [outcome.code], call, outcome)
        conclude(state, run, outcome.but(message=run.say(state, "unknown_outcome")))
        tell_what_stands(state, run)
    elif outcome.status == "failed":
        reason = _recover_read(state, run, call, outcome)
    elif outcome.status == "held":
        conclude(state, run, outcome.but(message=outcome.message or run.say(state, "held")))
        hand_over(state, run, outcome.code)
    else:
        conclude(state, run, outcome)
    return Decision(verdict="route", reason=reason)


def _recover_read(state: AgentState, run: Run, call: Call, outcome: Outcome) -> str:
    if outcome.code in ("raised", "timeout") and not call.attempts:
        state.calls[0] = call.but(attempts=1)
        return "retry"
    if backup := run.tools[call.tool].backup:
        args = run.tools[backup].usable(call.args)
        stands_for = call.backup_for or call.tool
        state.calls[0] = call.but(
            tool=backup, args=args, attempts=0, backup_for=stands_for, waived=[]
        )
        return "backup"
    key = "not_found" if outcome.code == "empty_result" else "read_failed"
    conclude(state, run, outcome.but(message=run.say(state, key)))
    return outcome.code
