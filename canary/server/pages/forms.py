"""An example of each form of sentence, to copy from."""

from functools import cache

from canary.authoring.explain import Language, explain
from canary.documents.policy_loader import parse_policy
from canary.language.syntax import sentence
from canary.server.policy_text import statements_of

FORMS = {
    "forbid": (
        "never call delete_account",
        'never say "guaranteed" or /card number/i',
        'must say "reference number"',
        'must say "this call is recorded" in the first reply',
        "must call verify_identity",
        "never say a card number",
    ),
    "values": (
        "call refund only where amount is at most 500",
        'call cancel_order only where reason is one of ["no longer needed", "ordered by mistake"]',
        'call send_email only where every item of to ends with "@example.com"',
        'call cancel_order only where status of the latest get_order with the same order_id is "pending"',
        "call get_order only with order_id from search_orders or user",
        "call discount only where amount is at most 10% of args.price",
        'call return_items only where no item of items has (kind is "food")',
        "call return_items only where delivered of the latest get_order is at most 30 days ago",
        'call edit_file only where path is inside "/repo/src"',
    ),
    "order": (
        "call refund only after get_order with the same order_id",
        "call refund only after user agrees",
        "must call verify_identity first",
        "never call refund after a successful refund with the same order_id",
        "after a failed refund, must call transfer_to_human within 3 steps",
        "must call verify_identity then get_order then refund",
    ),
    "limits": (
        "call search at most 3 times per turn",
        "call each tool at most 2 times with the same arguments",
        "call at most one tool at a time",
        "call any tool with at most 1 different user_id",
        "total amount of refund is at most 1000 within 1 day with the same user_id",
        "total cost is at most $0.50",
    ),
    "more": (
        'define writes as refund or "cancel_*"',
        'define failure of refund as result.status is "declined"',
        "define refund_limit as 500",
        'define time zone as "Asia/Tokyo"',
        "warn: call search at most 5 times",
        'never call delete_account because "only people may do that"',
    ),
}


@cache
def sentence_forms(language: Language) -> dict[str, list[tuple[str, str]]]:
    """By group, each sentence with its meaning."""

    def explained(text: str) -> tuple[str, str]:
        (statement,) = statements_of(parse_policy(text, "forms.policy", needs_rules=False).ruleset)
        meaning = explain(statement, language=language).meaning
        return text if language == "en" else sentence(statement, language), meaning

    return {group: list(map(explained, texts)) for group, texts in FORMS.items()}
