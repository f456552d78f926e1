"""The rule language: its IR, what its tests mean, the builder that checks rules, and the syntaxes that spell them."""

from canary.language import ir, syntax
from canary.wording import in_words

# A message holds a part of a rule as its node, which is printed in the reader's language.
in_words.register(ir.Node, syntax.sentence)
