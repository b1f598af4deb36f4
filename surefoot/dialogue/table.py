"""The dialogue's state machine: what follows from each command in each phase."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, get_args

from surefoot.dialogue import commands
from surefoot.dialogue.commands import Command, SmallTalk
from surefoot.dialogue.conversation import Conversation
from surefoot.dialogue.handlers import consent, host, repairs, requests, staff, unclear
from surefoot.dialogue.phases import phase_of
from surefoot.state import Act

Handler: TypeAlias = Callable[[Conversation, Any], str | None]
"""Applies a command, and returns a reason code. `None` asks for another reading of the message."""


def read_on(conversation: Conversation, command: Command) -> None:
    """The command means nothing in this phase, so the message is read as something else."""


class Row(NamedTuple):
    """One command's handler in each phase."""

    idle: Handler
    collecting: Handler
    confirming: Handler
    planning: Handler
    with_staff: Handler


def _customer(usual: Handler, **others: Handler) -> Row:
    return Row(usual, usual, usual, usual, staff.stay_silent)._replace(**others)


def _always(handler: Handler) -> Row:
    return Row(handler, handler, handler, handler, handler)


TABLE: dict[type[Command] | str, Row] = {
    commands.Start: _customer(
        requests.start, collecting=requests.switch, confirming=requests.switch
    ),
    commands.SetSlots: _customer(
        unclear.nudge, collecting=requests.set_slots, confirming=requests.set_slots
    ),
    commands.ClearSlot: _customer(
        unclear.nudge, collecting=requests.clear_slot, confirming=requests.clear_slot
    ),
    commands.GiveSecret: _customer(
        read_on,
        collecting=consent.take_secret,
        confirming=consent.take_secret,
        with_staff=consent.take_secret,
    ),
    # With staff, only a button gives these: a review's other terms may be on offer.
    commands.Yes: _customer(
        unclear.nothing_pending,
        collecting=unclear.nudge,
        confirming=consent.confirm,
        with_staff=consent.confirm,
    ),
    commands.No: _customer(
        unclear.nothing_pending,
        collecting=repairs.drop,
        confirming=consent.decline,
        with_staff=consent.decline,
    ),
    commands.Hedge: _customer(unclear.nudge, confirming=consent.ask_plainly),
    commands.Crossed: _customer(consent.show_again),
    commands.NearYes: _customer(unclear.nudge, confirming=consent.weigh),
    commands.Cancel: _customer(
        repairs.cancel_latest, collecting=repairs.drop, confirming=consent.decline
    ),
    commands.Screened: _customer(requests.refuse_message),
    commands.Attach: _customer(host.note_attachments),
    commands.Restart: _customer(repairs.restart),
    commands.OpenQuestion: _customer(requests.plan),
    commands.AnswerStaff: _customer(staff.pass_answer_on),
    commands.Person: _customer(repairs.hand_over),
    commands.Unclear: _customer(
        unclear.clarify, collecting=unclear.nudge, confirming=unclear.nudge
    ),
    # Small talk, by its key under [acts] in a pack's talk.toml.
    "greet": _customer(repairs.greet),
    "thanks": _customer(repairs.thank),
    "goodbye": _customer(repairs.say_goodbye),
    "help": _customer(repairs.offer_help),
    "repeat": _customer(repairs.repeat),
    "why": _customer(
        repairs.explain_refusal,
        collecting=repairs.explain_slot,
        confirming=repairs.explain_confirmation,
    ),
    # Small talk, by its key under [remarks]. Only a model knows what answers its own question.
    "withdraws": _customer(read_on, idle=repairs.withdraw_latest),
    "asks_for_news": _customer(repairs.give_news, confirming=repairs.not_yet, planning=read_on),
    "complains": _customer(repairs.apologise, planning=read_on),
    "goes_back": _customer(repairs.go_back, planning=read_on),
    "asks_for_more": _customer(read_on, collecting=repairs.turn_page),
    "not_received": _customer(read_on, collecting=repairs.resend, confirming=repairs.resend),
    "holds_on": _customer(repairs.wait, planning=read_on),
    # A no to "Would you like a person?".
    "declines_person": _customer(repairs.decline_person),
    commands.Withdraw: _always(repairs.withdraw),
    commands.Decide: _always(staff.decide),
    commands.Settle: _always(staff.settle),
    commands.StaffMessage: _always(staff.note_message),
    commands.TakeOver: _always(staff.take_over),
    commands.HandBack: _always(staff.hand_back),
    commands.Expire: _always(staff.expire),
    commands.Undelivered: _always(staff.report_undelivered),
    commands.LateResult: _always(staff.take_late_result),
    commands.Notify: _always(host.notify),
    commands.Identify: _always(host.identify),
    commands.GiveUp: _always(staff.give_up),
}

REMARKS = [key for key in TABLE if isinstance(key, str) and key not in get_args(Act)]
"""What a pack may list under `[remarks]`. Of several in one message, the earliest here wins."""


def apply(conversation: Conversation, command: Command) -> str | None:
    """Run the handler for this command in the conversation's phase."""
    row = TABLE[command.topic if isinstance(command, SmallTalk) else type(command)]
    handler: Handler = getattr(row, phase_of(conversation.state))
    return handler(conversation, command)


def diagram() -> str:
    """The table as Markdown, for docs/architecture.md."""
    rows = [["command", *Row._fields], ["---"] * (len(Row._fields) + 1)]
    for key, row in TABLE.items():
        name = f'"{key}"' if isinstance(key, str) else key.__name__
        rows.append([f"`{name}`", *(handler.__name__ for handler in row)])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
