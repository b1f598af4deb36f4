"""What the host can get wrong. A customer's mistake is never an error: it becomes a reply."""


class SurefootError(Exception):
    """The base of every error that Surefoot raises on purpose."""


class DefinitionError(SurefootError):
    """A tool or an agent is defined wrongly. Raised when the agent is built."""


class UnknownSession(SurefootError):
    """No session has this id."""


class NotYourSession(SurefootError):
    """The session belongs to another user."""


class StalePending(SurefootError):
    """The pause was answered, replaced or has expired, or it never existed."""


class AlreadyClaimed(StalePending):
    """Another colleague has claimed the case. The message says who."""


class SessionBusy(SurefootError):
    """The session could not take the event now. Nothing was recorded: send it again."""


class TooManyMessages(SessionBusy):
    """The session is past `Limits.messages_per_minute`. Nothing was recorded."""


class InputTooLarge(SurefootError):
    """A message or an id is past its limit. Nothing was recorded."""


class StoreError(SurefootError):
    """The database can't be used. After an outage, repeat the call with the same ids."""


class Undeliverable(SurefootError):
    """Raise it in `on_message` when no retry could help, as for a number that does not exist."""
