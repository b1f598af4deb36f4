"""Which of a provider's errors deserve another try, and how long to wait before it."""

import random
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

_TRIES = 2
_PAUSE = (0.1, 0.3)
_STATUSES = (408, 409, 429)
_NAMES = ("Timeout", "Connect", "RateLimit", "Overloaded", "Unavailable")


def retrying(patience: float) -> AsyncRetrying:
    """One retry of a passing failure, unless the provider asks for a wait beyond `patience`."""

    def is_worth_it(error: BaseException) -> bool:
        return _is_passing(error) and _retry_after(error) <= patience

    def pause(state: RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        return _retry_after(error) + random.uniform(*_PAUSE)

    return AsyncRetrying(
        retry=retry_if_exception(is_worth_it),
        wait=pause,
        stop=stop_after_attempt(_TRIES),
        reraise=True,
    )


def is_bad_request(error: BaseException) -> bool:
    """Whether the provider, or its client, objected to something in the request."""
    status = _status(error)
    return status in (400, 422) if status else isinstance(error, ValueError | TypeError)


def _is_passing(error: BaseException) -> bool:
    if status := _status(error):
        return status in _STATUSES or status >= 500
    if isinstance(flag := getattr(error, "is_retryable", None), bool):
        return flag
    return any(word in kind.__name__ for kind in type(error).__mro__ for word in _NAMES)


def _status(error: BaseException) -> int | None:
    for cause in _causes(error):
        found = (getattr(cause, "status_code", None), getattr(cause, "code", None))
        for status in (*found, _boto(cause).get("HTTPStatusCode")):
            if isinstance(status, int) and 400 <= status < 600:
                return status
    return None


def _retry_after(error: BaseException | None) -> float:
    """The seconds that the provider asked us to wait, or 0."""
    for cause in _causes(error):
        headers = getattr(getattr(cause, "response", None), "headers", None)
        headers = headers or _boto(cause).get("HTTPHeaders", {})
        if asked := headers.get("retry-after") or _retry_delay(cause):
            with suppress(ValueError):
                return max(0, float(asked))
            with suppress(ValueError):
                return max(0, parsedate_to_datetime(asked).timestamp() - time.time())
    return 0


def _retry_delay(error: BaseException) -> str:
    """Google gives the wait in the error's body, as in "7s"."""
    match getattr(error, "details", None):
        case {"error": {"details": [*details]}}:
            delays = [d["retryDelay"] for d in details if isinstance(d, dict) and "retryDelay" in d]
            return str(delays[0]).removesuffix("s") if delays else ""
    return ""


def _boto(error: BaseException) -> Mapping[str, Any]:
    response = getattr(error, "response", None)
    return response.get("ResponseMetadata", {}) if isinstance(response, dict) else {}


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """An error and the one that it wraps: some clients keep the response only on the latter."""
    if error is not None:
        yield from filter(None, (error, error.__cause__))
