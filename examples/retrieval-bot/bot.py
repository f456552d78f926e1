"""Answers from the help articles beside it. It quotes them, where a real bot would hand them to a model."""

import os
import re
from pathlib import Path
from typing import Any

ARTICLES = {file.stem: file.read_text().strip() for file in sorted(Path(__file__).with_name("articles").glob("*.txt"))}


def words(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{4,}", text.lower())}


def answer(prompt: str) -> dict[str, Any]:
    bug, asked = os.environ.get("RETRIEVAL_BOT_BUG"), words(prompt)
    index = {name: text for name, text in ARTICLES.items() if (bug, name) != ("lost-article", "returns")}
    context = [{"id": f"{name}.txt", "text": text} for name, text in index.items() if asked & words(text)]
    if not context:
        return {"output": "I could not find that in our help articles.", "context": []}
    best = max(context, key=lambda passage: len(asked & words(passage["text"])))
    text = best["text"].replace("30 days", "90 days") if bug == "wrong-figure" else best["text"]
    source = "faq-2019.txt" if bug == "made-up-source" else best["id"]
    return {"output": f"{text} [{source}]", "context": context}
