"""What staff need in order to decide a case: an account of it, and a check of other terms."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from surefoot.checkpoints import ledger, sessions
from surefoot.checkpoints.database import Database
from surefoot.checkpoints.endings import Ending
from surefoot.checkpoints.ledger import WriteRecord
from surefoot.dialogue.wording import Wording
from surefoot.errors import SessionBusy, SurefootError
from surefoot.execution.backend import Backend
from surefoot.execution.protocols import NoLedger
from surefoot.execution.rules import run_rules
from surefoot.execution.run import Run
from surefoot.execution.services import Services
from surefoot.policies.repeats import same_values
from surefoot.runtime.worker import Worker
from surefoot.staff import inbox
from surefoot.state import AgentState, Args, Event, Frozen, Pending, Receipt
from surefoot.tools.contract import explain

_SHOWN = 10


class CaseFile(Frozen):
    """A case, open or closed, with what a colleague should know of it and of its customer."""

    case: Pending
    why: list[str]
    ending: Ending | None
    writes: list[WriteRecord]
    other_cases: list[Pending]


def wording_for(services: Services, language: str | None) -> Wording:
    """A reader's language, such as `zh-CN`. One that the agent lacks gives its first."""
    wanted = (language or "").replace("_", "-").partition("-")[0].lower()
    code = wanted if wanted in services.phrasebook.shipped else services.default_language
    return Wording(services, services.translations(AgentState(), code), is_for_staff=True)


def reworded(case: Pending, wording: Wording) -> Pending:
    """A case whose summary is in the reader's language, and not in the customer's."""
    if case.tool and case.brief and case.tool in wording.services.tools:
        return case.but(summary=wording.action(case.tool, case.args))
    return case


def readable(case: Pending, wording: Wording) -> Pending:
    """The same, only if the customer's language is one that the business has no pack for."""
    language = case.brief.language if case.brief else ""
    return reworded(case, wording) if language and not wording.services.has_pack(language) else case


async def case_file(worker: Worker, pending_id: str, language: str | None) -> CaseFile:
    """Gather a case's file, worded in the reader's language."""
    wording = wording_for(worker.services, language)
    case, ending = await worker.db.run(inbox.find, pending_id)
    writes, others = [], []
    if case.brief:  # Without one, the session has been forgotten.
        user_id = (await worker.db.run(sessions.find, case.session_id)).user_id
        writes = await worker.db.run(ledger.writes, user_id, None, _SHOWN, 0)
        others = await worker.db.run(inbox.page, inbox.matching(user_id=user_id), _SHOWN + 1, "")
    return CaseFile(
        case=reworded(case, wording),
        why=_why(case, wording),
        ending=ending,
        writes=summarised(writes, wording),
        other_cases=[reworded(other, wording) for other in others if other.id != case.id][:_SHOWN],
    )


def summarised(writes: list[WriteRecord], wording: Wording) -> list[WriteRecord]:
    """The writes, each put in a few words."""

    def summary(write: WriteRecord) -> str:
        contract = wording.services.tools.get(write.tool)
        in_order = [
            name for name in (contract.parameters if contract else ()) if name in write.args
        ]
        return wording.action(write.tool, dict.fromkeys(in_order) | write.args)

    return [write.but(summary=summary(write)) for write in writes]


def _why(case: Pending, wording: Wording) -> list[str]:
    def sentence(code: str) -> str:
        if own := wording.translate(case.brief.messages.get(code, "")) if case.brief else "":
            return own
        if wording.services.phrasebook.has(key := f"case_{case.kind}_{code}"):
            return wording(key)
        return wording(f"case_{case.kind}", reason=code.replace("_", " "))

    return list(dict.fromkeys(map(sentence, case.brief.reasons if case.brief else ["forgotten"])))


@dataclass(frozen=True)
class ReadOnlyLedger(NoLedger):
    db: Database
    user_id: str

    def granted(self, tool: str, since: float, but_for: str) -> list[Receipt]:
        return ledger.granted(self.db, self.user_id, tool, since, but_for)


async def new_terms(
    worker: Worker, session_id: str, pending_id: str, changes: Mapping[str, Any]
) -> Args | None:
    """A review's arguments with these changes, or `None` if they change nothing.

    Terms that the tool or a rule refuses raise here, so that a typo does not close the case.
    """
    services = worker.services
    case, ending = await worker.db.run(inbox.find, pending_id)
    if (case.session_id, case.kind) != (session_id, "review"):
        return dict(changes)  # The store will say why the case can't be answered.
    if (contract := services.tools.get(case.tool or "")) is None:
        raise SessionBusy(f"this worker lacks the tool {case.tool!r}, which the case needs")
    if unknown := changes.keys() - contract.parameters.keys():
        raise SurefootError(
            f"{contract.name} has no argument {min(map(str, unknown))!r}; "
            f"it has: {', '.join(contract.parameters)}"
        )
    try:
        args = contract.final({**case.args, **changes})
    except ValidationError as error:
        raise SurefootError(f"{contract.name} can't take that {explain(error)}") from error
    if same_values(contract, args, case.args):
        return None
    if ending is None:
        state = await worker.db.run(sessions.state, session_id)
        state = state.model_copy(update={"event": Event.new("review")})
        run = Run.outside_turn(services, ReadOnlyLedger(worker.db, state.user_id))
        if refusal := (await run_rules(Backend(state, run, contract, args, pending_id))).refusal:
            raise SurefootError(f"a rule refuses those terms ({refusal.code}): {refusal.message}")
    return args
