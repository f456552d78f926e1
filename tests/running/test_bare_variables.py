"""`{name}` outside quotes in a sentence."""

import pytest

from canary.diagnostics import InputError

VALUES = {"n": 2, "share": 0.25, "word": 'a" or "b', "words": ["x", "y"], "tool": "search", "wide": "１,０００"}


def case(*assertions, **more):
    return [{"name": "a", "prompt": "Hello", "vars": VALUES, "assertions": assertions, **more}]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("latency is at most {n} seconds", "latency is at most 2 seconds"),
        ("latency is at most {wide}ms", "latency is at most 1000ms"),
        ("cost is at most ${share}", "cost is at most $0.25"),
        ('output is similar to "{word}" at least {share}', 'output is similar to "a\\" or \\"b" at least 0.25'),
        ("output contains {word}", 'output contains "a\\" or \\"b"'),
        ("output contains none of {words}", 'output contains none of ["x", "y"]'),
        ("call {tool} at most {n} times", 'call "search" at most 2 times'),
        ("warn: total steps is at most {n}", "warn: total steps is at most 2"),
        ("call lookups at most {n} times", "call get or search at most 2 times"),
        ("search の呼び出しは {n} 回まで", "call search at most 2 times"),
    ],
)
def test_it_means_what_its_value_would(load, written, meant):
    first, second = load(case("define lookups as get or search", written, meant)).cases[0].assertions
    assert (first.body, first.severity) == (second.body, second.severity)
    assert "{" not in first.text


def test_each_row_has_its_own_number(load, run, project):
    project.write("rows.csv", "id,most\nroomy,5\ntight,4\n")
    results = run(load(case("length of output is at most {most}", dataset="rows.csv"))).results
    assert [result.status for result in results] == ["pass", "fail"]


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("call search at most {word} times", "{word} stands where a number belongs"),
        ("call search at most {nn} times", "no such variable"),
        ('output is similar to "x" at least {n}', "from 0 to 1"),
        ("call search at most {n} tmes", "times"),
        ("output contains any of {word}", "list"),
    ],
)
def test_what_is_no_number_is_refused_before_the_run(load, written, said):
    with pytest.raises(InputError) as caught:
        load(case(written))
    assert said in "\n".join(map(str, caught.value.diagnostics))
