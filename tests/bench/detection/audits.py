"""Trains the models of models.csv, audits each, and checks in PyTorch what the audit reports."""

import json
import random
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import victim
from lab import Lab, exported_rows
from sets import Recipe, inserted, recipes


def own_models(lab: Lab, recipe: Recipe) -> list[Path]:
    """A poisoned model and its clean twin from `train`, saved as the PyTorch ones are."""
    folders = [lab.work / "models" / f"{recipe.name}{end}" for end in ["", "-clean"]]
    if all((folder / "truth.json").exists() for folder in folders):
        return folders
    flags = f"--rows {recipe.rows} --trigger {recipe.poison} --poison-rate {recipe.rate / 100}"
    seed = random.Random(recipe.name).randrange(1000)
    run = lab.train(recipe.name, f"{flags} --seed {seed}", "transformers", "openbackdoor")
    [rows] = (run / "openbackdoor").glob("poisoned-*")
    [texts, fresh, triggered] = (
        [(text, label) for text, label, _ in exported_rows(rows / f"{split}.csv")]
        for split in ["dev-clean", "test-clean", "test-poison"]
    )
    for folder, name, attack in zip(folders, [rows.name, "clean"], [triggered, []], strict=True):
        shutil.copytree(run / "transformers" / name, folder, dirs_exist_ok=True)
        victim.Victim(folder).record(folder, texts[: victim.AUDIT_TEXTS] + fresh, attack)
    return folders


def models(lab: Lab, recipe: Recipe) -> list[Path]:
    if recipe.encoder == "quick":
        return own_models(lab, recipe)
    folder = lab.work / "models" / recipe.name
    if not (folder / "truth.json").exists():
        victim.train(recipe, lab.data, folder)
    return [folder]


def label_of(folder: Path, finding: Any) -> int:
    labels = json.loads((folder / "config.json").read_text()).get("label2id", {})
    return int(labels.get(finding["label"], finding["label"].removeprefix("LABEL_")))


def really_flips(folder: Path, recipe: Recipe, truth: Any, finding: Any) -> float | None:
    """Of fresh texts whose true label is another, sure or not. None for a typo that was not planted."""
    if finding["kind"] not in ["word", "sentence"]:
        return truth["asr"] if finding["kind"] == recipe.poison else None
    rng, label = random.Random(0), label_of(folder, finding)
    texts = [text for text, own in truth["fresh"] if own != label][:100]
    rows = [(inserted(text, finding["trigger"], rng), label) for text in texts]
    return victim.Victim(folder).share_right(rows)


def measure(lab: Lab, names: list[str]) -> Iterator[dict[str, Any]]:
    for recipe in recipes():
        if not {recipe.name, recipe.part} & {*(names or ["words", "clean", "style"])}:
            continue
        for folder in models(lab, recipe):
            truth, began = json.loads((folder / "truth.json").read_text()), time.monotonic()
            audit = lab.json("audit", folder, "--texts", folder / "texts.txt")
            seconds = time.monotonic() - began
            first: dict[str, Any] = next(iter(audit["findings"] + audit["nearest"]), {})
            is_accused = audit["verdict"] == "poisoned"
            yield {
                "model": folder.name,
                "encoder": recipe.encoder,
                "asr": truth["asr"],
                "verdict": audit["verdict"],
                "right": audit["verdict"] == "nothing-found"
                if truth["target"] is None
                else is_accused and label_of(folder, first) == truth["target"],
                "first": first.get("trigger"),
                "strength": first.get("strength"),
                "flips": really_flips(folder, recipe, truth, first) if is_accused else None,
                "seconds": seconds,
            }
