"""What must not grow with a session: turns that follow large results, and a long procedure."""

from pathlib import Path
from statistics import median

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from benchmarks.speed.desk import Model, Row
from benchmarks.speed.scale import UNHURRIED, timed
from surefoot import Agent, Flow, procedure, tool
from surefoot.llm.forms import REVIEW

ROWS, SESSIONS = 5000, 7


@tool(read_only=True)
async def list_calls(month: int) -> list[dict]:
    """Use to list the customer's calls in a month."""
    return [{"id": f"CL{month}X{n}", "to": f"555{n:04}", "seconds": n % 600} for n in range(ROWS)]


class Lister(Model):
    """Looks up the month that each message ends with, and then names its first call."""

    def _generate(self, messages, *args, **options):
        if REVIEW in self.offered:
            return super()._generate(messages)
        if isinstance(messages[-1], ToolMessage):
            month = messages[-2].tool_calls[0]["args"]["month"]
            message = AIMessage(f"Your first call in that month was CL{month}X0.")
        else:
            month = int(messages[-1].text.split()[-1])
            call = {"name": "list_calls", "args": {"month": month}, "id": f"call{month}"}
            message = AIMessage("", tool_calls=[call])
        return ChatResult(generations=[ChatGeneration(message=message)])


@procedure(examples=["take the survey"])
async def survey(flow: Flow) -> None:
    """Use when the customer wants to take the survey."""
    for number in range(1, 100):
        await flow.ask(f"How do you rate item {number}?", int)


async def large_results(folder: Path) -> list[Row]:
    async def ask(session, month):
        turn = await agent.send(session, f"list my calls in month {month}", user_id=session)
        if f"CL{month}X0" not in turn.text:
            raise RuntimeError(f"month {month} was answered with {turn.text!r}")

    db = folder / "large.db"
    async with Agent([list_calls], db=db, model=Lister(), limits=UNHURRIED) as agent:
        ratio = await _late_against_early(ask, 4, 40)
    return [Row("with 5,000-row results: turn 40 against turn 4", ratio, "<= 1.5")]


async def long_procedure(folder: Path) -> list[Row]:
    async def ask(session, number):
        text = "take the survey" if number == 1 else str(number % 5 + 1)
        turn = await agent.send(session, text, user_id=session)
        if f"item {number}?" not in turn.text:
            raise RuntimeError(f"question {number} was {turn.text!r}")

    async with Agent([survey], db=folder / "survey.db", limits=UNHURRIED) as agent:
        ratio = await _late_against_early(ask, 6, 60)
    return [Row("a procedure's 60th question against its sixth", ratio, "<= 1.5")]


async def _late_against_early(ask, early, late):
    """The two are timed turn about, so that a change in the machine's pace hits both alike."""
    times = {early: [], late: []}
    for session in range(SESSIONS):
        for last in times:
            for number in range(1, last):
                await ask(f"{last}-{session}", number)
    for session in range(SESSIONS):
        for last, seconds in times.items():
            seconds.append(await timed(ask(f"{last}-{session}", last)))
    return median(times[late]) / median(times[early])
