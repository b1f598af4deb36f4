from datetime import date, datetime, time
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from pydantic import Field

from surefoot.local.values import read_values
from surefoot.text.language import load_language
from surefoot.text.locales import conventions_of
from surefoot.tools.slots import Parameter, Slot

TYPES = {
    "order_id": Annotated[str, Slot(pattern=r"PO\d+")],
    "order_ids": Annotated[list[str], Slot(pattern=r"PO\d+")],
    "amount": Annotated[Decimal, Field(gt=0, decimal_places=2)],
    "quantity": int,
    "weight": float,
    "day": date,
    "time": time,
    "when": datetime,
    "start_date": date,
    "end_date": date,
    "period": tuple[date, date],
    "size": Literal["S", "M", "L"],
    "speed": Literal["standard", "next_day"],
    "gift_wrap": Annotated[bool, Slot(label={"zh": "礼品包装"})],
    "toppings": list[str],
    **dict.fromkeys(("address", "reason", "note", "email", "phone", "user_id"), str),
    **dict.fromkeys(("name", "recipient", "city"), str),
}
ORDERS = {
    "en": {
        "PO1001": "Wireless headphones, ordered 2026-11-14, not shipped yet",
        "PO1002": "Wireless mouse, ordered 2026-12-20, shipped",
        "PO1003": "Desk lamp, ordered 2026-12-02, delivered",
        "PO1004": "Kettle, ordered 2026-09-05, cancelled and refunded",
    },
    "zh": {
        "PO1001": "无线耳机，2026-11-14 下单，待发货",
        "PO1002": "无线鼠标，2026-12-20 下单，已发货",
        "PO1003": "台灯，2026-12-02 下单，已签收",
        "PO1004": "电水壶，2026-09-05 下单，已取消，已退款",
    },
}


@pytest.fixture(scope="session")
def read():
    """Reads on Wednesday 2026-12-23, at 9:30. A problem maps to its code and details."""
    known = {name: Parameter.of(name, annotation) for name, annotation in TYPES.items()}

    def read(text, slots, *, types=None, orders=False, languages=None, locale=None, **context):
        own = {name: Parameter.of(name, annotation) for name, annotation in (types or {}).items()}
        codes = ["zh", "en"] if any("一" <= char <= "鿿" for char in text) else ["en", "zh"]
        if orders:
            context["choices"] = {slots.split()[0]: ORDERS[codes[0]]}
            context["shown"] = (
                list(ORDERS["en"]) if context.get("asked") == slots.split()[0] else ()
            )
        found = read_values(
            text,
            [(known | own)[name] for name in slots.split()],
            languages=[load_language(pack) for pack in languages or codes],
            now=datetime(2026, 12, 23, 9, 30),  # noqa: DTZ001
            conventions=conventions_of(locale),
            **context,
        )
        assert not found.values.keys() & {problem.slot for problem in found.problems}
        return found.values | {
            p.slot: (p.code, *p.options, *filter(None, (p.reason, p.limit))) for p in found.problems
        }

    return read
