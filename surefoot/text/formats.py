"""Sums, dates and lengths of time as a locale writes them."""

from datetime import date, datetime
from decimal import Decimal

from babel import dates, localedata, numbers


def locale_for(language: str, locale: str | None) -> str:
    """The customer's locale if it is one of this language, or else the language's own."""
    own = (locale or "").replace("-", "_")
    fitting = (own,) if own.startswith(f"{language}_") else ()
    return next(name for name in (*fitting, language, "en") if localedata.exists(name))


def is_currency(code: object) -> bool:
    """Whether it is an ISO 4217 code, such as `USD`."""
    return isinstance(code, str) and len(code) == 3 and code.isupper() and numbers.is_currency(code)


def money(amount: object, currency: str, locale: str) -> str:
    """A sum such as "$16.63". It is never rounded, since the customer agrees to it."""
    value = Decimal(str(amount))
    exact = Decimal(f"{value:.12g}") if isinstance(amount, float) else value
    return numbers.format_currency(
        exact.normalize(), currency, locale=locale, decimal_quantization=False
    )


def day(value: date, locale: str) -> str:
    """A date with its weekday, and its time if it has one."""
    text = dates.format_date(value, "full", locale=locale)
    if isinstance(value, datetime):
        return f"{text} {dates.format_time(value.time(), 'short', locale=locale)}"
    return text


def ago(seconds: float, locale: str) -> str:
    """Such as "10 minutes ago". It is never less than a minute."""
    return dates.format_timedelta(-max(60, round(seconds)), add_direction=True, locale=locale)
