"""A suite's providers and its judge."""

from collections.abc import Sequence

from msgspec.structs import replace

from canary.diagnostics import Place, Problems
from canary.documents.references import find_code_folder, find_file
from canary.documents.suite import MODEL_PROVIDERS, ProviderSpec
from canary.documents.suite_source import SuiteSource
from canary.documents.yaml_document import DataPath
from canary.support.files import read_text
from canary.wording import phrase

# When a provider doubles as the judge, only these options carry over, not its prompt or sampling settings.
CONNECTION_OPTIONS = frozenset(
    {"base_url", "api_key_env", "headers", "azure_endpoint", "api_version", "api"}
    | {"timeout", "retries", "max_workers", "requests_per_minute", "price"}
)


def read_providers(source: SuiteSource) -> tuple[ProviderSpec, ...]:
    if "providers" not in source.document.data:
        return (ProviderSpec("echo", "echo", folder=source.document.folder),)
    by_key: dict[str, ProviderSpec] = {}
    for path, _ in source.items(("providers",)):
        provider = read_provider(source, path)
        if provider and by_key.setdefault(provider.key, provider) is not provider and source.is_valid(path):
            hint = "give each its own `label`, so that their results can be told apart"
            source.error(f"two providers have the key `{provider.key}`", path, hint)
    return tuple(by_key.values())


def read_judge(
    source: SuiteSource, providers: Sequence[ProviderSpec], needed_at: Place | None, of_policies: Sequence[ProviderSpec]
) -> ProviderSpec | None:
    if source.document.data.get("judge") is not None:
        return read_provider(source, ("judge",))
    if needed_at is None:
        return None
    if of_policies:
        return sole_judge(of_policies, source.problems)
    hint = "name one at the top of the suite, such as `judge: {name: anthropic, model: claude-haiku-4-5}`"
    if judge := borrow_judge(providers):
        source.problems.warn(f"the suite names no judge, so {judge.key} judges, its own replies too", needed_at, hint)
    elif source.is_valid(("providers",)):
        source.problems.error("this needs a judge, and the suite has none", needed_at, hint)
    return judge


def sole_judge(judges: Sequence[ProviderSpec], problems: Problems) -> ProviderSpec:
    """The judge of the included policies, for a file that names none. It is an error if they differ."""
    first, *others = judges
    for other in others:
        if (other.name, other.model, other.options) != (first.name, first.model, first.options):
            problems.error(phrase("judge.several", other=first.place and first.place.short), other.place)
    return first


def borrow_judge(providers: Sequence[ProviderSpec]) -> ProviderSpec | None:
    """The first model provider, as a judge."""
    for provider in providers:
        if provider.name in MODEL_PROVIDERS:
            options = {name: value for name, value in provider.options.items() if name in CONNECTION_OPTIONS}
            return replace(provider, options=options)
    return None


def read_provider(source: SuiteSource, path: DataPath) -> ProviderSpec | None:
    document, at = source.document, (*path, "options")
    if (name := source.get((*path, "name"))) is None:
        return None
    model = source.get((*path, "model")) or None
    options = {option: source.get((*at, option)) for option in source.get(at, ())}
    places = {option: document.place((*at, option)) for option in options}
    if model:
        places["model"] = document.place((*path, "model"))
    folder = document.folder
    if name in MODEL_PROVIDERS and options.pop("system_prompt_file", None) and not options.get("system_prompt"):
        options["system_prompt"] = _read_system_prompt(source, (*at, "system_prompt_file"))
    elif name == "fixture":
        for response, _ in source.items((*at, "responses")):
            source.regex((*response, "match"))
    elif name == "python" and (function := options.get("function")):
        folder = find_code_folder(function, document, (*at, "function"), source.access, source.problems)
    key = source.get((*path, "label")) or (f"{name}:{model}" if model else name)
    return ProviderSpec(name, key, model, options, folder, document.place(path), places)


def _read_system_prompt(source: SuiteSource, path: DataPath) -> str:
    if file := find_file(source.get(path), source.document, path, source.access, source.problems):
        with source.problems.collecting():
            if not (text := read_text(file)).strip():
                source.problems.warn(f"{file} is empty", source.document.place(path), "check that it is the right file")
            return text
    return ""
