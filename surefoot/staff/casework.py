"""What staff need in order to decide a case: an account of it, and a check of other terms."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pydantic import ValidationError

from surefoot.checkpoints import evidence, ledger, sessions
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
from surefoot.jsonable import Json
from surefoot.policies.repeats import same_values
from surefoot.runtime.worker import Worker
from surefoot.staff import inbox
from surefoot.staff.search import Search
from surefoot.state import AgentState, Args, Event, Frozen, Pending, Post, Receipt
from surefoot.tools.contract import Contract, explain

_SHOWN = 10


class Lookup(Frozen):
    """A read that the agent made, in the reader's words, and what it found."""

    summary: str
    is_found: bool
    result: Json
    at: datetime


class CaseFile(Frozen):
    """A case, open or closed, with what a colleague should know of it and of its customer."""

    case: Pending
    why: list[str]
    ending: Ending | None
    writes: list[WriteRecord]
    other_cases: list[Pending]
    offer: Pending | None = None
    """The other terms that wait for the customer's answer. `review` takes its id for new ones."""
    lookups: list[Lookup] = []
    notes: list[Post] = []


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
    file = CaseFile(
        case=reworded(case, wording),
        why=_why(case, wording),
        ending=ending,
        writes=[],
        other_cases=[],
    )
    if not case.brief:  # The session has been forgotten.
        return file
    db, everything = worker.db, Search(None, worker.services)
    state = await db.run(sessions.state, case.session_id)
    writes = await db.run(ledger.writes, ledger.matching(state.user_id), _SHOWN, 0)
    others = await db.run(
        inbox.page, inbox.matching(user_id=state.user_id), everything, _SHOWN + 1, ""
    )
    offer = state.offer and state.offer.asked
    if offer and offer.tool and not offer.expired(datetime.now(UTC)):
        file = file.but(offer=offer.but(summary=wording.action(offer.tool, offer.args)))
    return file.but(
        writes=summarised(writes, wording),
        other_cases=[reworded(other, wording) for other in others if other.id != case.id][:_SHOWN],
        lookups=_lookups(await db.run(evidence.latest, case.session_id, 5 * _SHOWN), wording),
        notes=await db.run(inbox.notes, case.session_id),
    )


def _lookups(records: list[evidence.Evidence], wording: Wording) -> list[Lookup]:
    """The latest answer to each different read, newest first."""
    found: dict[str, Lookup] = {}
    for read in (record for record in reversed(records) if not record.write):
        summary, is_found = wording.action(read.tool, read.args), read.status == "ok"
        lookup = Lookup(summary=summary, is_found=is_found, result=read.result, at=read.at)
        found.setdefault(summary, lookup)
    return [*found.values()][:_SHOWN]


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
    worker: Worker,
    session_id: str,
    pending_id: str,
    changes: Mapping[str, Any],
    language: str | None,
) -> Args:
    """The arguments of a review, or of an offer that waits, with these changes.

    Terms that change nothing, or that the tool or a rule refuses, raise here, so that a typo
    neither pays nor closes the case. With a `language`, the error is worded for a colleague.
    """
    services, state = worker.services, await worker.db.run(sessions.state, session_id)
    wording = wording_for(services, language)
    if state.is_offer_shown and (case := state.pending_confirm) and case.id == pending_id:
        ending = None
    else:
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
        plain = f"{contract.name} can't take that {explain(error)}"
        raise SurefootError(_invalid(contract, error, wording) if language else plain) from error
    if ending:
        return args
    if same_values(contract, args, case.args):
        raise SurefootError(wording("case_terms_unchanged"))
    state = state.but(
        event=Event.new("review"), language=wording.language if language else state.language
    )
    run = Run.outside_turn(services, ReadOnlyLedger(worker.db, state.user_id))
    if refusal := (await run_rules(Backend(state, run, contract, args, pending_id))).refusal:
        why = refusal.message if language else f"{refusal.message} ({refusal.code})"
        raise SurefootError(wording("case_terms_refused", reason=why or refusal.code))
    return args


def _invalid(contract: Contract, error: ValidationError, wording: Wording) -> str:
    """The first fault, in the words that a customer would get for it."""
    fault = error.errors()[0]
    key, limit = f"invalid_{fault['type']}", next(iter(fault.get("ctx", {}).values()), "")
    slot = wording.slot_name(contract, str(fault["loc"][0])) if fault["loc"] else contract.name
    known = key if wording.services.phrasebook.has(key) else "invalid"
    return wording(known, slot=slot, limit=limit, given=fault["input"])
