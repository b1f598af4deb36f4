"""The tools as one conversation has them: a running procedure's questions are slots of its own.

Every turn uses this module, so it imports the rest of its package only once a procedure is running.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

from surefoot.checkpoints.journal import Place
from surefoot.execution.services import Services
from surefoot.jsonable import Json
from surefoot.llm.forms import ANSWER, READING
from surefoot.state import AgentState, ProcedureLog
from surefoot.tools.compile import with_slots
from surefoot.tools.contract import Contract
from surefoot.tools.results import to_json
from surefoot.tools.slots import Parameter

if TYPE_CHECKING:
    from surefoot.dialogue.procedures.rerun import Position

Rerun: TypeAlias = tuple[ProcedureLog, "Position", Contract]


class ToolsInView(Mapping[str, Contract]):
    def __init__(
        self, state: AgentState, services: Services, reruns: list[Rerun] | None = None
    ) -> None:
        """The views of one turn share their `reruns`, so that each log is run over only once."""
        self._state, self._services = state, services
        self._reruns = [] if reruns is None else reruns

    def __getitem__(self, name: str) -> Contract:
        contract = self._services.tools[name]
        log = self._log_of(name) if contract.is_procedure else None
        return contract if log is None or log.args is None else self._rerun(contract, log)[2]

    def __iter__(self) -> Iterator[str]:
        return iter(self._services.tools)

    def __len__(self) -> int:
        return len(self._services.tools)

    def position(self) -> "Position | None":
        """Where the procedure in hand stands, if one is running."""
        log, contract = self._state.procedure, self._services.tools.get(self._state.intent or "")
        if log is None or log.args is None:
            return None
        if contract is None or not contract.is_procedure:
            from surefoot.dialogue.procedures.rerun import Changed, Position

            return Position(Changed())
        return self._rerun(contract, log)[1]

    def place(self) -> Place | None:
        """The same by name, for the journal."""
        if self._state.procedure is None:
            return None
        from surefoot.dialogue.procedures.places import place_in

        return place_in(self._state)

    def secret_asked(self) -> Parameter | None:
        """The secret that the standing question asks for."""
        state = self._state
        if not (state.question and state.question.is_secret):
            return None
        if state.calls:
            contract = self._services.tools.get(state.calls[0].tool)
            return contract.secret if contract else None
        position = self.position()
        return position.secret if position else None

    def secrets_put_aside(self) -> Iterator[Parameter]:
        """The secrets that waiting procedures have asked for."""
        for request in self._state.queued:
            contract, log = self._services.tools.get(request.intent or ""), request.procedure
            if contract and contract.is_procedure and log and log.args is not None:
                from surefoot.dialogue.procedures.rerun import rerun

                if secret := rerun(self._services, contract, log).secret:
                    yield secret

    def open_question(self) -> tuple[str, Json] | None:
        """The procedure that the customer was last answering, and its slots as a model is told."""
        state = self._state
        request = state.queued[0] if state.queued and not state.intent else state.request
        if not (request.procedure and request.intent and request.intent in self._services.tools):
            return None
        slots = {
            name: {
                "question": parameter.slot.ask or name,
                "kind": parameter.kind,
                "one_of": parameter.fixed_choices or parameter.options or None,
                "answer_so_far": request.slots.get(name),
            }
            for name, parameter in self[request.intent].parameters.items()
        }
        how = f"If the customer answers or corrects one, call {READING} with {ANSWER} and slots."
        return (request.intent, to_json({"slots": slots, "how": how})) if slots else None

    def _log_of(self, name: str) -> ProcedureLog | None:
        if self._state.intent == name:
            return self._state.procedure
        return next(
            (request.procedure for request in self._state.queued if request.intent == name), None
        )

    def _rerun(self, contract: Contract, log: ProcedureLog) -> Rerun:
        for known in self._reruns[::-1]:
            if known[0] is log and known[2].name == contract.name:
                return known
        from surefoot.dialogue.procedures.rerun import Broken, rerun

        position = rerun(self._services, contract, log)
        try:
            asked = [] if position.has_changed else position.slots.values()
            contract = with_slots(contract, [slot.parameter for slot in asked])
        except Exception as error:
            position = replace(position, next=Broken(error))
        self._reruns.append((log, position, contract))
        return self._reruns[-1]
