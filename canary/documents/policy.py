"""A loaded policy, with everything that it includes."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from canary.diagnostics import Diagnostic, Place
from canary.documents.suite import ProviderSpec
from canary.language.ir import Judged, Node, Personal, Rule, RuleSet, find
from canary.language.typed import POLICY_KEYS
from canary.support.access import TRUSTED, Access
from canary.support.redaction import PersonalKind, ToMask
from canary.wording import Language


class ToolDefinition(Struct, frozen=True):
    name: str
    description: str = ""
    parameters: Mapping[str, Any] | None = None
    """The JSON Schema of its arguments, where that was declared."""

    @property
    def names(self) -> list[str]:
        """The tool's name and the names of its arguments."""
        properties = (self.parameters or {}).get("properties")
        return [self.name, *map(str, properties if isinstance(properties, Mapping) else ())]


class RuleExample(Struct, frozen=True):
    """A trace from a rule's `allows` or `rejects`."""

    rule: Rule
    allowed: bool
    steps: tuple[Mapping[str, Any], ...]
    """In the native log format, and already validated."""
    place: Place


class Policy(Struct, frozen=True):
    file: str
    ruleset: RuleSet
    name: str | None = None
    tools: Mapping[str, ToolDefinition] | None = None
    """None where the policy declares none."""
    examples: tuple[RuleExample, ...] = ()
    redact: tuple[ToMask, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()
    judge: ProviderSpec | None = None
    access: Access = TRUSTED
    """What the policy's judge is allowed to use."""
    spellings: frozenset[str] = frozenset()
    """The declared names that the sentences were parsed with. See `SourceText.declared`."""

    @property
    def language(self) -> Language | None:
        """The language of the sentences, or None if they are mixed. Shorthand keys do not count."""
        written = {rule.place.language for rule in self.ruleset.rules if rule.place and rule.name not in POLICY_KEYS}
        return written.pop() if len(written) == 1 else None

    @property
    def may_read_cost(self) -> bool:
        """Whether steps need prices. A name or a text with "cost" in it counts too, which only wastes time."""
        return "cost" in repr(self.ruleset)

    @property
    def judge_needed_at(self) -> Place | None:
        """The place of the first rule with a judged clause."""
        return next((rule.place for rule in self.ruleset.rules if any(find(rule.body, Judged))), None)


def personal_kinds_in(rules: Node) -> list[PersonalKind]:
    """The kinds of personal data that the rules look for. These are masked, so that the report does not leak them."""
    return list(dict.fromkeys(PersonalKind(found.kind) for found in find(rules, Personal)))
