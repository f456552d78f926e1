"""The rule language: its IR, what its tests mean, the builder that checks rules, and the syntaxes that spell them."""

from canary.language import ir, syntax
from canary.wording import in_words

# A message's values may be IR nodes, which are printed in the reader's language.
in_words.register(ir.Node, syntax.sentence)
