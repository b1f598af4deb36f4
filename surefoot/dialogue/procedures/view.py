"""The tools as one conversation has them: a running procedure's questions are slots of its own."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from surefoot.dialogue.procedures.rerun import Broken, Changed, Position, rerun
from surefoot.execution.services import Services
from surefoot.state import AgentState, ProcedureLog
from surefoot.tools.compile import with_slots
from surefoot.tools.contract import Contract


class ToolsInView(Mapping[str, Contract]):
    def __init__(self, state: AgentState, services: Services) -> None:
        self._state, self._services = state, services
        self._last: tuple[ProcedureLog, Position, Contract] | None = None

    def __getitem__(self, name: str) -> Contract:
        contract = self._services.tools[name]
        log = self._log_of(name) if contract.is_procedure else None
        return contract if log is None or log.args is None else self._rerun(contract, log)[2]

    def __iter__(self) -> Iterator[str]:
        return iter(self._services.tools)

    def __len__(self) -> int:
        return len(self._services.tools)

    def position(self) -> Position | None:
        """Where the procedure in hand stands, if one is running."""
        log, contract = self._state.procedure, self._services.tools.get(self._state.intent or "")
        if log is None or log.args is None:
            return None
        if contract is None or not contract.is_procedure:
            return Position(Changed())
        return self._rerun(contract, log)[1]

    def _log_of(self, name: str) -> ProcedureLog | None:
        if self._state.intent == name:
            return self._state.procedure
        return next((task.procedure for task in self._state.queued if task.intent == name), None)

    def _rerun(
        self, contract: Contract, log: ProcedureLog
    ) -> tuple[ProcedureLog, Position, Contract]:
        if self._last is None or self._last[0] is not log:
            position = rerun(self._services, contract, log)
            try:
                asked = [] if isinstance(position.next, Changed) else position.slots.values()
                contract = with_slots(contract, [slot.parameter for slot in asked])
            except Exception as error:
                position = replace(position, next=Broken(error))
            self._last = log, position, contract
        return self._last
