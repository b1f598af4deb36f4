"""The nine tools that change no record."""

import ast
import operator
from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from examples.retail.rules import own_order, own_profile
from examples.retail.shop import Record
from surefoot import Context, Refuse, Review, tool

NO_MATCH = Refuse("user_not_found", "Those details don't match your account.")
OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}


@tool(read_only=True)
def find_user_id_by_email(ctx: Context, email: str) -> str | Refuse:
    """Use to identify the customer by their email address."""
    user = ctx.deps.users.get(ctx.user_id)
    return ctx.user_id if user and user["email"].lower() == email.lower() else NO_MATCH


@tool(read_only=True)
def find_user_id_by_name_zip(
    ctx: Context, first_name: str, last_name: str, zip: str
) -> str | Refuse:
    """Use to identify the customer by name and zip code, when they have no email to give."""
    if (user := ctx.deps.users.get(ctx.user_id)) is None:
        return NO_MATCH
    known = [user["name"]["first_name"].lower(), user["name"]["last_name"].lower()]
    matches = known == [first_name.lower(), last_name.lower()] and user["address"]["zip"] == zip
    return ctx.user_id if matches else NO_MATCH


@tool(read_only=True, rules=[own_profile])
def get_user_details(ctx: Context, user_id: str) -> Record:
    """Use to see the customer's address, payment methods and order ids."""
    return dict(ctx.deps.users[user_id])


@tool(read_only=True, rules=[own_order])
def get_order_details(ctx: Context, order_id: str) -> Record:
    """Use to see an order's status, items and payments. An order id starts with '#W'."""
    return dict(ctx.deps.orders[order_id])


@tool(read_only=True)
def list_all_product_types(ctx: Context) -> dict[str, str]:
    """Use to find a product's id from its name."""
    return dict(sorted((p["name"], p["product_id"]) for p in ctx.deps.products.values()))


@tool(read_only=True)
def get_product_details(ctx: Context, product_id: str) -> Record | Refuse:
    """Use to see a product's variants, with their item ids, prices and stock."""
    return ctx.deps.products.get(product_id) or Refuse("not_found", "I can't find that product.")


@tool(read_only=True)
def get_item_details(ctx: Context, item_id: str) -> Record | Refuse:
    """Use to see one variant's options, price and stock."""
    found = (p["variants"][item_id] for p in ctx.deps.products.values() if item_id in p["variants"])
    return next(found, Refuse("not_found", "I can't find that item."))


@tool(read_only=True)
def calculate(expression: Annotated[str, Field(max_length=500)]) -> float | Refuse:
    """Use for arithmetic with numbers, + - * / and brackets. The result has two decimals."""
    try:
        return round(_value(ast.parse(expression.strip(), mode="eval").body), 2)
    except (SyntaxError, ValueError, ArithmeticError):
        return Refuse("bad_expression", "I can't work that out.")


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
            return OPERATORS[type(op)](_value(operand))
        case ast.BinOp(left, op, right) if type(op) in OPERATORS:
            return OPERATORS[type(op)](_value(left), _value(right))
    raise ValueError("not arithmetic")


@tool(read_only=True)
def transfer_to_human_agents(summary: str) -> Review:
    """Use when no other tool can meet the request. Summarise it for the colleague."""
    return Review("transfer", "This needs one of my colleagues.")
