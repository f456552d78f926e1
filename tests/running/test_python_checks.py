"""What a check in Python may take and give back."""

import pytest


@pytest.fixture
def check(load, run, project):
    def check(body, parameters="output", **assertion):
        project.write("checks.py", f"def check({parameters}):\n    {body}\n")
        case = {"name": "a", "prompt": "one two three", "vars": {"word": 'say "two"'}}
        case["assertions"] = [{"type": "python", "value": "checks.py:check", **assertion}]
        (result,) = run(load([case], {"name": "echo"})).results
        return result.assertions[0]

    return check


@pytest.mark.parametrize(
    ("body", "threshold", "status", "said"),
    [
        ("return 0.9", None, "pass", "scored 0.9 against 0.7"),
        ("return 0.5, 'too curt'", None, "fail", "scored 0.5 against 0.7: too curt"),
        ("return 0.5", 0.5, "pass", "against 0.5"),
        ("return 3", 4, "fail", "scored 3"),
        ("return output.find('ne')", None, "error", "returned 1"),
        ("return 12.5", None, "error", "returned 12.5"),
        ("return float('nan')", 0.5, "error", "no score"),
        ("return True", 0.5, "error", "no score"),
        ("return {'pass': True, 'score': 0.1}", None, "pass", "True"),
        ("return {'pass': True, 'score': 0.1}", 0.5, "fail", "scored 0.1"),
        ("return {'pass': False, 'score': 0.9, 'reason': 'rude'}", 0.5, "fail", "rude"),
        ("return {'pass': 'false', 'score': 1.0}", None, "error", "returned"),
        ("return {}", None, "error", "returned"),
        ("assert 'two' in output", None, "pass", "every assert"),
        ("assert 'four' in output", None, "fail", "`assert 'four' in output` did not hold (checks.py:2)"),
        ("assert 'four' in output, 'no four'", None, "fail", "no four"),
        ("'four' in output", None, "error", "returned"),
        ("assert output\n    if 'four' in output:\n        return True", None, "error", "returned"),
    ],
)
def test_what_a_check_gives_back(check, body, threshold, status, said):
    result = check(body, **({} if threshold is None else {"threshold": threshold}))
    assert result.status == status
    assert said in result.message


def test_parameters_keep_their_types_and_take_variables(check):
    body = """return (limit, words, prompt, vars["word"]) == (3, ['say "two"'], output, words[0])"""
    assert check(body, "output, limit, words, prompt, vars", params={"limit": 3, "words": ["{word}"]}).passed


def test_a_mistyped_parameter_is_an_error(check):
    result = check("return True", "output, limit=1", params={"limt": 3})
    assert (result.status, "limt" in result.message) == ("error", True)


def test_asserts_that_python_skips_are_no_pass(project):
    project.write("checks.py", "def check(output):\n    assert False\n")
    case = {"name": "a", "prompt": "hi", "assertions": [{"type": "python", "value": "checks.py:check"}]}
    project.write("s.yaml", {"cases": [case]})
    done = project.run("run", "s.yaml", env={"PYTHONOPTIMIZE": "1"})
    assert (done.code, "PYTHONOPTIMIZE" in done.said) == (3, True)
