"""Running a procedure's body from the top over its log, to find what it wants next. No I/O."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from surefoot.dialogue.procedures.asking import Form, mark_of
from surefoot.dialogue.procedures.coroutines import Endless, abandon, bounded
from surefoot.errors import DefinitionError
from surefoot.execution.services import Services
from surefoot.jsonable import Json
from surefoot.state import Args, Logged, ProcedureLog
from surefoot.state.requests import RESEND
from surefoot.text.templates import Text
from surefoot.tools.contract import Contract
from surefoot.tools.procedures import UNNAMED, Ask, Flow, HandOver, Invoke, Say, Secret, Stopped
from surefoot.tools.results import to_json
from surefoot.tools.slots import Parameter
from surefoot.tools.verdicts import Refuse


@dataclass(frozen=True)
class Proposed:
    """A call that the procedure wants made."""

    contract: Contract
    args: Args
    secret_turn: str | None

    @property
    def tool(self) -> str:
        return self.contract.name


@dataclass(frozen=True)
class Succeeded:
    """A procedure has returned, and now meets the `needs` of others."""

    tool: str
    args: Args


@dataclass(frozen=True)
class Ended:
    """The body has returned, or has been stopped."""

    stopped: Stopped | None = None


@dataclass(frozen=True)
class Changed:
    """Today's body does not do what the log says that it did."""


@dataclass(frozen=True)
class Broken:
    """The body has raised, or does not end."""

    error: BaseException


Next: TypeAlias = Say | Form | Proposed | Succeeded | HandOver | Ended | Changed | Broken


class Asked(NamedTuple):
    """A slot of a question, with that question's index in the log."""

    at: int
    parameter: Parameter


@dataclass
class Position:
    """Where a procedure stands: what it wants next, and what it has asked so far."""

    next: Next = field(default_factory=Ended)
    mark: str = ""
    """The digest by which the log knows `next`."""
    entry: Logged | None = None
    """The log's entry for `next`, if it has been begun."""
    slots: dict[str, Asked] = field(default_factory=dict)
    """What the customer has been asked. Of two slots with one name, the later counts."""
    stack: list[tuple[Contract, Args]] = field(default_factory=list)
    """The procedures that are running, outermost first."""

    @property
    def has_changed(self) -> bool:
        return isinstance(self.next, Changed)

    @property
    def secret(self) -> Parameter | None:
        """The secret that it asks for next."""
        return self.next.secret if isinstance(self.next, Form) else None

    @property
    def can_resend(self) -> bool:
        return isinstance(self.next, Form) and self.next.can_resend

    def last_answered(self, answers: Args) -> Parameter | None:
        """The slot that the customer has most lately filled."""
        filled = [asked for name, asked in self.slots.items() if name in answers]
        return max(reversed(filled), key=lambda asked: asked.at).parameter if filled else None


class _Waits(BaseException):
    """Unwinds the bodies when the log has no answer for them."""


def rerun(services: Services, contract: Contract, log: ProcedureLog) -> Position:
    """Where a procedure stands."""
    run = _Rerun(services, log)
    try:
        run.body(contract, log.args or {})
    except _Waits:
        return run.position
    except Stopped as stopped:
        run.position.next = Ended(stopped)
    except (Exception, Endless) as error:
        run.position.next = Broken(error)
    if run.used < len(log.entries):
        run.position.next = Changed()
    return run.position


