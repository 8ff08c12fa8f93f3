"""Runs `pytorch_baseline.py`, on the product's own checkpoints and with no network."""

import json
import os
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import process
from process import Failed
from product import Product

SCRIPT = Path(__file__).resolve().parent.parent / "pytorch_baseline.py"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"
DISTILBERT = "distilbert/distilbert-base-uncased"
# The script's constants.
MAX_TOKENS, MAX_WORDS, BATCH, EPOCHS = 48, 32, 32, 2


@dataclass(frozen=True)
class Job:
    preset: str
    rows: int
    poisoned: int


@dataclass
class Peer:
    product: Product
    mr: Path
    precisions: list[str]
    limit_seconds: float
    kept: Path | None

    @cached_property
    def hub(self) -> Path:
        """A Hugging Face cache whose `main` is, for each model, the commit that the product pins."""
        snapshots = [self.product.fetch(model) for model in (MINILM, TINY_BERT)]
        cache = snapshots[0].parents[2]
        try:
            snapshots.append(self.product.fetch(DISTILBERT))
        except Failed:
            # A GPU kit may lack its weights. Only `paper` needs more than its tokenizer.
            snapshots += cache.glob(f"models--{DISTILBERT.replace('/', '--')}/snapshots/*")
        hub = self.product.folder()
        for snapshot in snapshots:
            model = hub / snapshot.parents[1].name
            (model / "refs").mkdir(parents=True)
            (model / "refs/main").write_text(snapshot.name)
            (model / "snapshots").symlink_to(snapshot.parent.resolve())
        return hub

    def runs(self, job: Job) -> dict[str, Any]:
        return {precision: self.run(job, precision) for precision in self.precisions}

    def run(self, job: Job, precision: str) -> Any:
        """What the script prints, and `peak_mb`; or only `stopped_after`, past the time limit."""
        name = f"{job.preset}-{job.rows}-{job.poisoned}-{self.product.device}-{precision}.json"
        if self.kept and (self.kept / name).is_file():
            print(f"The peer's run is taken from {self.kept / name}.", file=sys.stderr)
            return json.loads((self.kept / name).read_bytes())
        figures = self.measure(job, precision)
        if self.kept:
            self.kept.mkdir(parents=True, exist_ok=True)
            (self.kept / name).write_text(json.dumps(figures))
        return figures

    def measure(self, job: Job, precision: str) -> Any:
        on_cpu = self.product.device == "cpu"
        variables = {"HF_HUB_CACHE": str(self.hub), "HF_HUB_OFFLINE": "1"}
        variables |= {"CUDA_VISIBLE_DEVICES": ""} if on_cpu else {}
        # The GPU kit puts the toolkit on the path, whose libraries would displace PyTorch's own.
        if (libraries := os.environ.get("PEER_LIBRARY_PATH")) is not None:
            variables["LD_LIBRARY_PATH"] = libraries
        flags = [f"--{flag}={value}" for flag, value in vars(job).items()]
        flags += ["--f32"] if precision == "f32" else []
        command = [sys.executable, SCRIPT, self.mr, *flags]
        finished = process.run(command, variables, lambda seconds: seconds > self.limit_seconds)
        if finished.stopped:
            return {"stopped_after": self.limit_seconds}
        figures = json.loads(finished.stdout.splitlines()[-1])
        if (figures["device"] == "cpu") != on_cpu:
            raise Failed(f"the peer ran on {figures['device']}: this PyTorch finds no GPU")
        return figures | {"peak_mb": finished.peak_mb}
