"""promptfoo's prompts as the `defaults` of a suite. Several become a matrix of files."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from canary.diagnostics import InputError
from canary.documents.history import is_chat
from canary.documents.jinja_prompts import template_names
from canary.documents.placeholders import structured
from canary.documents.promptfoo.templates import VARIABLE, UntranslatableError, is_template, rewritten
from canary.importing.promptfoo.config import CODE_SUFFIXES, ConfigValue, Project, is_file, split_function
from canary.importing.promptfoo.prompt_functions import MADE_BY_CODE, function_template
from canary.importing.suite_text import RelativePath, UniqueNames
from canary.language.source import SourceText
from canary.support.files import read_text

VARIANT = "prompt_variant"

_PATH = re.compile(r"[^\s{}]+\.(?:txt|md|j2|json|jsonl|ya?ml|csv|prompt|[cm]?[jt]s|py|sh|rb)(?::\w+)?")
_ELSEWHERE = re.compile(r"exec:|\w+://\S+$")
_SEPARATOR = re.compile(r"^---[ \t]*$", re.MULTILINE)


class _Prompt(NamedTuple):
    text: str
    file: Path | None = None
    """Set if a file holds only this prompt."""
    label: str = ""


@dataclass
class Prompts:
    keys: dict[str, Any] = field(default_factory=dict)
    """The keys to put in the suite's `defaults`."""
    variables: list[str] = field(default_factory=list)
    todo: list[str] = field(default_factory=list)
    bare: list[list[str]] = field(default_factory=list)
    """For each prompt that consists only of variables, their names."""


def read_prompts(project: Project) -> Prompts:
    written, found, prompts = project.config["prompts"], Prompts(), list[_Prompt]()
    if isinstance(written.value, dict) and not {"id", "raw"} & written.value.keys():
        parts = [ConfigValue(name, part.document, part.path) for name, part in written.fields.items()]
    else:
        parts = written.items or [ConfigValue("{{prompt}}", written.document)]
    for part in parts:
        try:
            own = list(_prompts_of(part, project))
            found.variables += [name for prompt in own for name in _variables(prompt)]
            found.bare += (_variables(prompt) for prompt in own if not VARIABLE.sub("", prompt.text).strip())
            prompts += own
        except UntranslatableError as why:
            found.todo.append(project.todo(f"the prompt {str(part.value)[:60]}", why, part.place))
    found.variables = list(dict.fromkeys(found.variables))
    found.keys = _keys(prompts, project) if prompts else {"prompt": "Write the prompt here."}
    return found


def _prompts_of(part: ConfigValue, project: Project) -> Iterator[_Prompt]:
    value = (part["raw"].value or part["id"].value) if isinstance(part.value, dict) else part.value
    if part["config"].value:
        raise UntranslatableError("a prompt has no `config` here; move that to a provider's options")
    if is_chat(value):
        value = json.dumps(value, ensure_ascii=False, indent=2)
    if not isinstance(value, str) or not value.strip():
        raise UntranslatableError("it is neither text nor a file")
    if not (is_file(value) or _PATH.fullmatch(value) or _ELSEWHERE.match(value)):
        yield _Prompt(value.strip(), label=str(part["label"].value or ""))
        return
    source, function = split_function(value)
    if source.endswith(".py") and function:
        text = function_template(read_text(project.files(source, part)[0]), function)
        project.note(f"the text of the prompts in {source} is copied, so later changes there do not reach the suite")
        yield _Prompt(text.strip(), label=function)
        return
    if source.endswith(CODE_SUFFIXES) or (_ELSEWHERE.match(value) and not is_file(value)):
        raise UntranslatableError(MADE_BY_CODE)
    for file in project.files(value, part):
        text, suffix = read_text(file).replace("\r\n", "\n"), file.suffix.lower()
        if suffix == ".csv":
            raise UntranslatableError("save each of the table's prompts as a file")
        pieces = _SEPARATOR.split(text) if suffix == ".txt" else text.split("\n") if suffix == ".jsonl" else [text]
        for piece in filter(str.strip, pieces):
            yield _Prompt(piece.strip(), file if len(pieces) == 1 else None, file.stem)


def _variables(prompt: _Prompt) -> list[str]:
    try:
        names = template_names(SourceText.standalone(prompt.text))
    except InputError as error:
        raise UntranslatableError(error.diagnostics[0].message) from None
    if "_conversation" in names:
        raise UntranslatableError("`_conversation` joins tests; write them as the `turns` of one case")
    if "env" in names:
        raise UntranslatableError("a prompt cannot read the environment here; use a variable")
    return names


def _keys(prompts: list[_Prompt], project: Project) -> dict[str, Any]:
    first = prompts[0]
    if len(prompts) == 1 and not first.file and not is_chat(structured(first.text)):
        literal = VARIABLE.sub("", first.text)
        if "{" not in literal and not is_template(literal):
            return {"prompt": rewritten(first.text, lambda name: f"{{{name}}}")}
        return {"prompt": first.text, "prompt_syntax": "jinja"}
    names = UniqueNames()
    files = list(dict.fromkeys(prompt.file or _saved(prompt, names, project) for prompt in prompts))
    if len(files) == 1:
        return {"prompt_file": RelativePath(files[0]), "prompt_syntax": "jinja"}
    folder = Path(os.path.commonpath([file.resolve().parent for file in files]))
    variants = [file.resolve().relative_to(folder).as_posix() for file in files]
    path = RelativePath(folder / f"{{{VARIANT}}}")
    return {"prompt_file": path, "prompt_syntax": "jinja", "matrix": {VARIANT: variants}}


def _saved(prompt: _Prompt, names: UniqueNames, project: Project) -> Path:
    name = names.new(re.sub(r"\W+", "-", prompt.label).strip("-")[:60] or "prompt")
    suffix = ".json" if is_chat(structured(prompt.text)) else ".txt"
    return project.write(project.beside("-prompts") / f"{name}{suffix}", prompt.text + "\n").path