class _Rerun:
    def __init__(self, services: Services, log: ProcedureLog) -> None:
        self._services, self._entries = services, log.entries
        self._questions: dict[str, int] = {}
        self._calls: dict[str, Invoke] = {}
        self._label = self._wording("answer")
        self.position, self.used, self._resent = Position(), 0, 0

    def body(self, contract: Contract, args: Args) -> Any:
        self.position.stack.append((contract, args))
        try:
            result = self._to_its_end(contract.function.function(Flow(), **contract.typed(args)))
        except Stopped:
            self.position.stack.pop()
            raise
        self.position.stack.pop()
        if isinstance(result, Refuse):
            raise Stopped(result.code, result.message)
        if result is not False:
            self._logged(Succeeded(contract.name, args), contract.name)
        return result

    def _to_its_end(self, body: Any) -> Any:
        resume: Callable[[], Any] = partial(body.send, None)
        try:
            while True:
                action = bounded(resume)
                try:
                    resume = partial(body.send, self._answer(action))
                except Stopped as stopped:
                    resume = partial(body.throw, stopped)
        except StopIteration as end:
            return end.value
        finally:
            abandon(body)

    def _answer(self, action: object) -> Any:
        match action:
            case Say():
                self._logged(action)  # Rewording a statement changes nothing that follows.
            case HandOver():
                self._logged(action, action.reason)
            case Ask():
                return self._ask(action)
            case Invoke():
                return self._call(action)
            case _:
                raise DefinitionError("a procedure may await only `flow`: put other work in a tool")
        return None

    def _ask(self, ask: Ask) -> Any:
        words = ask.question if isinstance(ask.question, str) else str(sorted(ask.question.items()))
        number = self._questions.setdefault(words, len(self._questions) + 1)
        form = Form.of(ask, f"{UNNAMED}{number}", self._label)
        if ask.resend and not form.secret:
            raise DefinitionError("flow.ask takes `resend` only for a Slot(secret=True)")
        if not form.secret:
            self.position.slots |= {n: Asked(self.used, p) for n, p in form.parameters.items()}
        if ask.resend and self._resent < self._services.limits.max_resends:
            form = replace(form, can_resend=True)
        answers = self._logged(form).answers or {}
        if ask.resend and answers == RESEND:
            self._resend(ask.resend)
            return self._ask(ask)
        try:
            return Secret(answers["turn"]) if form.secret else form.value(answers)
        except (KeyError, ValueError):  # The answer fitted when it was given.
            self.position.next = Changed()
            raise _Waits from None

    def _resend(self, tool: str) -> None:
        """Repeat the latest call of a tool. If that is refused, the earlier secret may yet come."""
        self._resent += 1
        try:
            self._call(self._calls.get(tool) or Invoke(tool, {}))
        except Stopped as stopped:
            self._answer(Say(stopped.message or self._wording("cannot_resend")))
        else:
            has_own = self._services.tools[tool].reply
            self._answer(Say("" if has_own else self._wording("resent")))

    def _wording(self, key: str) -> Text:
        return self._services.phrasebook.texts[key]

    def _call(self, call: Invoke) -> Any:
        self._calls[call.tool] = call
        if (contract := self._services.tools.get(call.tool)) is None:
            raise DefinitionError(f"flow.call names {call.tool!r}: add it to the agent's tools")
        if contract.direct is None and contract is not self.position.stack[-1][0]:
            raise DefinitionError(
                f"flow.call names {call.tool!r}, which a model could also call and so go round the "
                "procedure: give it internal=True, or internal=False to allow that"
            )
        args, turn = dict(call.args), None
        if contract.secret and isinstance(args.get(contract.secret.name), Secret):
            turn = args.pop(contract.secret.name).turn
        for name, value in args.items():
            if isinstance(value, Secret):
                raise DefinitionError(f"{name!r} of tool {call.tool!r} needs Slot(secret=True)")
            if name not in contract.parameters:
                takes = ", ".join(contract.parameters) or "none"
                raise DefinitionError(
                    f"flow.call can't give {call.tool} {name!r}: it takes {takes}"
                )
        if missing := contract.missing(args):
            raise DefinitionError(f"flow.call gives {call.tool} no {missing[0]!r}")
        args = to_json(args)
        outcome = self._logged(Proposed(contract, args, turn), [call.tool, args]).outcome
        assert outcome is not None
        if outcome.status != "ok":
            raise Stopped(outcome.code or outcome.status, outcome.message)
        if contract.is_procedure:
            return self.body(contract, contract.final(args))
        return contract.result.revive(outcome.result)

    def _logged(self, wanted: Next, outline: Json = None) -> Logged:
        """The log's finished entry for what the body wants. Without one, the run ends here."""
        mark = wanted.mark if isinstance(wanted, Form) else mark_of(wanted, outline)
        entry = self._entries[self.used] if self.used < len(self._entries) else None
        if entry and entry.mark == mark and not entry.is_open:
            self.used += 1
            return entry
        position = self.position
        position.next = Changed() if entry and entry.mark != mark else wanted
        position.mark, position.entry = mark, entry
        raise _Waits
