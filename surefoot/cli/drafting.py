"""The command that has a model write scenarios."""

from pathlib import Path
from typing import Any

import click

from surefoot.cli.options import model_timeout_option
from surefoot.cli.progress import progress
from surefoot.cli.target import load_model, trial_target
from surefoot.cli.terminal import printable
from surefoot.errors import SurefootError

_IN = click.Path(exists=True, dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command("draft-scenarios")
@click.argument("target")
@click.option("--model", metavar="NAME", help="Writes them.  [default: the agent's model]")
@click.option("--policy", type=_IN, help="The written policy.  [default: the agent's instructions]")
@click.option("--facts", type=_IN, help="A text about the test backend's customers and records.")
@click.option("--out", type=_FOLDER, default="drafts", show_default=True, help="An empty folder.")
@click.option("--jobs", type=click.IntRange(1), default=8, help="Clauses to draft at once.")
@model_timeout_option
def draft_scenarios(target: str, out: Path, **options: Any) -> None:
    """Draft two scenarios for each clause of the policy: one served, and one refused.

    No tool is called. TARGET and NAME are as for `eval`.
    """
    import asyncio

    from surefoot.evaluation.drafting import Drafter
    from surefoot.evaluation.models import Unscored
    from surefoot.evaluation.trial.sandbox import built
    from surefoot.evaluation.trial.saving import file_stem
    from surefoot.text.files import read_text

    if out.exists() and any(out.iterdir()):
        raise SurefootError(f"{out} is not empty: give --out another folder")

    async def draft() -> tuple[int, list[str]]:
        async with built(trial_target(target), 0) as agent:
            services = agent._worker.services
        own = services.models.by_role.get("strong_model")
        if (model := load_model(options["model"]) if options["model"] else own) is None:
            raise SurefootError("the agent has no model: give one with --model")
        policy = read_text(options["policy"]) if options["policy"] else services.instructions
        if not (policy and policy.strip()):
            raise SurefootError("there is no policy to draft from: give a file of it with --policy")
        facts = read_text(options["facts"]) if options["facts"] else ""
        drafter = Drafter(model, options["model_timeout"], services.tools, policy, facts)
        out.mkdir(parents=True, exist_ok=True)
        clauses, room, missed = await drafter.clauses(), asyncio.Semaphore(options["jobs"]), []

        async def one(number: int, clause: str) -> None:
            path = out / f"{number:02}-{file_stem(clause)}.yaml"
            try:
                await drafter.write(number, clause, path, room)
            except Unscored as error:
                missed.append(f"No draft for {clause!r}: {error}")
            tick()

        with progress("Clauses", len(clauses)) as tick:
            await asyncio.gather(*(one(*numbered) for numbered in enumerate(clauses, 1)))
        return len(clauses) - len(missed), missed

    drafted, missed = asyncio.run(draft())
    click.echo(f"Wrote {2 * drafted} drafts to {out}. Check each, and then run:")
    click.echo(f"  surefoot eval {target} {out} --customer-model NAME")
    if not options["facts"]:
        click.echo("With no --facts, their users and ids are guesses.")
    for line in missed:
        click.echo(printable(line), err=True)
    click.get_current_context().exit(1 if missed else 0)


COMMANDS = (draft_scenarios,)
