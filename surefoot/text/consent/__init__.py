"""Reading a typed reply to a confirmation."""

from surefoot.text.consent.reader import ConsentReading, check_pack, read_consent

__all__ = ["ConsentReading", "check_pack", "read_consent"]
