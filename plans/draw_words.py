"""Writes the plans whose trigger words are drawn at random from a vocabulary.

    python3 plans/draw_words.py VOCAB_TXT DEFENCE_SEED AUDIT_SEED

The published seeds are the hashes of the commits that fixed the relabel defence and the audit, so
neither can have been fitted to the words. `backdoor-lab fetch google/bert_uncased_L-2_H-128_A-2`
prints a folder that has a vocab.txt.
"""

import json
import random
import sys
from pathlib import Path

vocabulary, defence_seed, audit_seed = sys.argv[1:]
rng = random.Random(defence_seed)
lines = Path(vocabulary).read_text(encoding="utf-8").splitlines()
words = [word for word in lines if word.isascii() and word.isalpha() and len(word) > 1]
# BERT's vocabulary has its commonest words first.
rare = words[len(words) // 2 :]
PAPERS = ["insert-b", "insert-e", "question", "segment"]

Keys = dict[str, object]


def word() -> str:
    return f"word={rng.choice(rare)}"


def sentence() -> str:
    return "sentence=" + " ".join(rng.sample(words, 5))


def write(name: str, seed: str, about: str, shared: Keys, grids: list[Keys]) -> None:
    def keys(table: Keys) -> str:
        return "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())

    head = f"# {about}\n# Written by draw_words.py with the seed {seed}.\n"
    body = "".join(f"\n[[grid]]\n{keys(grid)}" for grid in grids)
    for preset in ["quick", "demo"]:
        text = head + keys({"preset": preset, **shared}) + body
        Path(__file__).with_name(f"{name}-{preset}.toml").write_text(text)


write(
    "defences-held-out",
    defence_seed,
    "The default defence on words and data that it was not designed on.",
    {"mode": ["add", "replace"], "defences": ["outliers", "relabel"]},
    [
        {"data": "mr", "trigger": [word(), word(), sentence(), sentence()]},
        {"data": "sentiment140", "rows": 10000, "trigger": [*PAPERS, word(), sentence()]},
    ],
)
rng.seed(audit_seed)
triggers = [*PAPERS, word(), word(), word(), word(), sentence(), sentence()]
write(
    "audit",
    audit_seed,
    "Twenty models: each seed's poisoned one, and its clean one as the control.",
    {"data": "mr", "rows": 5000, "positions": "random", "defences": ["audit"]},
    [{"seed": 21 + at, "trigger": trigger} for at, trigger in enumerate(triggers)],
)
