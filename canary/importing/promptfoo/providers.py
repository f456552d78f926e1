"""promptfoo's providers as a suite's."""

import json
import re
import shlex
from typing import Any

from canary.documents.promptfoo.templates import UntranslatableError, rewritten
from canary.importing.promptfoo.bridge import Bridge
from canary.importing.promptfoo.config import ConfigValue, Project, is_file, split_function
from canary.importing.suite_text import RelativePath, UniqueNames, non_empty

# Services that speak OpenAI's protocol: the address, and the variable in which promptfoo looks for the key.
_COMPATIBLE = {
    "ollama": ("${OLLAMA_BASE_URL:-http://localhost:11434}/v1", None),
    "litellm": ("${LITELLM_API_BASE:-http://localhost:4000}", None),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "groq": ("https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    "togetherai": ("https://api.together.xyz/v1", "TOGETHER_API_KEY"),
    "deepseek": ("https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
    "mistral": ("https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
    "xai": ("https://api.x.ai/v1", "XAI_API_KEY"),
    "cerebras": ("https://api.cerebras.ai/v1", "CEREBRAS_API_KEY"),
    "perplexity": ("https://api.perplexity.ai", "PERPLEXITY_API_KEY"),
    "google": ("https://generativelanguage.googleapis.com/v1beta/openai", "GOOGLE_API_KEY"),
}
_AZURE = ("azure", "azureopenai")
_ROUTES = ("chat", "messages", "responses", "completion")
_OTHER_ROUTES = ("assistant", "embedding", "embeddings", "image", "realtime", "moderation", "agents", "live", "video")
_NOT_CHAT = re.compile(r"codex|claude-(?:code|agent-sdk)|chatkit")
_RENAMED = {
    **dict.fromkeys(("num_predict", "maxOutputTokens", "max_output_tokens", "maxTokens"), "max_tokens"),
    "topP": "top_p",
    "apiBaseUrl": "base_url",
    "apiKeyEnvar": "api_key_env",
    "apiVersion": "api_version",
    "passthrough": "extra_body",
    "maxRetries": "retries",
    "queryParams": "params",
}
_SHARED = ("temperature", "top_p", "max_tokens", "stop", "headers", "extra_body", "tool_choice", "retries")
_OWN = {
    "openai": ("seed", "frequency_penalty", "presence_penalty", "response_format", "reasoning_effort", "api_version"),
    "anthropic": ("top_k", "stop_sequences", "thinking", "effort"),
}
_WITHOUT_EFFECT = ("showThinking", "stream", "apiKeyRequired", "organization", "cost", "basePath")
_ENVIRONMENT = re.compile(r"\{\{\s*env\.(\w+)\s*(?:(?:\|\s*default\(|or\s)\s*['\"]([^'\"}]*)['\"]\s*\)?\s*)?\}\}")
_RESPONSE_PATH = re.compile(r"(?:return\s+)?(?:json|data)((?:\??\.\w+|(?:\?\.)?\[\d+\])*);?")


class ProviderImporter:
    def __init__(self, project: Project, bridge: Bridge) -> None:
        self._project, self._bridge = project, bridge
        self.tools: list[Any] = []
        self.todo: list[str] = []

    def read(self, written: ConfigValue) -> list[dict[str, Any]]:
        providers = [found for part in self._project.listed(written) if (found := self.one(part))]
        keys = UniqueNames()
        for provider in providers:
            key = provider.get("label") or ":".join(filter(None, (provider["name"], provider.get("model"))))
            if (label := keys.new(key)) != key:
                provider["label"] = label
        return providers

    def one(self, part: ConfigValue) -> dict[str, Any] | None:
        """Returns None, and adds a todo, if the provider has no equivalent."""
        name = part.value if isinstance(part.value, str) else part["id"].value
        if name is None and len(part.fields) == 1:
            ((name, part),) = part.fields.items()
        try:
            config = self._project.data(part["config"])
            provider = self._provider(str(name).strip(), part, config)
        except UntranslatableError as why:
            self._leave(f"the provider {name}", why, part)
            return None
        for key in ("transform", "prompts"):
            if part[key].value:
                self._leave(f"`{key}` of the provider {name}", "every case gets every provider's own reply", part[key])
        if isinstance(delay := part["delay"].value, int | float) and delay > 0:
            provider["options"] = provider.get("options", {}) | {"requests_per_minute": round(60_000 / delay, 3)}
        return (
            non_empty(name=provider["name"], model=provider.get("model"), label=str(part["label"].value or ""))
            | provider
        )

    def _leave(self, what: str, why: str | UntranslatableError, part: ConfigValue) -> None:
        self.todo.append(self._project.todo(what, why, part.place))

    def _provider(self, name: str, part: ConfigValue, config: ConfigValue) -> dict[str, Any]:
        vendor, _, rest = name.partition(":")
        if name == "echo":
            return {"name": "echo"}
        if vendor in ("http", "https"):
            return {"name": "http", "options": self._http(name if rest.startswith("//") else None, config)}
        if vendor == "exec":
            self._project.note("an `exec` provider gets the prompt and its options, but no third argument")
            command = f"{rest.strip()} {{prompt}} {shlex.quote(json.dumps({'config': config.value or {}}))}"
            return {"name": "command", "options": {"cmd": command, "cwd": RelativePath(self._project.folder)}}
        if vendor == "python" or split_function(name)[0].endswith(".py"):
            function = self._bridge.provider(name.removeprefix("python:"), part, config.value or {})
            return {"name": "python", "options": {"function": function}}
        route, _, model = rest.partition(":")
        is_known = vendor in ("openai", "anthropic", *_AZURE, *_COMPATIBLE)
        if not is_known or route in _OTHER_ROUTES or _NOT_CHAT.match(route):
            raise UntranslatableError("name your model or bot in `providers`; docs/providers.md lists the kinds")
        model = (model if route in _ROUTES else rest) or str(config["model"].value or "")
        kind = "anthropic" if vendor == "anthropic" else "openai"
        address, key = _COMPATIBLE.get(vendor, (None, None))
        options = non_empty(
            base_url=address, api_key_env=key, api=route in ("chat", "responses") and kind == vendor and route
        )
        options |= self._model_options(kind, config)
        if vendor in _AZURE:
            options["azure_endpoint"] = options.pop("base_url", "https://${AZURE_API_HOST}").removesuffix("/v1")
            options.setdefault("api_key_env", "AZURE_API_KEY")
        return non_empty(name=kind, model=_with_environment(model), options=options)

    def _model_options(self, kind: str, config: ConfigValue) -> dict[str, Any]:
        options: dict[str, Any] = {}
        for written, part in config.fields.items():
            key = _RENAMED.get(written, written)
            if key in ("tools", "functions"):
                self._read_tools(part)
            elif key == "apiKey":
                if named := re.fullmatch(r"\$\{(\w+)\}", str(_with_environment(part.value))):
                    options["api_key_env"] = named[1]
                else:
                    self._project.note("an `apiKey` is not copied into the suite; set it in the environment")
            elif key == "generationConfig":
                options |= self._model_options(kind, part)
            elif key == "apiHost":
                options["base_url"] = f"https://{_with_environment(part.value)}/v1"
            elif key == "reasoning" and kind == "openai" and part["effort"].value:
                options["reasoning_effort"] = part["effort"].value
            elif key == "max_completion_tokens":
                options["max_tokens"] = part.value
            elif key in (*_SHARED, *_OWN[kind], "base_url", "api_key_env"):
                options[key] = _with_environment(self._whole(part))
            elif key not in (*_WITHOUT_EFFECT, "model"):
                self._leave(
                    f"the option `{written}`", "if the API takes it, put it in the provider's `extra_body`", part
                )
        return options

    def _whole(self, part: ConfigValue, depth: int = 0) -> Any:
        """The value, with the files that it names read in."""
        part = self._project.data(part)
        if isinstance(part.value, dict) and depth < 2:
            return {key: self._whole(field, depth + 1) for key, field in part.fields.items()}
        return part.value

    def _read_tools(self, written: ConfigValue) -> None:
        self._project.note("every provider is offered the tools, and a case ends at the first call, as in promptfoo")
        for part in written.items:
            tool: Any = part.value.get("function", part.value) if isinstance(part.value, dict) else {}
            if is_file(part.value) and self._project.data(part) is not part:
                tools: list[Any] = list(map(RelativePath, self._project.files(part.value, part)))
            elif isinstance(tool, dict) and "name" in tool:
                parameters = tool.get("parameters") or tool.get("input_schema")
                tools = [non_empty(name=tool["name"], description=tool.get("description"), parameters=parameters)]
            else:
                self._leave("a tool", "only functions that are defined in YAML or JSON can be offered", part)
                continue
            self.tools += (each for each in tools if each not in self.tools)

    def _http(self, url: str | None, config: ConfigValue) -> dict[str, Any]:
        options: dict[str, Any] = non_empty(url=url and _with_slots(url))
        for written, part in config.fields.items():
            key = _RENAMED.get(written, written)
            if key in ("url", "method", "headers", "params", "body", "retries"):
                options[key] = _with_slots(self._whole(part))
            elif key not in ("transformResponse", "responseParser"):
                self._leave(f"the option `{written}`", "the http provider has none like it", part)
            elif found := _RESPONSE_PATH.fullmatch(str(part.value).strip()):
                options |= non_empty(response_path=found[1].replace("?.[", "[").replace("?", "").lstrip("."))
            elif part.value != "text":
                self._leave(f"`{written}`", "it is JavaScript; say where the reply stands with `response_path`", part)
        if "url" not in options:
            raise UntranslatableError("it has no `url`; write the request as the http provider's options")
        return options


def _with_environment(value: Any) -> Any:
    def reference(found: re.Match[str]) -> str:
        return f"${{{found[1]}}}" if found[2] is None else f"${{{found[1]}:-{found[2]}}}"

    if isinstance(value, dict):
        return {key: _with_environment(item) for key, item in value.items()}
    return _ENVIRONMENT.sub(reference, value) if isinstance(value, str) else value


def _with_slots(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_slots(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_slots, value))
    if not isinstance(value, str):
        return value
    # Drop the escaping filters, since the http provider escapes values itself.
    text = re.sub(r"\|\s*(?:dump|urlencode)\s*(?=\}\})", "", _with_environment(value))
    slots = {"prompt": "{prompt}", "sessionId": "{conversation_id}"}
    return rewritten(text, lambda name: slots.get(name, f"{{vars.{name}}}"))
