"""A bank, a clinic, a broadband provider and a hotel, as a developer would first write them."""

import tomllib
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from surefoot import Refuse, Slot, tool

EXAMPLES = tomllib.loads(Path(__file__).with_name("examples.toml").read_text(encoding="utf-8"))


def slot(en: str, zh: str, pattern: str | None = None, **choices: tuple[str, str]) -> Slot:
    labels = {key.replace("_", "-"): {"en": a, "zh": b} for key, (a, b) in choices.items()}
    return Slot(label={"en": en, "zh": zh}, pattern=pattern, choices=labels or None)


Amount = Annotated[Decimal, Field(gt=0, decimal_places=2), slot("amount", "金额")]
Address = Annotated[str, slot("address", "地址")]
Phone = Annotated[str, slot("phone number", "电话")]

# The bank

Account = Annotated[
    str,
    slot(
        "account",
        "账户",
        current=("Current account", "活期账户"),
        savings=("Savings account", "储蓄账户"),
    ),
]
Card = Annotated[
    str,
    slot(
        "card",
        "银行卡",
        debit=("Debit card ending 4821", "借记卡，尾号4821"),
        credit=("Credit card ending 9934", "信用卡，尾号9934"),
    ),
]


def within_limit(amount: Decimal) -> Refuse | None:
    return Refuse("over_limit", "At most 5000.") if amount > 5000 else None


@tool(
    rules=[within_limit],
    examples=EXAMPLES["transfer"],
)
def transfer(
    recipient: Annotated[str, slot("recipient", "收款人")], amount: Amount, account: Account
) -> None:
    """Use to send money to a person."""


@tool(examples=EXAMPLES["freeze_card"])
def freeze_card(card: Card) -> None:
    """Use to block a card."""


@tool(examples=EXAMPLES["travel_notice"])
def travel_notice(
    country: Annotated[str, slot("country", "国家")],
    start_date: Annotated[date, slot("departure date", "出发日期")],
    end_date: Annotated[date, slot("return date", "返回日期")],
) -> None:
    """Use to note a trip abroad."""


@tool(examples=EXAMPLES["update_phone"])
def update_phone(phone: Phone) -> None:
    """Use to change the customer's phone number."""


@tool(
    read_only=True,
    reply="balance {account}",
    examples=EXAMPLES["balance"],
)
def balance(account: Account) -> str:
    """Use to see a balance."""
    return "100"


# The clinic

Medicines = Annotated[
    list[str],
    slot(
        "medicines",
        "药品",
        inhaler=("Inhaler", "吸入剂"),
        metformin=("Metformin", "二甲双胍"),
        statin=("Statin", "他汀"),
        insulin=("Insulin", "胰岛素"),
    ),
]


def is_open(when: datetime) -> Refuse | None:
    return Refuse("closed", "We are closed on Sundays.") if when.isoweekday() == 7 else None


@tool(
    rules=[is_open],
    examples=EXAMPLES["book_appointment"],
)
def book_appointment(
    patient_name: Annotated[str, slot("patient's name", "患者姓名")],
    doctor: Annotated[
        str, slot("doctor", "医生", patel=("Dr Patel", "李医生"), wong=("Dr Wong", "王医生"))
    ],
    when: Annotated[datetime, slot("time", "时间")],
) -> None:
    """Use to book an appointment."""


@tool(examples=EXAMPLES["cancel_appointment"])
def cancel_appointment(
    appointment_id: Annotated[str, slot("appointment", "预约号", r"A\d{4}")],
) -> None:
    """Use to cancel an appointment."""


@tool(examples=EXAMPLES["repeat_prescription"])
def repeat_prescription(medicines: Medicines) -> None:
    """Use to order medicines again."""


@tool(examples=EXAMPLES["update_address"])
def update_address(address: Address) -> None:
    """Use to change the patient's address."""


@tool(
    read_only=True,
    reply="opening_hours",
    examples=EXAMPLES["opening_hours"],
)
def opening_hours() -> str:
    """Use to say when the clinic is open."""
    return "8 to 6"


# The broadband provider

