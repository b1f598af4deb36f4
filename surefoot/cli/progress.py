"""Showing how far a long command has come."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click


@contextmanager
def progress(what: str, total: int) -> Iterator[Callable[..., None]]:
    """A bar on a terminal. In a log, a line at each tenth."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console, log = Console(stderr=True), logging.getLogger("surefoot")
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    done = 0

    def is_news(record: logging.LogRecord) -> bool:
        # A tool's exceptions are already in the trials' traces.
        return " raised" not in record.getMessage()

    with bar:
        task = bar.add_task(what, total=total)

        def tick(*_: object) -> None:
            nonlocal done
            done += 1
            bar.advance(task)
            if bar.disable and done * 10 // total > (done - 1) * 10 // total:
                click.echo(f"{what}: {done} of {total}", err=True)

        log.addFilter(is_news)
        try:
            yield tick
        finally:
            log.removeFilter(is_news)
