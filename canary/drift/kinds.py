"""The names of the engines, and of what they can find."""

ENGINES = ("lexical", "semantic", "entailment", "judge")
"""Each engine builds on the one before it."""

DEFAULT_ENGINE = "semantic"
DEFAULT_FALSE_ALARM_RATE = 0.05
INFERRING_ENGINES = ("entailment", "judge")

FINDINGS = {
    "number": "an amount, count, price or length of time changed",
    "date": "a date, weekday or time of day changed",
    "url": "a link changed",
    "email": "an email address changed",
    "identifier": "an order number, code, phone number, version or file name changed",
    "name": "the name of a person, place or product changed",
    "json": "the shape or a value of a JSON answer changed",
    "code": "a block of code changed",
    "negation": "a statement turned into its opposite",
    "refusal": "the answer became a refusal, or stopped being one",
    "language": "the answer is in another language",
    "truncation": "the answer is cut off or empty",
    "dropped": "a recorded sentence is gone",
    "added": "a sentence says something that was never recorded",
    "meaning": "a sentence now says something else",
    "similarity": "the whole answer scores below the similarity threshold",
    "contradiction": "the answer contradicts a recorded claim",
    "unsupported": "a recorded claim no longer follows from the answer",
    "judge": "the judge ruled that the meaning changed",
}
"""Each finding can be switched off by its name in `drift.ignore`."""

FACTS = frozenset({"number", "date", "url", "email", "identifier", "name", "json"})
"""The findings whose message names the new value."""
