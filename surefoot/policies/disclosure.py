"""What a customer, and a model that speaks to one, may see of a call.

An internal tool's arguments come from the host's own code, and may hold a one-time code or a
private token. The customer sees only those that the tool's confirmation shows them.
"""

from surefoot.state import Args, Pending, Receipt
from surefoot.text.templates import field_paths, versions
from surefoot.tools.registry import Registry


def visible(tools: Registry, tool: str | None, args: Args) -> Args:
    """Those of a call's arguments that the customer may see."""
    contract = tools.get(tool or "")
    if contract is None:  # A deploy has removed the tool, so nothing says what was private.
        return {}
    is_private = contract.internal or not (contract.is_offered or contract.asks_for_consent)
    if not is_private or (contract.asks_for_consent and not contract.confirm):
        return args
    templates = versions(contract.confirm or "") if contract.asks_for_consent else ()
    shown = {path[0] for template in templates for path in field_paths(template)}
    return {name: value for name, value in args.items() if name in shown}


def pending_for_customer(tools: Registry, pending: Pending) -> Pending:
    """A pause without what only staff may see."""
    return pending.but(
        args=visible(tools, pending.tool, pending.args),
        calls=[pending_for_customer(tools, call) for call in pending.calls],
        brief=None,
        queue=None,
        opened_at=None,
        owner=None,
        unread=False,
    )


def receipt_for_customer(tools: Registry, receipt: Receipt) -> Receipt:
    """A receipt without the arguments that the customer was not shown."""
    return receipt.but(args=visible(tools, receipt.tool, receipt.args))
