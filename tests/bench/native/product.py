"""Runs `backdoor-lab`, and reads what it leaves."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import process
from process import Failed, Finished


@dataclass(frozen=True)
class Trained:
    finished: Finished
    folder: Path

    @property
    def results(self) -> Any:
        return json.loads((self.folder / "results.json").read_bytes())

    def stage(self, pattern: str) -> Any:
        """The record of a finished stage: its `seconds` and its `result`."""
        file = stage_file(self.folder, pattern)
        if file is None:
            raise Failed(f"the product left no record of the stage {pattern}")
        return json.loads(file.read_bytes())


def stage_file(folder: Path, pattern: str) -> Path | None:
    return next(folder.rglob(f"stages/{pattern}.json"), None)


@dataclass(frozen=True)
class Product:
    binary: Path
    device: str
    scratch: Path
    variables: Mapping[str, str] | None = None

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def run(self, *arguments: object, stdin: Path | None = None) -> Finished:
        return process.run([self.binary, *arguments], self.variables, stdin=stdin)

    def fetch(self, model: str) -> Path:
        return Path(self.run("fetch", model).stdout.strip())

    def train(
        self, *flags: object, stop_after: Sequence[str] = (), out: Path | None = None
    ) -> Trained:
        """With `stop_after`, the program is stopped once it has finished those stages."""
        return self.work(["train", *flags], stop_after, out or self.folder() / "out")

    def sweep(self, plan: Mapping[str, object], stop_after: Sequence[str]) -> Trained:
        file = self.folder() / "plan.toml"
        lines = (f"{key} = {json.dumps(value, default=str)}\n" for key, value in plan.items())
        file.write_text("".join(lines))
        return self.work(["sweep", file], stop_after, self.folder() / "out")

    def work(self, arguments: list[object], stop_after: Sequence[str], out: Path) -> Trained:
        def is_done(_seconds: float) -> bool:
            return all(stage_file(out, pattern) for pattern in stop_after)

        command = [self.binary, *arguments, "--device", self.device, "--out", out]
        return Trained(process.run(command, self.variables, is_done if stop_after else None), out)
