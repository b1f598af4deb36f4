"""Taking a secret out of a message before anything else reads, stores or shows it."""

from surefoot.policies.secrets.answers import take_secret
from surefoot.policies.secrets.pack import check_pack
from surefoot.policies.secrets.tokens import HIDDEN, SECRET, Scan, Stretch

__all__ = ["HIDDEN", "SECRET", "Scan", "Stretch", "check_pack", "take_secret"]
