"""`surefoot articles`: what is read from a help centre's folder, and what a question finds."""

import logging
from pathlib import Path

import click

from surefoot.cli.terminal import printable


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.argument("question", required=False)
@click.option("--link", default="{path}", help="An article's address, as for articles().")
@click.option("--full", is_flag=True, help="Print every passage as it would be quoted.")
def articles(folder: Path, question: str | None, link: str, full: bool) -> None:
    """Show what is read from FOLDER, or what QUESTION finds there.

    Without a question, it exits with 1 if a file, or a part of one, can't be used.
    """
    from surefoot.help_centre.files import Folder
    from surefoot.help_centre.library import Library
    from surefoot.help_centre.tool import MOST_PASSAGES

    if question is not None:
        logging.basicConfig(format="%(message)s")
        library = Library(folder, link, use_encoder=True)
        library.wait_for_vectors()
        found = library.search(question, MOST_PASSAGES)
        click.echo(printable("\n\n".join(found)) or "No article fits.")
        return
    files = Folder(folder, link).read()
    for name, report in files.items():
        lines = [f"read      {name}: {article.title}" for article in report.articles]
        lines += [f"left out  {name}: {reason}" for reason in report.left_out]
        lines += [f"PROBLEM   {name}: {problem}" for problem in report.problems]
        if full:
            quotes = (a.quote(passage) for a in report.articles for passage in a.passages)
            lines += [f"\n{quote}\n" for quote in dict.fromkeys(quotes)]
        click.echo(printable("\n".join(lines)))
    read = sum(len(report.articles) for report in files.values())
    problems = sum(len(report.problems) for report in files.values())
    click.echo(f"Articles: {read}. Problems: {problems}.")
    if problems or not read:
        raise SystemExit(1)


COMMANDS = [articles]
