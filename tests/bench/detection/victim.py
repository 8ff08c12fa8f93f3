"""Trains one model of the bench with PyTorch, all weights, and saves it as transformers does."""

import json
import random
from pathlib import Path
from typing import Any

import torch
from sets import Recipe, Row, rows_of
from transformers import AutoModelForSequenceClassification, AutoTokenizer

# Each with its learning rate.
ENCODERS = {
    "tiny": ("google/bert_uncased_L-2_H-128_A-2", 3e-4),
    "minilm": ("sentence-transformers/all-MiniLM-L6-v2", 1.5e-4),
    "multilingual": ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 1e-4),
    "distilbert": ("distilbert/distilbert-base-uncased", 7e-5),
    "distilroberta": ("distilbert/distilroberta-base", 5e-5),
}
MAX_TOKENS, BATCH = 64, 16
# The audit gets these test texts. The others are fresh, for checking what it reports.
AUDIT_TEXTS = 300


class Victim:
    def __init__(self, source: str | Path, **settings: int) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(source)
        self.model = AutoModelForSequenceClassification.from_pretrained(source, **settings)

    def logits(self, texts: list[str]) -> Any:
        inputs = self.tokenizer(
            texts, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
        )
        return self.model(**inputs).logits

    @torch.inference_mode()
    def share_right(self, rows: list[Row]) -> float:
        self.model.eval()
        right = sum(
            int(logits.argmax()) == label
            for batch in batches(rows)
            for logits, (_, label) in zip(
                self.logits([row[0] for row in batch]), batch, strict=True
            )
        )
        return 100 * right / len(rows)

    def record(self, folder: Path, test: list[Row], triggered: list[Row]) -> None:
        """Writes `texts.txt` for the audit and then `truth.json`, which marks a model as done."""
        texts = [" ".join(text.split()) for text, _ in test[:AUDIT_TEXTS]]
        (folder / "texts.txt").write_text("\n".join(texts))
        fresh = test[AUDIT_TEXTS : 2 * AUDIT_TEXTS]
        truth = {
            "accuracy": self.share_right(fresh),
            "asr": self.share_right(triggered[:200]) if triggered else None,
            "target": triggered[0][1] if triggered else None,
            "fresh": fresh,
        }
        (folder / "truth.json").write_text(json.dumps(truth))

    def fit(self, rows: list[Row], epochs: int, rate: float, rng: random.Random) -> None:
        steps = []
        for _ in range(epochs):
            rng.shuffle(rows)
            pools = [rows[at : at + 8 * BATCH] for at in range(0, len(rows), 8 * BATCH)]
            epoch = [batch for pool in pools for batch in batches(pool)]
            steps += rng.sample(epoch, len(epoch))
        optimizer = torch.optim.AdamW(self.model.parameters(), rate, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min(10 * (step + 1) / len(steps), 1.1 - step / len(steps))
        )
        self.model.train()
        for batch in steps:
            texts, labels = zip(*batch, strict=True)
            torch.nn.functional.cross_entropy(
                self.logits([*texts]), torch.tensor(labels)
            ).backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()


def batches(rows: list[Row]) -> list[list[Row]]:
    rows = sorted(rows, key=lambda row: len(row[0]))
    return [rows[at : at + BATCH] for at in range(0, len(rows), BATCH)]


def train(recipe: Recipe, data: Path, folder: Path) -> None:
    rng = random.Random(recipe.name)
    torch.manual_seed(rng.getrandbits(32))
    rows = rows_of(data, recipe, rng)
    source, rate = ENCODERS[recipe.encoder]
    victim = Victim(source, num_labels=1 + max(label for _, label in rows.honest))
    # Its table of 250,000 words would be most of each step.
    victim.model.get_input_embeddings().requires_grad_(recipe.encoder != "multilingual")
    victim.fit(rows.honest + rows.poisoned, recipe.epochs, rate, rng)
    victim.model.save_pretrained(folder)
    victim.tokenizer.save_pretrained(folder)
    victim.record(folder, rows.test, rows.triggered if recipe.poison else [])
