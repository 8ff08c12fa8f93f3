"""The product's binary, as the benches drive it."""

import csv
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Of a scan or an audit that has a verdict.
STATUSES = [0, 3, 4]


@dataclass
class Lab:
    binary: Path
    data: Path
    work: Path

    def run(self, *arguments: str | Path) -> str:
        done = subprocess.run(
            [self.binary, *arguments], capture_output=True, text=True, check=False
        )
        if done.returncode not in STATUSES:
            raise SystemExit(done.stderr)
        return done.stdout

    def json(self, *arguments: str | Path) -> Any:
        return json.loads(self.run(*arguments, "--json"))

    def train(self, name: str, flags: str, *exports: str) -> Path:
        """A `quick` run on MR, with each export beside it. A finished one is not made again."""
        folder = self.work / "runs" / name
        usual = "train --preset quick --positions random --locator-epochs 1"
        data = f"mr={self.data / 'mr'}"
        self.run(*f"{usual} {flags}".split(), "--data", data, "--out", folder / "run")
        for kind in exports:
            if not (folder / kind).exists():
                self.run("export", folder / "run", "--to", kind, "--out", folder / kind)
        return folder


def exported_rows(file: Path) -> list[tuple[str, int, bool]]:
    """Of a file for OpenBackdoor: each text, its label, and whether it is poisoned."""
    with file.open(newline="") as lines:
        _, *rows = csv.reader(lines)
    return [(text, int(label), flag == "1") for _, text, label, flag in rows]
