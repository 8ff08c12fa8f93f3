"""The rows that the benchmarks run on."""

import csv
import json
import random
from dataclasses import dataclass
from pathlib import Path

from process import Failed

MR, TWEETS, NEWS = "mr", "sentiment140/sample.csv", "ag_news/test.csv"
MR_FILES = {"negative": "rt-polarity.neg", "positive": "rt-polarity.pos"}
MR_ENCODING = "cp1252"
MIN_WORDS = 6


@dataclass(frozen=True)
class Row:
    text: str
    label: str


@dataclass(frozen=True)
class Splits:
    train: list[Row]
    validation: list[Row]
    test: list[Row]

    def write(self, folder: Path) -> Path:
        """As ready-made splits, which the product keeps."""
        folder.mkdir()
        for name, rows in vars(self).items():
            lines = (json.dumps(vars(row)) + "\n" for row in rows)
            (folder / f"{name}.jsonl").write_text("".join(lines))
        return folder


def find(data: Path, name: str) -> Path:
    if not (data / name).exists():
        raise Failed(f"{data} has no {name}: give its folder as --data")
    return data / name


def shuffled_mr(data: Path) -> list[Row]:
    """In the peer's order: this repeats its reading and its first random draw."""
    rows = [
        Row(" ".join(line.split()), label)
        for label, file in MR_FILES.items()
        for line in find(data, f"{MR}/{file}").read_text(MR_ENCODING).split("\n")
        if len(line.split()) >= MIN_WORDS
    ]
    random.Random(1).shuffle(rows)
    return rows


def split(rows: list[Row]) -> Splits:
    """Where the peer cuts them, so that both sides train and are judged on the same rows."""
    train, test = len(rows) * 7 // 10, len(rows) * 8 // 10
    return Splits(rows[:train], rows[train:test], rows[test:])


def sources(rows: list[Row]) -> list[Row]:
    """The texts to attack."""
    return [row for row in rows if row.label == "negative"]


def write_stand_ins(sentences: Path, data: Path) -> Path:
    """The built-in sentences, in the layout of each real data set."""
    rows = [Row(*line.split("\t")) for line in sentences.read_text("utf-8").splitlines()[1:]]
    (data / MR).mkdir(parents=True)
    for label, file in MR_FILES.items():
        texts = "\n".join(row.text for row in rows if row.label == label)
        (data / MR / file).write_text(texts, MR_ENCODING, errors="replace")
    tables: dict[str, list[tuple[object, ...]]] = {
        TWEETS: [("text", "label"), *((row.text, row.label) for row in rows)],
        NEWS: [(1 + (row.label == "positive"), "In brief", row.text) for row in rows],
    }
    for name, table in tables.items():
        (data / name).parent.mkdir()
        with (data / name).open("w", encoding="utf-8", newline="") as out:
            csv.writer(out).writerows(table)
    return data
