"""`@procedure`: plain async Python that leads a conversation, one `flow` action at a time."""

import inspect
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NoReturn, ParamSpec, TypedDict, TypeVar, Unpack, cast, overload

from surefoot.errors import DefinitionError
from surefoot.text.templates import Text
from surefoot.tools.context import name_of
from surefoot.tools.definition import Options, Tool, ToolRef
from surefoot.tools.hooks import Function
from surefoot.tools.slots import Choices
from surefoot.tools.verdicts import Condition

P = ParamSpec("P")
R = TypeVar("R")

UNNAMED = "answer_"
"""With a number, the slot of a question that has no `name`. It means nothing elsewhere."""


class Stopped(Exception):
    """A call was refused, was declined or failed. `message` is for the customer.

    Uncaught, it ends the procedure and the customer is told. A procedure may raise it too.
    """

    def __init__(self, code: str, message: Text = "") -> None:
        super().__init__(code)
        self.code, self.message = code, message


class Action:
    """Something that a procedure asks the agent to do. Awaiting it hands it to the agent."""

    def __await__(self) -> Generator["Action", Any, Any]:
        return (yield self)


@dataclass(frozen=True)
class Say(Action):
    text: Text


@dataclass(frozen=True)
class Ask(Action):
    question: Text
    annotation: Any
    choices: Choices | Function | None
    name: str | None
    resend: str | None


@dataclass(frozen=True)
class Invoke(Action):
    tool: str
    args: Mapping[str, Any]


@dataclass(frozen=True)
class HandOver(Action):
    reason: str


@dataclass(frozen=True, repr=False)
class Secret:
    """Stands for a secret answer inside a procedure, which is run again after the value is gone."""

    turn: str
    """The nonce of the event that holds the value."""

    def __eq__(self, other: object) -> bool:
        raise DefinitionError("a procedure can't read a secret: pass it to a tool that checks it")

    def __repr__(self) -> str:
        return "<secret>"


class Flow:
    """A procedure's only way to have an effect. docs/procedures.md describes it."""

    async def say(self, text: Text) -> None:
        """Add a line to the reply."""
        await Say(text)

    async def ask(
        self,
        question: Text,
        answer: Any = str,
        *,
        choices: Choices | Function | None = None,
        name: str | None = None,
        resend: "ToolRef | None" = None,
    ) -> Any:
        """Ask for a value of the type `answer`, which may be annotated like a tool's argument.

        A pydantic model is asked for field by field. `name` is what the value is called, as an
        argument's name is. `resend` is the tool that sent a secret: it is called again, at most
        twice in a procedure, if the customer says that nothing came.
        """
        return await Ask(question, answer, choices, name, name_of(resend) if resend else None)

    async def call(self, tool: ToolRef, /, **args: Any) -> Any:
        """Call a tool or another procedure through every gate, and return its result.

        Raises `Stopped` if the call is refused, is declined or fails.
        """
        return await Invoke(name_of(tool), args)

    async def hand_over(self, reason: str) -> NoReturn:
        """End the procedure, and give the session to a person."""
        await HandOver(reason)
        raise AssertionError("a procedure is never resumed after a handoff")


class Procedure(Tool[P, R]):
    """What `@procedure` returns."""

    def __repr__(self) -> str:
        return f"<procedure {self.name}>"


class ProcedureOptions(TypedDict, total=False):
    """The arguments of `@procedure`. docs/procedures.md describes each."""

    name: str
    examples: Sequence[str] | Mapping[str, Sequence[str]]
    not_examples: Sequence[str] | Mapping[str, Sequence[str]]
    label: Text
    needs: Sequence[ToolRef]
    rules: Sequence[Function | Condition]
    valid_for: timedelta | None
    internal: bool
    group: str | None


@overload
def procedure(function: Callable[P, R], /, **options: Unpack[ProcedureOptions]) -> Tool[P, R]: ...
@overload
def procedure(**options: Unpack[ProcedureOptions]) -> Callable[[Callable[P, R]], Tool[P, R]]: ...
def procedure(function: Any = None, /, **options: Unpack[ProcedureOptions]) -> Any:
    """Make an async function a procedure, to be listed among the agent's tools.

    It takes `flow` first, and its other parameters are slots. Its body is run again from the top
    at each resume, over the recorded answers, so it must have effects only through `flow`.
    """
    frame = inspect.currentframe()
    scope = dict(frame.f_back.f_locals) if frame and frame.f_back else {}
    if function is None:
        return lambda function: Procedure(function, cast(Options, options), scope)
    return Procedure(function, cast(Options, options), scope)
