"""What a session keeps of its past, and the bounds that keep its state small."""

from surefoot.jsonable import clip
from surefoot.state import Args, Memory
from surefoot.tools.contract import Contract

SUMMARY_CHARS = 900
_RECENT_TURNS = 2
_RECENT_CHARS = 1500
_SUMMARY_LINE_CHARS = 90
_SUCCESSES = 16
_DONE = 5


def after_turn(memory: Memory, reply: str, heard_next: str) -> Memory:
    """Add the turn just ended. The one that it pushes out becomes a line of the summary."""
    recent = (
        [*memory.recent, (memory.heard, clip(reply, _RECENT_CHARS))] if reply else memory.recent
    )
    lines = memory.summary.splitlines()
    for turn in recent[:-_RECENT_TURNS]:
        heard, replied = (clip(" ".join(text.split()), _SUMMARY_LINE_CHARS) for text in turn)
        lines.append(f"Customer: {heard} / Agent: {replied}")
    while sum(map(len, lines)) > SUMMARY_CHARS:
        # A model's summary, if there is one, is the first line: it goes last.
        del lines[0 if len(lines) == 1 or lines[0].startswith("Customer: ") else 1]
    return memory.but(
        recent=recent[-_RECENT_TURNS:],
        summary="\n".join(lines),
        heard=clip(heard_next, _RECENT_CHARS),
    )


def with_focus(memory: Memory, contract: Contract, args: Args) -> Memory:
    ids = contract.ids(args)
    return memory.but(focus=memory.focus | ids) if ids else memory


def with_success(memory: Memory, tool: str, args: Args) -> Memory:
    earlier = [other for other in memory.succeeded.get(tool, []) if other != args]
    return memory.but(succeeded=memory.succeeded | {tool: [*earlier, args][-_SUCCESSES:]})


def with_done(memory: Memory, line: str) -> Memory:
    return memory.but(done=[*memory.done, clip(line, 200)][-_DONE:])


def has_succeeded(memory: Memory, needed: Contract, args: Args) -> bool:
    """Whether `needed` has run for the same values of the arguments that it shares."""
    shared = needed.usable(args).items()
    return any(
        all(earlier.get(name) == value for name, value in shared)
        for earlier in memory.succeeded.get(needed.name, [])
    )
