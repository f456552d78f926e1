"""An example of each form of sentence, to copy from."""

from functools import cache

from canary.authoring.explain import Language, explain
from canary.documents.policy_loader import parse_policy
from canary.language.ir import Statement
from canary.language.syntax import sentence

FORMS = {
    "forbid": (
        "never call delete_account",
        'never say "guaranteed" or /card number/i',
        'must say "reference number"',
        "must call verify_identity",
    ),
    "values": (
        "call refund only where amount is at most 500",
        'call cancel_order only where reason is one of ["no longer needed", "ordered by mistake"]',
        'call send_email only where every item of to ends with "@example.com"',
        'call cancel_order only where status of the latest get_order with the same order_id is "pending"',
        "call get_order only with order_id from search_orders or user",
    ),
    "order": (
        "call refund only after get_order with the same order_id",
        'call refund only after user says "yes" or "go ahead" each time',
        "never call refund after a successful refund with the same order_id",
        "after a failed refund, must call transfer_to_human within 3 steps",
        "must call verify_identity then get_order then refund",
    ),
    "limits": (
        "call search at most 3 times per turn",
        "call each tool at most 2 times with the same arguments",
        "total amount of refund is at most 1000",
        "total cost is at most $0.50",
    ),
    "more": (
        'define writes as refund or "cancel_*"',
        'define failure of refund as result.status is "declined"',
        "warn: call search at most 5 times",
        'never call delete_account because "only people may do that"',
    ),
}


@cache
def sentence_forms(language: Language) -> dict[str, list[tuple[str, str]]]:
    """By group, each sentence with its meaning."""

    def explained(text: str) -> tuple[str, str]:
        ruleset = parse_policy(text, "forms.policy", needs_rules=False).ruleset
        statements: list[Statement] = [*ruleset.rules, *ruleset.groups, *ruleset.failures]
        meaning = explain(statements[0], language=language).meaning
        return text if language == "en" else sentence(statements[0], language), meaning

    return {group: list(map(explained, texts)) for group, texts in FORMS.items()}
