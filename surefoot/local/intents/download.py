"""Fetching the default embedding model, without letting a slow network hold up a customer."""

import logging
import math
import sys
import threading
import time
from pathlib import Path

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# Confidence is calibrated for these very weights.
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_HUB_TIMEOUT = 3.0
_LONGEST_PAUSE = 900.0
DEADLINE = 20.0
"""Seconds from the start of a download, after which nobody waits for it."""

_log = logging.getLogger("surefoot")


class Download:
    """The model's files, from the hub's cache or else from the hub."""

    def __init__(self) -> None:
        self._deadline = time.monotonic() + DEADLINE
        self._files = _cached()
        self._waited_enough = threading.Event()
        self._warning = threading.Lock()
        self._retrying = threading.Lock()
        self._retry_at, self._pause = math.inf, 1.0
        if self._files:
            self._waited_enough.set()
        else:
            self._start()

    def files(self) -> tuple[Path, ...]:
        """The weights and the tokenizer, or nothing if they are not here by the deadline.

        A late download goes on, and one that failed starts again once its pause is over. Nobody
        waits for those, but a later call may find the files.
        """
        with self._retrying:
            if time.monotonic() >= self._retry_at:
                self._retry_at = math.inf
                self._start()
        if not self._waited_enough.wait(self._deadline - time.monotonic()):
            self._stop_waiting(f"it is still downloading after {DEADLINE:g} s")
        return self._files

    def _start(self) -> None:
        # A daemon thread does not keep the process from exiting.
        threading.Thread(target=self._fetch, name="surefoot-download", daemon=True).start()

    def _fetch(self) -> None:
        try:
            self._files = _from_hub()
            self._waited_enough.set()
        except Exception as error:  # The hub's client raises errors of many classes.
            pause = min(max(self._pause, _retry_after(error)), _LONGEST_PAUSE)
            self._retry_at, self._pause = time.monotonic() + pause, pause * 2
            self._stop_waiting(f"{type(error).__name__}: {error}")

    def _stop_waiting(self, cause: str) -> None:
        if self._warning.acquire(blocking=False):  # Never released, so that it is said once.
            warn_of_no_model(cause)
        self._waited_enough.set()


def warn_of_no_model(cause: str) -> None:
    """Log that messages will be read without the model, and what to do about it."""
    _log.warning(
        "Can't load the embedding model %s (%s). Carrying on with character n-grams, which "
        "understand less. Set SUREFOOT_EMBEDDINGS to a model's folder, or to 'off'.",
        REPOSITORY,
        cause.partition("\n")[0],
    )


def _retry_after(error: Exception) -> float:
    """The seconds for which the hub has asked to be left alone."""
    headers = getattr(getattr(error, "response", None), "headers", {})
    asked = headers.get("retry-after", "")
    return float(asked) if asked.isdecimal() else 0.0


def _cached() -> tuple[Path, ...]:
    from huggingface_hub.constants import HF_HUB_CACHE

    # This is the cache's documented layout. Importing the client to ask it would slow every start.
    snapshot = Path(HF_HUB_CACHE, f"models--{REPOSITORY.replace('/', '--')}/snapshots/{_REVISION}")
    files = tuple(snapshot / name for name in _FILES)
    return files if all(file.is_file() for file in files) else ()


def _from_hub() -> tuple[Path, ...]:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # With no network a download retries for minutes, whereas this request fails at once.
    url = hf_hub_url(REPOSITORY, _FILES[-1], revision=_REVISION)
    get_hf_file_metadata(url, timeout=_HUB_TIMEOUT)
    print(f"Downloading {REPOSITORY} (24 MB, first run only)...", file=sys.stderr)
    return tuple(Path(hf_hub_download(REPOSITORY, name, revision=_REVISION)) for name in _FILES)
