"""Turns a Python prompt function that only fills in a text into a template. The code is parsed, never run."""

import ast
import json
from typing import Any

from canary.documents.history import is_chat
from canary.documents.promptfoo.templates import UntranslatableError, is_template

MADE_BY_CODE = "code makes it; save its text as a `prompt_file`, or call the code from a python bot"


def function_template(source: str, name: str | None) -> str:
    try:
        module = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        raise UntranslatableError("its file is not valid Python") from None
    functions = [node for node in module.body if isinstance(node, ast.FunctionDef) and node.name == name]
    if len(functions) != 1 or len(functions[0].args.args) != 1 or functions[0].decorator_list:
        raise UntranslatableError(MADE_BY_CODE)
    function = functions[0]
    scope: dict[str, Any] = {function.args.args[0].arg: _Context(function.args.args[0].arg)}
    for statement in function.body[ast.get_docstring(function) is not None :]:
        match statement:
            case ast.Assign([ast.Name(target)], value):
                scope[target] = _value(value, scope)
            case ast.Return(ast.expr() as value):
                made = _value(value, scope)
                return json.dumps(made, ensure_ascii=False, indent=2) if is_chat(made) else _text(made)
            case _:
                break
    raise UntranslatableError(MADE_BY_CODE)


class _Context(str):
    """The name of the function's argument. Formatting it into a text means the variable of that name."""


_VARIABLES = object()


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise UntranslatableError(MADE_BY_CODE)
    return f"{{{{ {value} }}}}" if isinstance(value, _Context) else value


def _value(node: ast.expr | None, scope: dict[str, Any]) -> Any:
    match node:
        case ast.Constant(str(text)):
            return f"{{% raw %}}{text}{{% endraw %}}" if is_template(text) or text.endswith("{") else text
        case ast.Name(name) if name in scope:
            return scope[name]
        case ast.JoinedStr(pieces):
            return "".join(_text(_value(piece, scope)) for piece in pieces)
        case ast.FormattedValue(value, -1, None):
            return _value(value, scope)
        case ast.BinOp(left, ast.Add(), right):
            return _text(_value(left, scope)) + _text(_value(right, scope))
        case ast.List(items):
            return [_value(item, scope) for item in items]
        case ast.Dict(keys, values):
            return {_text(_value(key, scope)): _text(_value(v, scope)) for key, v in zip(keys, values, strict=True)}
        case ast.Subscript(holder, ast.Constant(str(key))) if key.isidentifier():
            if (held := _value(holder, scope)) is _VARIABLES:
                return f"{{{{ {key} }}}}"
            if isinstance(held, _Context) and key == "vars":
                return _VARIABLES
    raise UntranslatableError(MADE_BY_CODE)
