import asyncio
from pathlib import Path

import pytest

from canary.diagnostics import InputError, Place, UnavailableError
from canary.documents.suite import ProviderSpec
from canary.providers.base import Attempt
from canary.providers.context import ProviderContext
from canary.providers.registry import open_provider
from canary.support.redaction import Redactor, redacting

both_apis = pytest.mark.parametrize("name", ["openai", "anthropic"])
every_api = pytest.mark.parametrize("name", ["openai", "responses", "anthropic"])


def provider(name, options=None, model=None, folder=Path(), **context):
    """Takes an entry of `providers` with `**`. Each option stands on a line of its own, from 2."""
    places = {option: Place("s.yaml", line) for line, option in enumerate(options or {}, 2)}
    spec = ProviderSpec(name, name, model, options or {}, folder, Place("s.yaml", 1), places)
    return open_provider(spec, ProviderContext(**context))


def using(opened, work):
    """Runs the coroutine function `work`, and closes the provider on the same event loop."""

    async def run():
        try:
            with redacting(Redactor(opened.secrets)):
                return await work()
        finally:
            await opened.close()

    return asyncio.run(run())


def talk(opened, *turns, **attempt):
    async def work():
        conversation = opened.converse(Attempt(**attempt))
        return [await conversation.send(turn) for turn in turns]

    return using(opened, work)


def ask(opened, prompt="hi", **attempt):
    return talk(opened, prompt, **attempt)[0]


def ask_at_once(opened, count):
    async def work():
        sends = [opened.converse(Attempt()).send(f"q{number}") for number in range(count)]
        return await asyncio.gather(*sends, return_exceptions=True)

    return using(opened, work)


def failure(opened, prompt="hi", **attempt):
    with pytest.raises(UnavailableError) as caught:
        ask(opened, prompt, **attempt)
    return str(caught.value)


def refusal(*args, **kwargs):
    with pytest.raises(InputError) as caught:
        provider(*args, **kwargs)
    return str(caught.value)


def calls(reply):
    return [(step.tool, step.args) for step in reply.steps if step.tool]
