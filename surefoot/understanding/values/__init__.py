"""Slot values, read from a customer's text by the types of a tool's parameters."""

from surefoot.understanding.values.assignment import overruled
from surefoot.understanding.values.found import Found, Problem
from surefoot.understanding.values.moments import names_a_part_of_the_day
from surefoot.understanding.values.pack import check_pack
from surefoot.understanding.values.reader import read_values
from surefoot.understanding.values.text_kinds import is_person, takes_prose

__all__ = [
    "Found",
    "Problem",
    "check_pack",
    "is_person",
    "names_a_part_of_the_day",
    "overruled",
    "read_values",
    "takes_prose",
]
