"""Putting the suite together, and the files that go beside it."""

from pathlib import Path
from typing import Any

from canary.diagnostics import InputError, Place
from canary.documents.promptfoo.assertions import SCORED_OTHERWISE
from canary.documents.suite import MODEL_PROVIDERS
from canary.documents.suite_providers import CONNECTION_OPTIONS
from canary.importing.promptfoo.bridge import Bridge
from canary.importing.promptfoo.cases import CaseImporter
from canary.importing.promptfoo.config import CODE_SUFFIXES, Project, load_config_value
from canary.importing.promptfoo.prompts import read_prompts
from canary.importing.promptfoo.providers import ProviderImporter
from canary.importing.suite_text import RelativePath, UniqueNames, non_empty, suite_text

MAX_CASES_IN_ONE_FILE = 30

_UNSUPPORTED = {
    "redteam": "attacks are not generated here; import the file that `promptfoo redteam generate` writes",
    "extensions": "a suite has no hooks; do that work before and after `llm-canary run`",
    "nunjucksFilters": "they are JavaScript; use Jinja's filters",
}
_DEFAULTS_ORDER = ("prompt", "prompt_file", "prompt_syntax", "matrix", "vars", "var_files", "context", "tools")
_JUDGED = SCORED_OTHERWISE - {"similar", "context-faithfulness"}


def import_promptfoo(file: Path, output: Path) -> Project:
    """Runs none of the project's code, and writes nothing: the files are in `written`."""
    if file.suffix.lower() in CODE_SUFFIXES:
        raise InputError("a configuration that is code cannot be read", Place(str(file)), "export it as YAML or JSON")
    config = load_config_value(file)
    if not {"prompts", "tests", "scenarios", "targets", "redteam", "defaultTest"} & config.fields.keys():
        hint = "name a promptfooconfig.yaml, which has `prompts` and `tests`"
        raise InputError("this is no promptfoo configuration", Place(str(file)), hint)
    project = Project(config, output)
    bridge, prompts = Bridge(project), read_prompts(project)
    providers = ProviderImporter(project, bridge)
    written_providers = config["providers"] if config["providers"].value else config["targets"]
    tested = providers.read(written_providers)
    if not written_providers.items:
        providers.todo.append(
            project.todo("`providers`", "there are none; name your model or bot", Place(str(file), 1))
        )
    reader = CaseImporter(project, bridge, prompts)
    cases = list(reader.cases())
    judge = _judge(reader, providers, tested, project) if reader.checks.kinds & _JUDGED else None
    defaults = _defaults(reader, prompts.keys, providers, project)
    todo = [*providers.todo, *prompts.todo, *defaults.pop("todo", ())]
    todo += (project.todo(f"`{key}`", why, config[key].place) for key, why in _UNSUPPORTED.items() if config[key].value)
    if config["env"].value:
        project.note("`env` is not copied into the suite; set those variables in the environment")
    suite = non_empty(
        name=" ".join(str(config["description"].value or "").split())[:100],
        providers=tested,
        judge=judge,
        defaults=defaults | non_empty(todo=todo),
        **_laid_out(cases, project),
    )
    heading = f"Imported from {RelativePath(file).seen_from(output.parent)}."
    heading += "\nA case with a `todo` cannot pass: do what it says, and then remove it." * bool(project.left)
    bridge.finish()
    project.write(output, suite_text(suite, output.parent, heading))
    return project


def _defaults(
    reader: CaseImporter, prompt: dict[str, Any], providers: ProviderImporter, project: Project
) -> dict[str, Any]:
    defaults = reader.defaults | prompt | non_empty(matrix=prompt.get("matrix", {}) | reader.defaults.get("matrix", {}))
    if reader.lacking:
        defaults["vars"] = dict.fromkeys(sorted(reader.lacking), "") | defaults.get("vars", {})
        project.note(f"as in promptfoo, these are empty where a test gives none: {', '.join(sorted(reader.lacking))}")
    if "context" in reader.defined and any(kind.startswith("context-") for kind in reader.checks.kinds):
        defaults["context"] = "{context}"
        if "context" not in {*defaults.get("var_files", ()), *defaults.get("matrix", ())}:
            defaults["vars"] = {"context": ""} | defaults.get("vars", {})
    repeat = project.config["evaluateOptions"]["repeat"].value
    defaults |= non_empty(tools=providers.tools, stop_at_tool_call=bool(providers.tools), repeat=repeat != 1 and repeat)
    return {key: defaults[key] for key in _DEFAULTS_ORDER if key in defaults} | defaults


def _judge(
    reader: CaseImporter, providers: ProviderImporter, tested: list[dict[str, Any]], project: Project
) -> dict[str, Any]:
    graders = [grader["text"] if grader["text"].value else grader for grader in reader.checks.graders]
    if len({repr(grader.value) for grader in graders}) > 1:
        project.note("a suite has one judge, so the first grading provider that is named judges all")
    if (first := next((each for grader in graders for each in project.listed(grader)), None)) and (
        named := providers.one(first)
    ):
        return named
    model: dict[str, Any] = next(
        (provider for provider in tested if provider["name"] in MODEL_PROVIDERS), {"name": "openai"}
    )
    options = {key: value for key, value in model.get("options", {}).items() if key in CONNECTION_OPTIONS}
    project.note(
        f"no grading provider is named, so {model.get('model') or model['name']} judges; change that in `judge`"
    )
    return non_empty(name=model["name"], model=model.get("model"), options=options)


def _laid_out(cases: list[tuple[str, dict[str, Any]]], project: Project) -> dict[str, Any]:
    """If there are many tests, keeps them split into the same files as in the project."""
    by_file: dict[str, list[dict[str, Any]]] = {}
    for file, case in cases:
        stays = len(cases) <= MAX_CASES_IN_ONE_FILE or any(name.endswith("_file") for name in case.get("matrix", ()))
        by_file.setdefault(project.config.document.file if stays else file, []).append(case)
    own, folder, names = by_file.pop(project.config.document.file, []), project.beside("-cases"), UniqueNames()
    included = [
        project.write(folder / f"{names.new(Path(file).stem)}.yaml", suite_text({"cases": listed}, folder))
        for file, listed in by_file.items()
    ]
    return {"include": included, "cases": own}
