"""OpenAI, Azure OpenAI and compatible servers: where to ask, and through which of the two APIs."""

from dataclasses import replace
from urllib.parse import quote

from canary.providers.endpoint import Endpoint, Service, find_endpoint
from canary.providers.model_api import ModelProvider
from canary.providers.openai_chat import ChatProtocol
from canary.providers.openai_responses import CHAT_OPTIONS, ResponsesProtocol, only_chat_takes
from canary.providers.settings import Settings

DEFAULT_MODEL = "gpt-6-luna"

_OPENAI = Service(
    "base_url", "OPENAI_BASE_URL", "https://api.openai.com/v1", ("OPENAI_API_KEY",), "OPENAI_CUSTOM_HEADERS"
)
_AZURE = Service("azure_endpoint", "AZURE_OPENAI_ENDPOINT", "", ("AZURE_OPENAI_API_KEY",), "OPENAI_CUSTOM_HEADERS")


class OpenAIProvider(ModelProvider):
    def __init__(self, settings: Settings) -> None:
        model = settings.text("model") or DEFAULT_MODEL
        on_azure = settings.tree("azure_endpoint") is not None
        endpoint = _azure_endpoint(settings, model) if on_azure else find_endpoint(settings, _OPENAI)
        at_openai = f".{endpoint.origin.host}".endswith(".api.openai.com")
        version = settings.text("api_version")
        effort = settings.value("reasoning_effort")
        if effort is None and not settings.text("model") and not endpoint.origin.is_loopback:
            effort = "none"  # While it reasons, the default model refuses `temperature`, and tools on Chat Completions.
        protocol = (
            ResponsesProtocol(settings, model, effort)
            if _uses_responses(settings, at_openai)
            else ChatProtocol(settings, model, effort, own_api=at_openai or (on_azure and not version))
        )
        if on_azure:
            by_deployment = f"/deployments/{quote(model, safe='')}" if isinstance(protocol, ChatProtocol) else ""
            endpoint = replace(endpoint, url=f"{endpoint.url}/openai{by_deployment if version else '/v1'}")
        super().__init__(settings, endpoint, protocol, "azure" if on_azure else "openai")
        query = {"api-version": version} if version else None
        self.connect(settings, "openai", "AsyncOpenAI", default_query=query, admin_api_key="")


def _uses_responses(settings: Settings, at_openai: bool) -> bool:
    api, option = settings.text("api"), only_chat_takes(settings)
    if api not in (None, "chat", "responses"):
        raise settings.error("api", "`api` must be responses or chat", "check any variable that it names")
    if api == "responses" and option in CHAT_OPTIONS:
        raise settings.error(option, f"the Responses API does not take `{option}`", "remove it, or set `api: chat`")
    return api == "responses" if api else at_openai and not option


def _azure_endpoint(settings: Settings, deployment: str) -> Endpoint:
    if settings.tree("base_url") is not None:
        raise settings.error("base_url", "`base_url` and `azure_endpoint` are both set", "keep one of them")
    if deployment in (".", ".."):
        raise settings.error("model", "this is not the name of a deployment", "set `model` to its name")
    found = find_endpoint(settings, _AZURE)
    return replace(found, key=None, headers=({"api-key": found.key} if found.key else {}) | found.headers)
