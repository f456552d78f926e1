"""A loaded suite: valid, with variables put in and every matrix and dataset expanded."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, field

from canary.diagnostics import Diagnostic, Place
from canary.language.ir import Failure, Gate, Rule
from canary.support.access import TRUSTED, Access
from canary.support.redaction import ToMask
from canary.traces.step import Step

MODEL_PROVIDERS = ("openai", "anthropic")
"""The providers that take a system prompt and a case's tools, and can act as a judge."""


class ProviderSpec(Struct, frozen=True):
    name: str
    key: str
    """The label, else `name:model`, else `name`."""
    model: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """As written, except that `system_prompt_file` is read into `system_prompt`. `${NAME}` is not yet expanded."""
    folder: Path = Path()
    """What relative paths in the options start from."""
    place: Place | None = None
    option_places: Mapping[str, Place] = field(default_factory=dict)


class MockAnswer(Struct, frozen=True):
    when: Mapping[str, Any]
    """Arguments that the call must have; empty answers any call."""
    result: Any = None
    error: str | None = None


class MockTool(Struct, frozen=True):
    name: str
    description: str
    parameters: Mapping[str, Any]
    answers: tuple[MockAnswer, ...]
    """The first answer that matches is used. `{args.name}` in an answer is replaced by the call's argument."""


class Turn(Struct, frozen=True):
    user: str
    assertions: tuple[Rule, ...] = ()


class Todo(Struct, frozen=True):
    """A check that is yet to be written. A case that has one cannot pass."""

    text: str
    place: Place


class DriftSettings(Struct, frozen=True):
    """None leaves the choice to the command line, then to the default."""

    engine: str | None = None
    similarity_threshold: float | None = None
    cost_drift: float | None = None
    false_alarm_rate: float | None = None
    samples: int | Literal["auto"] | None = None
    embedding_model: str | None = None
    entailment_model: str | None = None
    ignore: frozenset[str] = frozenset()
    """Kinds of finding that are switched off."""
    mask_patterns: tuple[str, ...] = ()
    mask_paths: tuple[tuple[str | int | None, ...], ...] = ()
    """Paths into a JSON reply; None stands for `[*]`."""
    mask_places: tuple[tuple[str | tuple[str | int | None, ...], Place], ...] = ()
    """Each pattern and path, with where it was written."""


class Case(Struct, frozen=True):
    name: str
    turns: tuple[Turn, ...]
    """A `prompt` is one turn."""
    assertions: tuple[Rule, ...] = ()
    """On the last reply, and on the whole conversation."""
    policy_rules: tuple[Rule, ...] = ()
    failures: tuple[Failure, ...] = ()
    """What the case's policy counts as a failed call."""
    variables: Mapping[str, str] = field(default_factory=dict)
    tools: tuple[MockTool, ...] = ()
    tags: tuple[str, ...] = ()
    repeat: int = 1
    min_pass_rate: float = 1.0
    skip: str | None = None
    xfail: str | None = None
    drift: DriftSettings = DriftSettings()
    """The suite's settings, overridden by the case's own."""
    place: Place | None = None
    row: Place | None = None
    system_prompt: str | None = None
    """Overrides the provider's system prompt."""
    history: tuple[Step, ...] = ()
    """Messages and tool calls from before the first turn. Runs share these steps, so copy one before changing it."""
    context: Any = None
    """The retrieved context to use if the provider returns none."""
    stop_at_tool_call: bool = False
    todo: tuple[Todo, ...] = ()

    @property
    def own_rules(self) -> tuple[Rule, ...]:
        """The assertions of the case and of its turns, without its policy's rules."""
        return (*self.assertions, *(rule for turn in self.turns for rule in turn.assertions))


class Suite(Struct, frozen=True):
    name: str
    file: str
    providers: tuple[ProviderSpec, ...]
    cases: tuple[Case, ...]
    judge: ProviderSpec | None = None
    """The suite's own, else its first model provider if any assertion needs a judge."""
    drift: DriftSettings = DriftSettings()
    redact: tuple[ToMask, ...] = ()
    """What to mask, including what the cases' policies ask for."""
    warnings: tuple[Diagnostic, ...] = ()
    access: Access = TRUSTED
    gate: tuple[Gate, ...] = ()
    files: frozenset[str] = frozenset()
    """The suite's file, and the case files that it includes."""
