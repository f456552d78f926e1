"""Calling a check that is the user's own function, and reading what it gives back."""

import ast
import inspect
import json
import math
import sys
import textwrap
import traceback
from collections.abc import Callable, Iterator
from decimal import Decimal
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from canary.engine.observed import Observed
from canary.engine.reply_conditions import Opinion, unavailable
from canary.language import ir
from canary.language.values import Logged
from canary.support.redaction import excerpt
from canary.support.user_code import call_function, describe_error, load_function
from canary.wording import phrase

TIMEOUT_SECONDS = 60
DEFAULT_THRESHOLD = Decimal("0.7")

_VERDICT_KEYS = ("pass", "passed", "pass_")


async def run_check(test: ir.PythonCheck, observed: Observed) -> Opinion:
    function = load_function(test.function, Path(test.folder))
    offered = {
        "prompt": observed.question,
        "vars": dict(observed.variables),
        "context": observed.context,
        "steps": None if observed.steps is None else [step.own_fields() for step in observed.steps],
    }
    try:
        names = list(inspect.signature(function).parameters)[1:]
        arguments = {name: offered[name] for name in names if name in offered} | json.loads(test.params_json)
        returned = await call_function(function, observed.output, timeout=TIMEOUT_SECONDS, **arguments)
    except AssertionError as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(last.filename).name}:{last.lineno}"
        reason = excerpt(str(error)) or phrase("reply.function_assert", line=excerpt(last.line or ""), where=where)
        return Opinion(False, phrase("reply.function_failed", function=test.function, reason=reason))
    except Exception as error:
        crash = describe_error(error)
        return unavailable(phrase("reply.unavailable.function_raised", function=test.function, error=crash))
    if returned is None and test.threshold is None and _only_asserts(function):
        if sys.flags.optimize:
            return unavailable(phrase("reply.unavailable.asserts_off", function=test.function))
        return Opinion(True, phrase("reply.function_asserts_held", function=test.function))
    return _read_return(test, returned)


def _only_asserts(function: Callable[..., Any]) -> bool:
    """In any other function, None is a forgotten `return`."""
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    except (OSError, TypeError, SyntaxError):
        return False
    nodes = list(_own_nodes(definition))
    if any(isinstance(node, ast.Return) and node.value for node in nodes):
        return False
    raised_or_called = [node.exc for node in nodes if isinstance(node, ast.Raise) and node.exc]
    raised_or_called += (node.func for node in nodes if isinstance(node, ast.Call))
    return any(isinstance(node, ast.Assert) for node in nodes) or any(
        "assert" in ast.unparse(node).lower() for node in raised_or_called
    )


def _own_nodes(parent: ast.AST) -> Iterator[ast.AST]:
    for node in ast.iter_child_nodes(parent):
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node
            yield from _own_nodes(node)


def _read_return(test: ir.PythonCheck, returned: Any) -> Opinion:
    passed, score, reason = _parts(returned)
    threshold = test.threshold
    is_score = isinstance(score, Real) and not isinstance(score, bool) and -math.inf < float(score) < math.inf
    # With no threshold, a whole number may as well be a count or a position, so only a share is taken for a score.
    if threshold is None and passed is None and is_score and not isinstance(score, Integral) and 0 <= score <= 1:
        threshold = DEFAULT_THRESHOLD
    if not (_is_truth(passed) if threshold is None else is_score and (passed is None or _is_truth(passed))):
        code = "reply.unavailable.function_result" if test.threshold is None else "reply.unavailable.function_score"
        return unavailable(phrase(code, function=test.function, value=Logged(returned)))
    verdict = passed is None or bool(passed)
    said = excerpt(str(reason or ""), 600) or None
    if threshold is not None and verdict:
        verdict = float(score) >= float(threshold)
        figures = {"score": f"{float(score):g}", "threshold": threshold}
        detail = phrase("reply.function_scored", function=test.function, reason=said, **figures)
    elif said:
        detail = phrase("reply.function_said", reason=said)
    else:
        detail = phrase("reply.function_returned", function=test.function, value=str(verdict))
    return Opinion(verdict, detail, float(score), test.function) if is_score else Opinion(verdict, detail)


def _parts(returned: Any) -> tuple[Any, Any, Any]:
    """The verdict, the score and the reason, each None if it is not given."""
    if isinstance(returned, dict):
        passed = next((returned[key] for key in _VERDICT_KEYS if key in returned), None)
        return passed, returned.get("score"), returned.get("reason")
    first, reason = returned if isinstance(returned, tuple) and len(returned) == 2 else (returned, None)
    return (first, None, reason) if _is_truth(first) else (None, first, reason)


def _is_truth(value: Any) -> bool:
    """numpy's boolean is `bool` by name alone."""
    return type(value).__name__ in ("bool", "bool_")
