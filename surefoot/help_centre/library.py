"""Keeping a folder's index up to date, while no customer waits for it."""

import logging
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

from surefoot.errors import DefinitionError
from surefoot.help_centre.files import Folder
from surefoot.help_centre.index import Index
from surefoot.help_centre.meaning import Meaning
from surefoot.local.intents.encoder import default_encoder

_log = logging.getLogger("surefoot")
_FEW_SENTENCES = 600
"""So many are embedded in a few seconds, and so before their index is first used."""
_FILES_A_SECOND = 1000
"""Looking for edits takes longer in a large folder, so it is done less often there."""
_PATIENCE = 0.4
"""How many seconds a search waits for edits to be taken up. After that, it uses what there is."""


class Library:
    """Its methods block, so call them in a worker thread."""

    def __init__(self, root: Path, link: str, *, use_encoder: bool) -> None:
        self.folder, self._use_encoder = Folder(root, link), use_encoder
        self._read()
        if not self.folder.articles:
            files = self.folder.files.items()
            causes = [f"{name}: {why}" for name, f in files for why in f.problems + f.left_out]
            raise DefinitionError(
                "; ".join([f"{root} has no article with text in it", *causes[:10]])
            )
        self._index = Index(self.folder.articles)
        self._meaning: Meaning | None = None
        self._processes: dict[int, _Jobs] = {}
        self._next_look = 0.0

    def prepare(self) -> None:
        """Have the index ready. The vectors of a large folder follow in the background."""
        self._find_encoder()
        self._jobs().start(self._refresh).join()

    def search(self, question: str, most: int, last_quote: str = "") -> list[str]:
        """Quotes of the passages that fit, best first. A follow-up is about `last_quote`."""
        if os.getpid() not in self._processes:
            self.prepare()
        elif time.monotonic() >= self._next_look:
            self._jobs().start(self._refresh).join(_PATIENCE)
        return self._index.search(question, most, self._meaning, last_quote)

    def wait_for_vectors(self) -> None:
        self._jobs().start(self._embed).join()

    def _jobs(self) -> "_Jobs":
        # Threads and locks do not survive a fork, so each process has its own.
        return self._processes.setdefault(os.getpid(), _Jobs())

    def _read(self) -> None:
        for name, report in self.folder.read().items():
            for problem in report.problems:
                _log.warning("Help article %r: %s", name, problem)
            for reason in report.left_out:
                _log.info("Help article %r is left out: %s", name, reason)

    def _find_encoder(self) -> None:
        if self._use_encoder and not self._meaning and (encoder := default_encoder()):
            self._meaning = Meaning(encoder)

    def _refresh(self) -> None:
        try:
            self._read()
        except (OSError, DefinitionError) as error:  # A deployment may be replacing the folder.
            _log.warning("Can't read the help articles again, so the last ones serve: %s", error)
        index, articles = self._index, self.folder.articles
        if articles != index.articles:
            index = Index(articles, index)
        if self._meaning and self._meaning.lacks_at_most(_FEW_SENTENCES, articles):
            self._meaning.embed(articles)
        self._index = index
        if self._use_encoder and not (self._meaning and self._meaning.knows(articles)):
            self._jobs().start(self._embed)
        self._next_look = time.monotonic() + len(self.folder.files) / _FILES_A_SECOND

    def _embed(self) -> None:
        self._find_encoder()  # Its download may have ended since the last try.
        if self._meaning:
            self._meaning.embed(self._index.articles)


class _Jobs:
    """Runs each job in a thread, and never twice at once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._threads: dict[Callable[[], None], threading.Thread] = {}

    def start(self, job: Callable[[], None]) -> threading.Thread:
        with self._lock:
            if job not in self._threads or not self._threads[job].is_alive():
                self._threads[job] = threading.Thread(target=_run, args=[job], daemon=False)
                self._threads[job].start()
            return self._threads[job]


def _run(job: Callable[[], None]) -> None:
    try:
        job()
    except Exception as error:
        # While Python exits, the encoder can start no thread. That is what ends a long job.
        if threading.main_thread().is_alive() and "interpreter shutdown" not in str(error):
            _log.warning("Can't index the help articles: %r", error)
