"""A defence to copy: flags rows with a word that is far commoner than trusted text has it."""

import json
import math
import sys
from collections import Counter
from pathlib import Path

folder = Path(sys.argv[-1])


def words_of_rows(name: str) -> list[set[tuple[str, int]]]:
    rows = map(json.loads, (folder / name).read_text().splitlines())
    return [{(word, row["label"]) for word in row["text"].lower().split()} for row in rows]


training, trusted = words_of_rows("train.jsonl"), words_of_rows("trusted.jsonl")
found = Counter(word for row in training for word in row)
known = Counter(word for row in trusted for word in row)


def surplus(word: tuple[str, int]) -> float:
    """How surprising its count is, by a Poisson law, if the trusted rows give its rate."""
    expected = (known[word] + 1) * len(training) / len(trusted)
    excess = max(found[word] - expected, 0)
    return (expected + excess) * math.log(1 + excess / expected) - excess


scores = [max(map(surplus, row), default=0) for row in training]
(folder / "reply.json").write_text(json.dumps({"row_scores": scores, "threshold": 30}))
