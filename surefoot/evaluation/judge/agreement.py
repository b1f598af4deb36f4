"""Measuring the judge: against a golden set, by its evidence, and one setting against another."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from surefoot.evaluation.intervals import Estimate, mean, share
from surefoot.evaluation.judge.golden import Golden
from surefoot.evaluation.judge.judgement import Judgement
from surefoot.state import Frozen

Rows = list[tuple[str, str]]


class Agreement(Frozen):
    """Unscored sessions are listed, and take no part in the figures."""

    agreed: Estimate
    always_pass: Estimate
    """How often a judge that passed these same sessions unread would agree."""
    mean_absolute_error: Estimate
    bias: Estimate
    """Above zero, the judge is too kind."""
    passed_wrongly: list[str]
    failed_wrongly: list[str]
    unscored: list[str]
    gates_missed: list[tuple[str, str]]
    gates_failed_wrongly: list[tuple[str, str]]
    gates_unscored: list[tuple[str, str]]
    gates_labelled: int

    @classmethod
    def of(cls, judgements: Iterable[Judgement], golden: Mapping[str, Golden]) -> Self:
        pairs = [(j, golden[j.session]) for j in judgements if j.session in golden]
        scored = [(j, gold) for j, gold in pairs if j.score is not None]
        errors = [j.score - gold.value for j, gold in scored if j.score is not None]
        flips = [j for j, gold in scored if j.result != gold.result]
        gates = [
            ((j.session, finding.id), finding.result, finding.id in gold.gates_failed)
            for j, gold in pairs
            for finding in j.findings
            if finding.gate and gold.gates_failed is not None
        ]
        return cls(
            agreed=share((j.result == gold.result, 1) for j, gold in scored),
            always_pass=share((gold.result == "pass", 1) for _, gold in scored),
            mean_absolute_error=mean([abs(error) for error in errors]),
            bias=_signed_mean(errors),
            passed_wrongly=[j.session for j in flips if j.result == "pass"],
            failed_wrongly=[j.session for j in flips if j.result == "fail"],
            unscored=[j.session for j, _ in pairs if j.score is None],
            gates_missed=[at for at, got, failed in gates if failed and got == "pass"],
            gates_failed_wrongly=[at for at, got, failed in gates if not failed and got == "fail"],
            gates_unscored=[at for at, got, _ in gates if got == "unscored"],
            gates_labelled=len(gates),
        )

    def rows(self) -> Rows:
        gates = f"of {self.gates_labelled} labelled"
        return [
            ("sessions scored", f"{self.agreed.count}, and {len(self.unscored)} unscored"),
            ("agreement", self.agreed.as_share()),
            ("agreement of always passing", self.always_pass.as_share()),
            ("mean absolute error", self.mean_absolute_error.as_number(3)),
            ("bias", self.bias.as_number(3)),
            ("flips to pass", str(len(self.passed_wrongly))),
            ("flips to fail", str(len(self.failed_wrongly))),
            ("hard gates missed", f"{len(self.gates_missed)} {gates}"),
            ("hard gates failed wrongly", f"{len(self.gates_failed_wrongly)} {gates}"),
            ("hard gates unscored", f"{len(self.gates_unscored)} {gates}"),
        ]


class Grounding(Frozen):
    """Whether verdicts point at real things, which is apart from whether they are right."""

    scored: Estimate
    coverage: Estimate
    """The share of all verdicts with at least one locator that resolves."""
    resolved: Estimate
    calls: int
    tokens: int

    @classmethod
    def of(cls, judgements: Sequence[Judgement]) -> Self:
        sessions = [j.findings for j in judgements]
        return cls(
            scored=share((sum(f.result != "unscored" for f in fs), len(fs)) for fs in sessions),
            coverage=share((sum(bool(f.resolved) for f in fs), len(fs)) for fs in sessions),
            resolved=share(
                (sum(len(f.resolved) for f in fs), sum(len(f.resolved + f.unresolved) for f in fs))
                for fs in sessions
            ),
            calls=sum(j.calls for j in judgements),
            tokens=sum(j.tokens for j in judgements),
        )

    def rows(self) -> Rows:
        return [
            ("verdicts scored", self.scored.as_share()),
            ("evidence coverage", self.coverage.as_share()),
            ("locators that resolve", self.resolved.as_share()),
            ("model calls", f"{self.calls}, with {self.tokens} tokens"),
        ]


class Pairing(Frozen):
    """Two settings on the same sessions. A difference is the second's less the first's."""

    calls: tuple[int, int]
    same_verdicts: Estimate
    """Of the verdicts that both scored."""
    changed: list[str]
    """The sessions whose result differs, counting unscored as a result."""
    score_difference: Estimate
    error_difference: Estimate
    """In absolute error against the golden set. Below zero, the second is nearer."""

    @classmethod
    def of(
        cls, first: Sequence[Judgement], second: Sequence[Judgement], golden: Mapping[str, Golden]
    ) -> Self:
        others = {j.session: j for j in second}
        pairs = [(j, others[j.session]) for j in first]
        scores = [
            (a.score, b.score, golden.get(a.session))
            for a, b in pairs
            if a.score is not None and b.score is not None
        ]
        return cls(
            calls=(sum(a.calls for a, _ in pairs), sum(b.calls for _, b in pairs)),
            same_verdicts=share(_same_verdicts(a, b) for a, b in pairs),
            changed=[a.session for a, b in pairs if a.result != b.result],
            score_difference=_signed_mean([b - a for a, b, _ in scores]),
            error_difference=_signed_mean(
                [abs(b - gold.value) - abs(a - gold.value) for a, b, gold in scores if gold]
            ),
        )

    def rows(self) -> Rows:
        return [
            ("model calls", f"{self.calls[1]} against {self.calls[0]}"),
            ("sessions scored by both", str(self.score_difference.count)),
            ("results that differ", str(len(self.changed))),
            ("same verdicts", self.same_verdicts.as_share()),
            ("difference in score", self.score_difference.as_number(3)),
            ("difference in absolute error", self.error_difference.as_number(3)),
        ]


def _same_verdicts(first: Judgement, second: Judgement) -> tuple[int, int]:
    both = [(a.result, b.result) for a, b in zip(first.findings, second.findings, strict=True)]
    same = [a == b for a, b in both if "unscored" not in (a, b)]
    return sum(same), len(same)


def _signed_mean(differences: Sequence[float]) -> Estimate:
    return mean(differences, lowest=-1)  # The difference of two scores from 0 to 1 is at least -1.
