"""Comparing what happened with what a scenario expects."""

from collections.abc import Iterator, Sequence

from surefoot.evaluation.files.documents import Where
from surefoot.evaluation.scenario.keys import Expected, Scenario, Wanted
from surefoot.evaluation.scenario.stubs import fits
from surefoot.evaluation.trial.results import Cause, SentCall, StepResult, Trial, TrialFailure
from surefoot.text.folding import collapsed

_QUOTES = str.maketrans("‘’“”", "''\"\"")


def unmet(
    scenario: Scenario, where: Where, expected: Expected, moments: Sequence[StepResult]
) -> Iterator[TrialFailure]:
    """The worst comes first, since a trial is filed under its first failure."""

    def failure(cause: Cause, key: str, detail: str) -> TrialFailure:
        return TrialFailure(cause=cause, place=scenario.place(*where, key), detail=detail)

    calls = [call for moment in moments for call in moment.calls]
    writes = [write for moment in moments for write in moment.writes]
    if expected.writes is not None and not _are(expected.writes, writes, expected.any_order):
        all_wanted = all(_among(write, expected.writes) for write in writes)
        is_short = all_wanted and len(writes) < len(expected.writes)
        cause: Cause = "missing write" if is_short else "unwanted write"
        yield failure(cause, "writes", _contrast(expected.writes, writes))
    if expected.calls is not None and not _are(expected.calls, calls, expected.any_order):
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
    for attempt in (a for a in trial.attempts if a.stopped):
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


def _are(wanted: Sequence[Wanted], calls: Sequence[SentCall], any_order: bool) -> bool:
    if len(wanted) != len(calls) or not any_order:
        return len(wanted) == len(calls) and all(map(_is, wanted, calls))
    matched: dict[int, Wanted] = {}

    def place(one: Wanted, tried: set[int]) -> bool:
        # A call may fit several expectations, so an earlier match may have to move.
        for number, call in enumerate(calls):
            if number not in tried and _is(one, call):
                tried.add(number)
                if number not in matched or place(matched[number], tried):
                    matched[number] = one
                    return True
        return False

    return all(place(one, set()) for one in wanted)


def _is(wanted: Wanted, call: SentCall) -> bool:
    return wanted.tool == call.tool and fits(wanted.args, call.args)


def _among(call: SentCall, wanted: Sequence[Wanted]) -> bool:
    return any(_is(one, call) for one in wanted)


def _plain(text: str) -> str:
    return collapsed(text).translate(_QUOTES)


def _contrast(wanted: Sequence[Wanted], calls: Sequence[SentCall]) -> str:
    expected = [SentCall(tool=one.tool, args=one.args) for one in wanted]
    return f"expected {_listed(expected)}; got {_listed(calls)}"


def _listed(calls: Sequence[SentCall]) -> str:
    return ", ".join(map(str, calls)) or "none"
