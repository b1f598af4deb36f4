"""Holding what happened against what a scenario expects."""

import unicodedata
from collections.abc import Iterator, Sequence

from surefoot.evaluation.results import Failure, Moment, Sent, Trial
from surefoot.evaluation.scenario import Expected, Line, Scenario, Wanted
from surefoot.evaluation.stubs import fits
from surefoot.tools.registry import Registry

_QUOTES = str.maketrans("‘’“”", "''\"\"")


def check_names(scenario: Scenario, tools: Registry) -> None:
    """A misspelt name would make a fault harmless, or `never_calls` true."""

    def check(where: tuple[str | int, ...], tool: str, args: Sequence[str] = ()) -> None:
        if tool not in tools:
            raise scenario.error(where, f"no tool is named {tool!r}: there are {', '.join(tools)}")
        if unknown := [name for name in args if name not in tools[tool].parameters]:
            known = ", ".join(tools[tool].parameters) or "none"
            raise scenario.error(where, f"{tool} has no argument {unknown[0]!r}: it has {known}")

    for name in scenario.faults.keys() - {"model"}:
        check(("faults", name), name)
    for number, stub in enumerate(scenario.stubs):
        if stub.kind not in ("model", "understanding", "experience"):
            check(("stubs", number), stub.name, list(stub.args))
        if stub.rule:
            tool = tools[stub.name]
            rules = [h.name for h in (*tool.choices.values(), *tool.rules, tool.quote) if h]
            if stub.rule not in rules:
                cause = (
                    f"{tool.name} has no rule {stub.rule!r}: it has {', '.join(rules) or 'none'}"
                )
                raise scenario.error(("stubs", number, "rule"), cause)
    for where, expected in scenario.expectations():
        for key in ("calls", "writes", "never_calls", "reads"):
            for number, wanted in enumerate(getattr(expected, key) or ()):
                check((*where, key, number), wanted.tool, list(wanted.args))
        for read in expected.reads:
            if scenario.offline or not tools[read.tool].read_only:
                cause = (
                    "reads calls a real tool: it must be read-only, and the scenario not offline"
                )
                raise scenario.error((*where, "reads"), cause)
        if isinstance(expected, Line):
            for name in expected.faults.keys() - {"model"}:
                check((*where, "faults", name), name)
            if expected.intent not in (None, "none"):
                check((*where, "intent"), str(expected.intent))


def unmet(
    scenario: Scenario, where: tuple[str | int, ...], expected: Expected, moments: Sequence[Moment]
) -> Iterator[Failure]:
    """The worst comes first, since a trial is filed under its first failure."""

    def failure(cause: str, key: str, detail: str) -> Failure:
        place = scenario.place(*where, key)
        return Failure.model_validate({"cause": cause, "place": place, "detail": detail})

    calls = [call for moment in moments for call in moment.calls]
    writes = [write for moment in moments for write in moment.writes]
    if expected.writes is not None and not are(expected.writes, writes):
        spare = _spare(writes, expected.writes) or len(writes) == len(expected.writes)
        cause = "unwanted write" if spare else "missing write"
        yield failure(cause, "writes", _contrast(expected.writes, writes))
    if expected.calls is not None and not are(expected.calls, calls):
        yield failure("wrong calls", "calls", _contrast(expected.calls, calls))
    for call in calls:
        if _among(call, expected.never_calls):
            yield failure("wrong calls", "never_calls", f"{call} was called")
    last = moments[-1]
    if expected.pause and expected.pause not in (pauses := last.pauses or ["none"]):
        yield failure("wrong pause", "pause", f"expected {expected.pause}, got {', '.join(pauses)}")
    if expected.status and expected.status != last.status:
        yield failure("wrong status", "status", f"expected {expected.status}, got {last.status}")
    said = "\n".join(moment.reply for moment in moments)
    for words in expected.says:
        if not has_words(said, words):
            yield failure("wrong reply", "says", f"{words!r} was not said")
    for words in expected.never_says:
        if has_words(said, words):
            yield failure("wrong reply", "never_says", f"{words!r} was said")


def judge_stops(scenario: Scenario, trial: Trial) -> None:
    """A stop was false if it kept back a call that the scenario wants, and that never ran."""
    expectations = [expected for _, expected in scenario.expectations()]
    wanted = [call for e in expectations for call in (*(e.calls or ()), *(e.writes or ()))]
    made = [call for moment in trial.moments for call in moment.calls]
    missed = [w for w in wanted if not any(_is(w, call) for call in made)]
    is_stated = any(e.calls is not None or e.writes is not None for e in expectations)
    for attempt in (a for moment in trial.moments for a in moment.attempts if a.stopped):
        call = attempt.call
        # Rules may refuse before every argument is known.
        is_missed = any(
            w.tool == call.tool
            and fits({k: v for k, v in w.args.items() if k in call.args}, call.args)
            for w in missed
        )
        if is_missed and not attempt.invalid:
            attempt.needed = False
        elif is_stated or attempt.invalid or any(_among(call, e.never_calls) for e in expectations):
            attempt.needed = True


def has_words(text: str, words: str) -> bool:
    """Whatever the case, spacing, width or style of quotes. `a | b` is met by either."""
    choices = [choice for choice in words.split(" | ") if choice.strip()] or [words]
    return any(_plain(choice) in _plain(text) for choice in choices)


def are(wanted: Sequence[Wanted], calls: Sequence[Sent]) -> bool:
    return len(wanted) == len(calls) and all(map(_is, wanted, calls))


def _spare(calls: Sequence[Sent], wanted: Sequence[Wanted]) -> bool:
    return len(calls) > len(wanted) or not all(_among(call, wanted) for call in calls)


def _is(wanted: Wanted, call: Sent) -> bool:
    return wanted.tool == call.tool and fits(wanted.args, call.args)


def _among(call: Sent, wanted: Sequence[Wanted]) -> bool:
    return any(_is(one, call) for one in wanted)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_QUOTES).casefold().split())


def _contrast(wanted: Sequence[Wanted], calls: Sequence[Sent]) -> str:
    def listed(some: Sequence[Sent]) -> str:
        return ", ".join(map(str, some)) or "none"

    return (
        f"expected {listed([Sent(tool=w.tool, args=w.args) for w in wanted])}; got {listed(calls)}"
    )
