"""The report's plots, as inline SVG."""

from collections.abc import Mapping
from html import escape

from surefoot.evaluation.intervals import Estimate
from surefoot.evaluation.report.confidence import Calibration
from surefoot.jsonable import clip

_TICKS = (0, 0.25, 0.5, 0.75, 1)


def shares(title: str, estimates: Mapping[str, Estimate]) -> str:
    """A row for each share: a dot, on a line that spans its interval."""
    left, width, row = 170, 240, 24
    bottom = row * len(estimates) + 8
    parts = []
    for tick in _TICKS:
        x = left + tick * width
        parts += [_line(x, 0, x, bottom, "grid"), _text(x, bottom + 16, f"{tick:.0%}", "middle")]
    for number, (name, e) in enumerate(estimates.items()):
        y = 16 + row * number
        parts.append(_text(left - 12, y + 4, clip(name, 24), "end"))
        if e.value is not None and e.low is not None and e.high is not None:
            parts.append(_line(left + e.low * width, y, left + e.high * width, y, "span"))
            parts.append(_dot(left + e.value * width, y, f"{name}: {e.as_share()}"))
    return _figure(title, bottom + 24, parts)


def reliability(calibration: Calibration) -> str:
    """On the diagonal, the agent is right as often as it says."""
    left, width, top, height = 70, 340, 10, 220

    def at(confidence: float, right: float | None) -> tuple[float, float]:
        return left + confidence * width, top + (1 - (right or 0)) * height

    parts = [_line(*at(0, 0), *at(1, 1), "ideal"), _text(240, 268, "confidence", "middle")]
    for tick in _TICKS:
        parts.append(_line(*at(0, tick), *at(1, tick), "grid"))
        parts.append(_text(left - 8, at(0, tick)[1] + 4, f"{tick:.0%}", "end"))
        parts.append(_text(at(tick, 0)[0], top + height + 18, f"{tick:g}", "middle"))
    if (threshold := calibration.threshold) is not None:
        parts.append(_line(*at(threshold, 0), *at(threshold, 1), "threshold"))
        parts.append(_text(at(threshold, 0)[0] - 4, top + height - 6, "suggested", "end"))
    for found in calibration.bins:
        x, right = found.confidence, found.right
        parts.append(_line(*at(x, right.low), *at(x, right.high), "span"))
        parts.append(_dot(*at(x, right.value), f"{right.sum:g} of {right.count} right"))
    return _figure("Share read rightly, by confidence", 276, parts)


def _figure(title: str, height: float, parts: list[str]) -> str:
    return (
        f"<figure><figcaption>{escape(title)}</figcaption>"
        f'<svg viewBox="0 0 440 {height}" role="img" aria-label="{escape(title)}">'
        f"{''.join(parts)}</svg></figure>"
    )


def _line(x1: float, y1: float, x2: float, y2: float, kind: str) -> str:
    return f'<line class="{kind}" x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}"/>'


def _text(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def _dot(x: float, y: float, note: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4.5"><title>{escape(note)}</title></circle>'
