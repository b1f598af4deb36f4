"""Reading a typed reply to a confirmation."""

from surefoot.text.consent.reader import Consent, check_pack, read_consent

__all__ = ["Consent", "check_pack", "read_consent"]
