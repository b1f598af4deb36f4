"""Reading a typed reply to a confirmation."""

from surefoot.understanding.consent.reader import Consent, check_pack, read_consent

__all__ = ["Consent", "check_pack", "read_consent"]
