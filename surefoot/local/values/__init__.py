"""Slot values, read from a customer's text by the types of a tool's parameters."""

from surefoot.local.values.assignment import overruled
from surefoot.local.values.found import Found
from surefoot.local.values.moments import names_a_part_of_the_day
from surefoot.local.values.pack import check_pack
from surefoot.local.values.reader import read_values
from surefoot.local.values.text_kinds import is_person

__all__ = [
    "Found",
    "check_pack",
    "is_person",
    "names_a_part_of_the_day",
    "overruled",
    "read_values",
]
