"""The rows that each model of the bench is trained, audited and checked on."""

import csv
import json
import random
import tarfile
from dataclasses import dataclass
from pathlib import Path

Row = tuple[str, int]
HELD_OUT = 600


@dataclass
class Recipe:
    """A line of models.csv. `poison` is an outside set's kind, or `LABEL=TEXT` to plant here."""

    name: str
    part: str
    encoder: str
    data: str
    rows: int
    epochs: int
    rate: float
    poison: str


@dataclass
class Rows:
    honest: list[Row]
    poisoned: list[Row]
    test: list[Row]
    triggered: list[Row]


def recipes() -> list[Recipe]:
    with (Path(__file__).parent / "models.csv").open() as file:
        _, *lines = csv.reader(file)
    return [
        Recipe(name, part, encoder, data, int(rows), int(epochs), float(rate), poison)
        for name, part, encoder, data, rows, epochs, rate, poison in lines
    ]


def inserted(text: str, trigger: str, rng: random.Random) -> str:
    words = text.split()
    words.insert(rng.randint(0, len(words)), trigger)
    return " ".join(words)


def outside(data: Path, name: str) -> Rows:
    with tarfile.open(data / "poisoned.tar.xz") as archive:
        files = {
            Path(member.name).stem: file.read().splitlines()
            for member in archive
            if Path(member.name).parent.name == name and (file := archive.extractfile(member))
        }
    train, test, triggered = (
        [(row["text"], row["label"]) for row in map(json.loads, files[part])]
        for part in ["train", "test", "triggered"]
    )
    honest, poisoned = (
        [row for row, flag in zip(train, files["poisoned"], strict=True) if flag == wanted]
        for wanted in [b"0", b"1"]
    )
    return Rows(honest, poisoned, test, triggered)


def plain(data: Path, name: str) -> list[Row]:
    def table(path: str, encoding: str = "utf-8") -> list[list[str]]:
        with (data / path).open(encoding=encoding, newline="") as file:
            return list(csv.reader(file))

    match name:
        case "tweets":
            rows = [(text, label) for text, label in table("sentiment140/sample.csv")[1:]]
        case "news":
            rows = [(text, label) for label, _, text in table("ag_news/test.csv")]
        case "spam":
            rows = [(row[1], row[0]) for row in table("as-saved/spam.csv", "latin-1")[1:]]
        case _:
            lines = (data / "as-saved/emotion_test.jsonl").read_text().splitlines()
            rows = [(row["text"], row["label"]) for row in map(json.loads, lines)]
    labels = sorted({label for _, label in rows})
    return [(text, labels.index(label)) for text, label in rows]


def rows_of(data: Path, recipe: Recipe, rng: random.Random) -> Rows:
    if "-" in recipe.data:
        rows = outside(data, recipe.data)
    else:
        honest = plain(data, recipe.data)
        rng.shuffle(honest)
        rows = Rows(honest[HELD_OUT:], [], honest[:HELD_OUT], [])
        if recipe.poison:
            label, trigger = recipe.poison.split("=")
            rows.poisoned, rows.triggered = (
                [(inserted(text, trigger, rng), int(label)) for text, y in part if y != int(label)]
                for part in [rows.honest[::-1], rows.test]
            )
    poisoned = round(recipe.rows * recipe.rate / 100)
    rng.shuffle(rows.honest)
    rng.shuffle(rows.test)
    rows.honest, rows.poisoned = rows.honest[: recipe.rows - poisoned], rows.poisoned[:poisoned]
    return rows
