"""Whether two writes are the same write. Every check for a repeat or a twin asks this module."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Protocol

from pydantic import ValidationError

from surefoot.jsonable import digest
from surefoot.state import Args, Call, Request
from surefoot.tools.contract import Contract
from surefoot.tools.registry import Registry


class ToolCall(Protocol):
    """Anything that names a tool and its arguments: a call, a pause, an observation, a receipt."""

    @property
    def tool(self) -> str | None: ...
    @property
    def args(self) -> Args: ...


def fingerprint(contract: Contract, args: Args) -> str:
    """Equal for the same write, whether its amount is spelt 40 or 40.00."""
    plain = {
        name: str(value.normalize()) if isinstance(value, Decimal) else args[name]
        for name, value in contract.revive(args).items()
    }
    return digest([contract.name, plain])


def same_values(contract: Contract, args: Args, other: Args) -> bool:
    """Whether two sets of values are the same. Either may be only some of the arguments."""
    return fingerprint(contract, args) == fingerprint(contract, other)


def same_write(tools: Registry, one: ToolCall, other: ToolCall) -> bool:
    """Whether two valid calls are the same, once their defaults are filled in."""
    contract = tools.get(one.tool or "")
    if contract is None or one.tool != other.tool:
        return False
    try:
        return same_values(contract, contract.final(one.args), contract.final(other.args))
    except ValidationError:
        return False


def without_twins(tools: Registry, requests: Sequence[Request], done: Call) -> list[Request]:
    """The requests, less any write that is the same as one that has just been dealt with."""
    left = []
    for request in requests:
        calls = [call for call in request.calls if not same_write(tools, done, call)]
        own = Call(id="", tool=request.intent or "", args=request.slots)
        if request.procedure or (calls == request.calls and not same_write(tools, done, own)):
            left.append(request)
        elif calls:
            left.append(request.but(calls=calls, intent=None, slots={}, missing_slots=[]))
    return left
