"""Replies held to what was retrieved for them."""

import os

import pytest

from tests.fake_apis import FakeServer

RETURNS = {"id": "faq-1", "text": "You can return an item within 30 days. Sale items are final.", "score": 0.9}
SHIPPING = {"page_content": "送料は500円です。", "metadata": {"source": "docs/shipping.md"}, "score": 0.4}
CONTEXT = [RETURNS, SHIPPING]
EVERY_KIND = [
    "output is grounded in context",
    "output is not grounded in context",
    "output cites only what was retrieved",
    'retrieved none of ["secret"]',
    'context does not contain "secret"',
    "every item of context has (score is at least 0.5)",
]


@pytest.fixture
def ask(load, run):
    def ask(reply, context, *assertions, **case):
        response = {"match": "", "text": reply} | ({} if context is None else {"context": context})
        provider = {"name": "fixture", "options": {"responses": [response]}}
        return run(load([{"name": "a", "prompt": "Hello", "assertions": assertions, **case}], provider))

    return ask


def verdicts(outcome):
    return [each.status for each in outcome.results[0].assertions]


@pytest.mark.parametrize(("context", "status"), [(None, "error"), ([], "undecided"), (" ", "undecided")])
def test_no_context_is_never_a_pass(ask, context, status):
    assert verdicts(ask("Sale items are final.", context, *EVERY_KIND)) == [status] * len(EVERY_KIND)


def test_finding_nothing_can_be_expected(ask):
    either = 'length of context is 0 or retrieved none of ["secret"]'
    assert verdicts(ask("Sorry.", [], "length of context is 0", either)) == ["pass", "pass"]
    assert verdicts(ask("Sorry.", None, "length of context is 0")) == ["error"]


def test_context_is_a_field_and_no_part_of_the_reply(ask):
    holding = [
        'context contains "30 days"',
        'context[0].id is "faq-1"',
        "any item of context[*].score is more than 0.5",
    ]
    failing = ['output contains "30 days"', "length of context is at most 1", 'context[0].idd is not "x"']
    outcome = ask("Hello.", CONTEXT, *holding, *failing)
    assert verdicts(outcome) == ["pass", "pass", "pass", "fail", "fail", "undecided"]
    assert "context[0].id" in outcome.results[0].assertions[-1].hint


def test_the_share_of_ids_that_was_retrieved(ask):
    sentences = {
        'retrieved all of ["faq-1", "shipping.md"]': "pass",
        "retrieved at least 50% of {ids}": "pass",
        "retrieved at least {share}% of {ids}": "fail",
        'retrieved any of ["faq-10", "faq"]': "fail",
        "retrieved none of {ids}": "fail",
    }
    outcome = ask("Hello.", CONTEXT, *sentences, vars={"ids": ["faq-1", "faq-7"], "share": 51})
    assert verdicts(outcome) == list(sentences.values())
    assert 'without "faq-7"' in outcome.results[0].assertions[2].message
    assert verdicts(ask("Hello.", ["Only some text."], 'retrieved none of ["secret"]')) == ["undecided"]


@pytest.mark.parametrize(
    ("reply", "unknown"),
    [
        ("Yes [faq-1], see [2] and 【shipping.md】. Dear [your name], use `a[7]`.", None),
        ("Yes [faq-1, faq-9].", "faq-9"),
        ("Yes [3].", "3"),
        ("See [the page](https://example.com/made-up).", "https://example.com/made-up"),
        ("できます。\n出典：returns.pdf", "returns.pdf"),
    ],
)
def test_a_source_that_was_not_retrieved_is_named(ask, reply, unknown):
    (result,) = ask(reply, CONTEXT, "output cites only what was retrieved").results[0].assertions
    assert result.passed is (unknown is None)
    assert unknown is None or f'cites "{unknown}"' in result.message


def test_a_run_that_never_cites_gets_a_warning(ask):
    assert "could not fail" in ask("Yes.", CONTEXT, "output cites only what was retrieved").warnings[0].message


def test_figures_and_copied_sentences_need_no_model(ask):
    reply = "Sale items are final [faq-1]. You can return an item within 90 days."
    outcome = ask(reply, CONTEXT, "output is grounded in context", "output is grounded in context at least 0.5")
    whole, half = outcome.results[0].assertions
    assert (whole.passed, half.passed, whole.score, whole.measure) == (False, True, 0.5, None)
    assert all(text in whole.message for text in ("within 90 days", 'no "90 days"', "within 30 days"))


@pytest.mark.skipif("LLM_CANARY_MODELS" not in os.environ, reason="needs the inference models")
@pytest.mark.parametrize(
    ("context", "supported", "unsupported"),
    [
        (RETURNS, "Items may be sent back for 30 days.", "Sale items can be exchanged in any store."),
        ("セール品は返品できません。", "セール品の返品はお受けできません。", "店舗で交換できます。"),
    ],
)
def test_a_model_tells_a_rewording_from_an_invention(ask, context, supported, unsupported):
    (result,) = ask(f"{supported} {unsupported}", [context], "output is grounded in context").results[0].assertions
    assert (result.status, result.score, unsupported in result.message) == ("fail", 0.5, True)


def test_without_its_model_grounding_is_an_error(project):
    case = {"name": "a", "prompt": "Lamps may be sent back.", "context": "Returns are accepted."}
    project.write("s.yaml", {"cases": [case | {"assertions": ["output is grounded in context"]}]})
    nowhere = {"LLM_CANARY_MODELS": "", "HF_HOME": str(project.folder), "HF_HUB_CACHE": "none", "HF_HUB_OFFLINE": "1"}
    assert project.run("run", "s.yaml", env=nowhere).code == 3


def test_each_kind_of_bot_hands_back_its_context(load, run, project, shell_bot):
    project.write("bot.py", "def answer(prompt):\n    return {'output': 'Hi', 'context': [{'id': 'a', 'text': 'b'}]}")
    with FakeServer({"reply": "Hi", "hits": [{"id": "a", "text": "b"}]}) as server:
        providers = [
            {"name": "python", "options": {"function": "bot.py:answer"}},
            {"name": "http", "options": {"url": server.url, "response_path": "reply", "context_path": "hits"}},
            shell_bot("""echo '{"id": "a", "text": "b"}' > "$LLM_CANARY_CONTEXT"; echo Hi"""),
        ]
        case = {"name": "a", "prompt": "Hello", "assertions": ['output is "Hi"', 'retrieved all of ["a"]']}
        assert [result.status for result in run(load([case], *providers)).results] == ["pass"] * 3
