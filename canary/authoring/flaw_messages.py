"""Turns the flaws that the prover finds into diagnostics."""

from collections.abc import Sequence

from canary.authoring.consistency import Flaw
from canary.diagnostics import Diagnostic, diagnostic, warning
from canary.language import ir
from canary.support.redaction import Excerpt, excerpt
from canary.wording import Phrase, phrase


def describe(flaw: Flaw, case: str | None = None) -> Diagnostic:
    """`case` names the suite's case, for a flaw that only some cases have."""
    rule, causes, rules = flaw.rule, flaw.causes, _lines(flaw.causes)
    about = "reply" if isinstance(rule.body, ir.ReplyCheck) else "trace"
    subject = phrase(f"lint.subject.{about}")
    if flaw.kind == "contradiction":
        warns = any(cause.severity != "error" for cause in causes)
        problem = phrase("lint.unsatisfiable", case=case, subject=subject, warns=warns)
        if len(causes) > 1:
            problem = phrase("lint.contradiction", **problem.values, number=len(causes), rules=rules)
        return diagnostic(problem, rule.place, _pairing_hint(causes), "warning" if warns else "error")
    if flaw.kind == "repeated":
        return warning(phrase("lint.repeated", rule=_text(rule), rules=rules), rule.place)
    if flaw.kind == "implied":
        return warning(phrase("lint.implied", rule=_text(rule), rules=rules, subject=subject), rule.place)
    if flaw.step is None:
        return warning(phrase(f"lint.always_holds.{about}"), rule.place, _pairing_hint([rule]))
    return _ruled_out(rule, flaw.step, causes)


def _ruled_out(rule: ir.Rule, step: ir.StepPattern, causes: Sequence[ir.Rule]) -> Diagnostic:
    if not causes and isinstance(step, ir.Call):
        if isinstance(step.where, ir.Not):
            return warning(phrase("lint.always_met", condition=Excerpt(step.where.operand)), rule.place)
        return warning(phrase("lint.never_met", condition=Excerpt(step.where)), rule.place)
    if not any(cause is rule for cause in causes):
        return warning(phrase("lint.already_ruled_out", step=_doing(step), rules=_lines(causes)), rule.place)
    ban = ir.Never(step) if isinstance(step, ir.Call) and step.outcome != "failed" else None
    problem = phrase("lint.rules_out", step=_doing(step), ban=ban)
    if len(causes) > 1:
        problem = phrase("lint.rule_out_together", **problem.values, number=len(causes), rules=_lines(causes))
    return warning(problem, rule.place, _pairing_hint(causes))


def _pairing_hint(rules: Sequence[ir.Rule]) -> Phrase | None:
    for rule in rules:
        match rule.body:
            case ir.Precedence() | ir.Ban() | ir.Response() as link if link.same == ir.Same():
                if len({side.tools for side in (link.act, link.event) if isinstance(side, ir.Call)}) > 1:
                    return phrase("lint.same_arguments")
    return None


def _doing(step: ir.StepPattern) -> Phrase:
    if isinstance(step, ir.Message):
        return phrase(f"lint.step.message.{step.role}", texts=Excerpt(phrase("lint.texts", texts=step.quoted_texts)))
    return phrase("lint.step.call", failed=isinstance(step, ir.Call) and step.outcome == "failed", act=Excerpt(step))


def _lines(rules: Sequence[ir.Rule]) -> list[str]:
    return [f"{rule.place.short + ': ' if rule.place else ''}{_text(rule)}" for rule in rules]


def _text(rule: ir.Rule) -> str:
    return excerpt(" ".join(rule.text.split()))
