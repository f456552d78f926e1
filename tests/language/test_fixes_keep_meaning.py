"""Every fix that is offered for a mistaken sentence is applied, and held to what its author meant."""

from pathlib import Path

import pytest

from canary.diagnostics import InputError
from canary.documents.policy_loader import parse_policy
from canary.documents.yaml_document import load_document
from canary.engine.checker import check_example

MISTAKES = load_document(Path(__file__).with_name("mistakes.yaml")).data


def native(step):
    if isinstance(step, dict):
        ((role, content),) = step.items()
        return {"type": "message", "role": role, "content": content}
    tool, args, others = (*([step] if isinstance(step, str) else step), {}, {})[:3]
    return {"type": "tool_call", "tool": tool, "args": args, **others}


def means_it(sentence, mistake):
    (rule,) = parse_policy(sentence, "p.policy").ruleset.rules
    forbidden, allowed = (check_example(rule, (), map(native, mistake[key]))[1] for key in ("forbids", "allows"))
    return bool(forbidden) and not any(each.is_unchecked for each in forbidden) and not allowed


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake["typed"])
def test_a_fix_forbids_what_its_author_meant_to(mistake):
    with pytest.raises(InputError) as caught:
        parse_policy(mistake["typed"], "p.policy")
    (found,) = caught.value.diagnostics
    assert len(found.fixes) == mistake.get("readings", 1)
    shown = [line.strip() for line in found.hint.splitlines() if line.startswith("  ")]
    assert any(means_it(sentence, mistake) for sentence in [fix.text for fix in found.fixes] or shown[:1])
