"""What a customer's locale and time zone settle: how numbers and dates are written, and when."""

from dataclasses import dataclass
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError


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
    # Babel takes a while to load, and most agents are given no locale.
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    try:
        parsed = Locale.parse(locale.replace("-", "_"))
    except (UnknownLocaleError, ValueError) as error:
        raise ValueError(f"locale must be a known tag such as 'en-GB', not {locale!r}") from error
    short_date = parsed.date_formats["short"].pattern
    # A bare "en" is written both ways round, and a bare "es" with either decimal mark.
    if parsed.territory is None:
        return Conventions()
    day_first = short_date.index("d") < short_date.index("M")
    return Conventions(get_decimal_symbol(parsed), day_first, parsed.territory)


def zone_of(time_zone: str) -> ZoneInfo:
    """The zone with this IANA name. Raises `ValueError` for an unknown one."""
    try:
        return ZoneInfo(time_zone)
    except (ZoneInfoNotFoundError, ValueError, TypeError, OSError) as error:
        raise ValueError(
            f"time_zone must be an IANA name such as 'Europe/London', not {time_zone!r}"
        ) from error
