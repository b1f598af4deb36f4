"""A customer's locale and time zone: how they write sums, dates and lengths of time."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from babel import Locale, UnknownLocaleError, dates, localedata, numbers


@dataclass(frozen=True)
class Conventions:
    """How people write in one locale. `None` means that the locale does not say."""

    decimal_mark: str | None = None
    day_first: bool | None = None
    country: str | None = None


def conventions_of(locale: str | None) -> Conventions:
    """The conventions of a locale such as `en-GB`. Raises `ValueError` for an unknown one."""
    if locale is None:
        return Conventions()
    return _conventions(str(locale))


@lru_cache(maxsize=256)
def _conventions(locale: str) -> Conventions:
    try:
        parsed = Locale.parse(locale.replace("-", "_"))
    except (UnknownLocaleError, ValueError) as error:
        raise ValueError(f"locale must be a known tag such as 'en-GB', not {locale!r}") from error
    short_date = parsed.date_formats["short"].pattern
    # A bare "en" is written both ways round, and a bare "es" with either decimal mark.
    if parsed.territory is None:
        return Conventions()
    day_first = short_date.index("d") < short_date.index("M")
    return Conventions(numbers.get_decimal_symbol(parsed), day_first, parsed.territory)


def zone_of(time_zone: str) -> ZoneInfo:
    """The zone with this IANA name. Raises `ValueError` for an unknown one."""
    try:
        return ZoneInfo(time_zone)
    except (ZoneInfoNotFoundError, ValueError, TypeError, OSError) as error:
        raise ValueError(
            f"time_zone must be an IANA name such as 'Europe/London', not {time_zone!r}"
        ) from error


def locale_for(language: str, locale: str | None) -> str:
    """The customer's locale if it is one of this language, or else the language's own."""
    own = (locale or "").replace("-", "_")
    fitting = (own,) if own.startswith(f"{language}_") else ()
    return next(name for name in (*fitting, language, "en") if localedata.exists(name))


def language_of(tag: str) -> str | None:
    """The language of a tag such as `pt-BR`, if Babel knows it."""
    code = re.split("[-_]", tag.strip().lower())[0]
    return code if re.fullmatch("[a-z]{2,3}", code) and localedata.exists(code) else None


def english_name(language: str) -> str:
    """Such as "German (de)", for a model."""
    return f"{Locale('en').languages.get(language, language)} ({language})"


def direction(language: str) -> str:
    """`rtl` or `ltr`."""
    return Locale.parse(locale_for(language, None)).text_direction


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


def has_names(spec: str) -> bool:
    """Whether a format spec names the weekday or the month, which Python does in English."""
    return bool(re.search("%[AaBb]", spec))


def day_like(value: date, spec: str, locale: str) -> str:
    """A date in the locale's own words, with at least the parts that a format spec shows."""
    if not re.search("%-?[de]", spec):
        names = {"%A": "cccc", "%a": "ccc", "%B": "LLLL", "%b": "LLL"}
        spelt = re.sub(
            "%[AaBb]", lambda code: dates.format_date(value, names[code[0]], locale), spec
        )
        return format(value, spelt)
    text = dates.format_date(value, "full" if re.search("%[Aa]", spec) else "long", locale)
    if isinstance(value, datetime) and re.search("%-?[HIRT]", spec):
        return f"{text} {dates.format_time(value.time(), 'short', locale=locale)}"
    return text


def ago(seconds: float, locale: str) -> str:
    """Such as "10 minutes ago". It is never less than a minute."""
    return dates.format_timedelta(-max(60, round(seconds)), add_direction=True, locale=locale)
