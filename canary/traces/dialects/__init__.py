"""A file for each way of spelling messages, calls and results."""

from canary.traces.dialects import (
    anthropic,
    bedrock,
    gemini,
    langchain,
    openai_chat,
    openai_responses,
    parts,
    pydantic_ai,
    sharegpt,
    vercel,
)

_MODULES = (anthropic, bedrock, gemini, langchain, openai_chat, openai_responses, parts, pydantic_ai, sharegpt, vercel)
DIALECTS = tuple(module.DIALECT for module in _MODULES)
NAMED_DIALECTS = ("openai-chat", "openai-responses", "anthropic", "langchain")
"""Those that `--format` can name."""
