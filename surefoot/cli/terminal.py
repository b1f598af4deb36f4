"""Customers' text on a terminal stays text."""

import re

# Control characters, which can move the cursor or retitle a window, and those that reorder text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text)
