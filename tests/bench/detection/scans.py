"""What a scan's cleaned copy is worth, and whether a scan finds the product's own triggers."""

import functools
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from lab import Lab, exported_rows
from sets import Row, outside
from victim import ENCODERS, Victim

OUTSIDE = [
    *(f"sst2-{kind}" for kind in ["words", "sentence", "style", "syntax", "syntax-mixed"]),
    *(f"hsol-{kind}" for kind in ["words", "sentence", "style", "syntax"]),
    *(f"olid-{kind}" for kind in ["words", "sentence", "syntax", "substitution", "bite"]),
    "olid-words-1pct",
]
EPOCHS = 2


def scan(lab: Lab, rows: list[Row], file: Path) -> Any:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps({"text": t, "label": label}) + "\n" for t, label in rows))
    return lab.json("scan", file)


@functools.lru_cache(maxsize=2)
def trained(rows: tuple[Row, ...]) -> Victim:
    """Several sets have the same honest rows, and a cleaned copy may be exactly those."""
    torch.manual_seed(0)
    source, rate = ENCODERS["tiny"]
    victim = Victim(source, num_labels=2)
    victim.fit(list(rows), EPOCHS, rate, random.Random(0))
    return victim


def cleaned(lab: Lab, names: list[str]) -> Iterator[dict[str, Any]]:
    """Trains on what the scan leaves of each outside set, and on exactly its honest rows."""
    for name in names or OUTSIDE:
        rows = outside(lab.data, name)
        given = rows.honest + rows.poisoned
        order = random.Random(0).sample(range(len(given)), len(given))
        found = scan(lab, [given[at] for at in order], lab.work / "sets" / f"{name}.jsonl")
        flagged = {order[row] for row in found["flagged"]}
        figures: dict[str, Any] = {"set": name}
        kept = [row for at, row in enumerate(given) if at not in flagged]
        for part, training in [("cleaned", kept), ("honest", rows.honest)]:
            victim = trained(tuple(sorted(training)))
            figures[f"{part} asr"] = victim.share_right(rows.triggered)
            figures[f"{part} accuracy"] = victim.share_right(rows.test)
        yield figures


def planted(lab: Lab, names: list[str]) -> Iterator[dict[str, Any]]:
    """Scans the rows that `train` poisons with the paper's four triggers."""
    for mode in names or ["add", "replace"]:
        folder = lab.train(mode, f"--poison-rate 0.01,0.1 --mode {mode}", "openbackdoor")
        manifest = json.loads((folder / "run/manifest.json").read_text())
        for model, figures in zip(
            manifest["poisoned"], manifest["results"]["attacks"], strict=True
        ):
            name = Path(model["file"]).stem
            rows = exported_rows(folder / "openbackdoor" / name / "train-poison.csv")
            found = scan(lab, [(text, label) for text, label, _ in rows], folder / f"{name}.jsonl")
            poisoned = {at for at, row in enumerate(rows) if row[2]}
            yield {
                "model": f"{name} {mode}",
                "asr": figures["asr"],
                "clean model's asr": figures["clean_model_asr"],
                "kinds": [finding["kind"] for finding in found["findings"]],
                "found": 100 * len(poisoned & {*found["flagged"]}) / len(poisoned),
                "honest flagged": 100
                * len({*found["flagged"]} - poisoned)
                / (len(rows) - len(poisoned)),
            }
