"""A trial on stored steps gives the verdict of the log itself, or none."""

import random
from collections import Counter

from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from msgspec import structs

from canary.auditing.report import build_report
from canary.auditing.tally import Auditor
from canary.auditing.whole_steps import unpacked
from canary.documents.policy_loader import load_policy, parse_policy
from canary.language.syntax import sentence
from canary.server.policy_text import file_name, portable_text
from canary.server.store.outlines import outline_of
from canary.server.store.traces import StoredTrace
from canary.server.trial import Audited, AuditedRun, try_policy
from canary.support.access import Access
from canary.support.redaction import Redactor
from canary.traces.step import Segment
from tests.engine.helpers import steps_of
from tests.language.strategies import random_trace, rules

UNRELATED = "never call something_else"
PATTERNS = (r"\bx\b", r"\b2\b", "(?i)yes", r'"k": \w+', "get_a", "denied|ERROR")


def audited(policy, trace, **options):
    auditor = Auditor(policy, **options)
    auditor.check([Segment("t", steps_of(trace))], "log")
    return auditor.tally


def as_stored(trace, chance):
    """Its result under another policy, and each way in which a server may have its steps."""
    tally = audited(parse_policy(UNRELATED, "rules.policy"), trace, timelines=True, whole_steps=True)
    whole = unpacked(tally.kept_steps()[0])
    return tally.traces[0], {
        "whole": whole,
        "masked": whole.masked_by(Redactor(patterns=[chance.choice(PATTERNS)])),
        "cut": structs.replace(whole, steps=whole.steps[: chance.randrange(len(trace))]),
        "outline": outline_of(tally.traces[0].timeline),
    }


def tried(policy, result, kept):
    stored = StoredTrace(1, 1, 0, "", "log", "t", result.steps, 3, True, b"")
    return try_policy(policy, [AuditedRun(UNRELATED, False, [], [Audited(stored, result, kept.packed())])], Access(), 0)


def test_a_trial_never_contradicts_the_log():
    seen = Counter()

    @settings(max_examples=80, phases=[Phase.generate])
    @given(rules, st.integers())
    def agree(rule, seed):
        chance, policy = random.Random(seed), parse_policy(sentence(rule), "rules.policy")
        for trace in (random_trace(chance) for _ in range(4)):
            wanted = "pass" if build_report(audited(policy, trace), policy).passed else "fail"
            result, forms = as_stored(trace, chance)
            for form, kept in forms.items():
                (retried,) = tried(policy, result, kept).traces
                assert retried.verdict in (wanted, "undecided"), (form, sentence(rule), trace, kept)
                seen[form, retried.verdict] += 1

    agree()
    assert not seen["whole", "undecided"]
    # Saying nothing would never be wrong.
    assert all(seen[form, "fail"] > 10 for form in ("masked", "cut", "outline")), seen
    assert all(seen[form, "pass"] > 50 for form in ("masked", "outline")), seen


def test_a_policy_of_several_files_comes_as_one_text_with_the_same_meaning(project):
    definitions = ["define writes as refund or wipe", "define cap as 500", 'define time zone as "Asia/Tokyo"']
    project.write("shared.yaml", {"rules": definitions})
    own = ["call writes only where amount is at most the cap", "call book only where day is after today"]
    policy = load_policy(project.write("main.yaml", {"include": "shared.yaml", "rules": own}))
    text = portable_text(policy, Redactor())
    assert parse_policy(text, file_name(text)).ruleset.rules == policy.ruleset.rules