Visit = Annotated[
    str,
    slot(
        "visit",
        "上门时间",
        thu_09=("Thursday 9am", "周四上午9点"),
        thu_14=("Thursday 2pm", "周四下午2点"),
        fri_11=("Friday 11am", "周五上午11点"),
        mon_14=("Monday 2pm", "周一下午2点"),
    ),
]
Plan = Annotated[
    str,
    slot(
        "plan",
        "套餐",
        fibre100=("Fibre 100", "100兆宽带"),
        fibre500=("Fibre 500", "500兆宽带"),
        gigabit=("Gigabit", "千兆宽带"),
    ),
]


def small_credit(amount: Decimal) -> Refuse | None:
    return Refuse("too_much", "At most 50.") if amount > 50 else None


@tool(examples=EXAMPLES["book_engineer"])
def book_engineer(visit: Visit, phone: Phone) -> None:
    """Use to book an engineer's visit."""


@tool(examples=EXAMPLES["change_plan"])
def change_plan(plan: Plan) -> None:
    """Use to change the customer's plan."""


@tool(examples=EXAMPLES["move_home"])
def move_home(address: Address, day: Annotated[date, slot("moving date", "搬家日期")]) -> None:
    """Use to move the line to another home."""


@tool(
    rules=[small_credit],
    examples=EXAMPLES["bill_credit"],
)
def bill_credit(amount: Amount, reason: Annotated[str, slot("reason", "原因")]) -> None:
    """Use to credit the customer's bill."""


@tool(
    read_only=True,
    reply="service_status",
    examples=EXAMPLES["service_status"],
)
def service_status() -> str:
    """Use to see whether there is an outage."""
    return "fine"


# The hotel

Reference = Annotated[str, slot("booking reference", "预订号", r"\d{2}[A-Z]{3}\d{2}")]
Room = Annotated[
    Literal["single", "double", "suite"],
    slot(
        "room",
        "房型",
        single=("Single", "单人间"),
        double=("Double", "双人房"),
        suite=("Suite", "套房"),
    ),
]
Extras = Annotated[
    list[Literal["breakfast", "parking", "spa"]],
    slot(
        "extras",
        "服务",
        breakfast=("Breakfast", "早餐"),
        parking=("Parking", "停车"),
        spa=("Spa", "水疗"),
    ),
]


def fits(guests: int) -> Refuse | None:
    return Refuse("too_many", "A room sleeps 4 at most.") if guests > 4 else None


def by_three(time: time) -> Refuse | None:
    return Refuse("too_late", "By 3pm at the latest.") if time.hour > 15 else None


@tool(
    rules=[fits],
    examples=EXAMPLES["book_room"],
)
def book_room(
    guest_name: Annotated[str, slot("guest's name", "入住人姓名")],
    check_in: Annotated[date, slot("check-in date", "入住日期")],
    check_out: Annotated[date, slot("check-out date", "退房日期")],
    guests: Annotated[int, Field(ge=1), slot("number of guests", "人数")],
    room: Room,
) -> None:
    """Use to book a room."""


@tool(examples=EXAMPLES["cancel_booking"])
def cancel_booking(reference: Reference) -> None:
    """Use to cancel a booking."""


@tool(
    rules=[by_three],
    examples=EXAMPLES["late_checkout"],
)
def late_checkout(
    room_number: Annotated[str, slot("room number", "房间号", r"\d{3}")],
    time: Annotated[time, slot("time", "时间")],
) -> None:
    """Use to let a guest leave later."""


@tool(examples=EXAMPLES["add_extras"])
def add_extras(reference: Reference, extras: Extras) -> None:
    """Use to add services to a booking."""


@tool(
    read_only=True,
    reply="hotel_info",
    examples=EXAMPLES["hotel_info"],
)
def hotel_info() -> str:
    """Use to answer a question about the hotel."""
    return "..."


DESKS = {
    "bank": [transfer, freeze_card, travel_notice, update_phone, balance],
    "clinic": [
        book_appointment,
        cancel_appointment,
        repeat_prescription,
        update_address,
        opening_hours,
    ],
    "broadband": [book_engineer, change_plan, move_home, bill_credit, service_status],
    "hotel": [book_room, cancel_booking, late_checkout, add_extras, hotel_info],
}
