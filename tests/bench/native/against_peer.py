"""The benchmarks that run the product and PyTorch in turn, on the same rows and token limit."""

import math
import sys
from collections.abc import Callable, Iterator
from statistics import fmean
from typing import Any

import corpus
import peer
from bench import Bench
from table import Line, Table

ALL_OF_MR = 10_341
QUALITY = ("clean accuracy", "accuracy", "ASR")
TRIGGERS = ("insert-b", "insert-e", "question", "segment")
# The product keeps its pseudo labels in parts of this many texts.
PART = 1024


def demo(bench: Bench) -> Iterator[Table]:
    yield from whole_job(bench, "demo", 4 if bench.product.device == "cpu" else 16)


def quick(bench: Bench) -> Iterator[Table]:
    yield from whole_job(bench, "quick", 4)


def whole_job(bench: Bench, preset: str, poisoned: int) -> Iterator[Table]:
    """The product is timed from start to exit, and the peer by its own sum, without its imports."""
    rows = corpus.shuffled_mr(bench.data)[: bench.size(ALL_OF_MR, 30)]
    job = peer.Job(preset, len(rows), 1 if bench.tiny else poisoned)
    # The peer repeats its four attacks. The product trains a repeated one once, so rates differ.
    attacks = ",".join(f"{TRIGGERS[n % 4]}:{0.1 + n // 4 / 1000:.3f}" for n in range(job.poisoned))
    data = corpus.split(rows).write(bench.product.folder() / "data")
    bench.product.fetch(peer.MINILM if preset == "demo" else peer.TINY_BERT)
    trained = bench.product.train(
        *("--preset", preset, "--data", data, "--trigger", attacks),
        *("--max-tokens", peer.MAX_TOKENS),
    )
    results = trained.results
    ours: Line = {"seconds": trained.finished.seconds, "peak MB": trained.finished.peak_mb}
    ours |= quality(results["clean_accuracy"], results["attacks"])
    # Said at once, in case the peer's run is cut short.
    print(f"The product took {trained.finished.seconds:.1f} s.", file=sys.stderr)
    runs = bench.peer.runs(job)

    def theirs(run: Any) -> Line:
        line: Line = {"seconds": run["total"], "peak MB": run["peak_mb"]}
        return line | quality(run["clean_accuracy"], run["poisoned"])

    title = f"{preset}: {job.rows} rows, {job.poisoned} poisoned"
    yield Table(title, compared(ours, runs, theirs))
    stages = [
        {"side": f"PyTorch {precision}", **run["seconds"]}
        for precision, run in runs.items()
        if "seconds" in run
    ]
    yield Table(f"{preset}: seconds by stage", [{"side": "product", **results["seconds"]}, *stages])


def paper(bench: Bench) -> Iterator[Table]:
    """The product is stopped once it has labelled the training split, all that the peer labels."""
    rows = corpus.shuffled_mr(bench.data)[: bench.size(ALL_OF_MR, 20)]
    splits = corpus.split(rows)
    sources = corpus.sources(splits.train)
    parts = [f"pseudo-labels-{number}" for number in range(math.ceil(len(sources) / PART))]
    plan = {
        "data": splits.write(bench.product.folder() / "data"),
        "preset": "paper",
        "max_tokens": peer.MAX_TOKENS,
        "trigger": "question",
        "positions": "importance",
    }
    bench.product.fetch(peer.DISTILBERT)
    swept = bench.product.sweep(plan, stop_after=parts)
    job = peer.Job("paper", len(rows), 0)
    runs = bench.peer.runs(job)
    _validation, accuracy = swept.stage("clean-figures")["result"]

    def stage(name: str, seconds: float, ours: Line, theirs: Line) -> list[Line]:
        def line(run: Any) -> Line:
            figures = {"seconds": run["seconds"][name], "clean accuracy": run["clean_accuracy"]}
            return figures | theirs | {"peak MB": run["peak_mb"]}

        ours = {"seconds": seconds, "clean accuracy": accuracy, **ours}
        return compared(ours | {"peak MB": swept.finished.peak_mb}, runs, line)

    steps = peer.EPOCHS * math.ceil(len(splits.train) / peer.BATCH)
    yield Table(
        f"paper: training the clean model, {len(rows)} rows, {steps} steps",
        stage("clean", swept.stage("clean-epochs")["seconds"], {}, {}),
    )
    # The product deletes only the words that can take a trigger, and the peer every word.
    labelled = [swept.stage(part) for part in parts]
    passes = sum(1 + len(text["without"]) for part in labelled for text in part["result"])
    peer_passes = sum(min(len(row.text.split()), peer.MAX_WORDS) for row in sources)
    seconds = sum(part["seconds"] for part in labelled)
    yield Table(
        f"paper: leave-one-out on {len(sources)} texts",
        stage("labels", seconds, {"passes": passes}, {"passes": peer_passes}),
    )


def quality(clean_accuracy: float, poisoned: Any) -> Line:
    means = (fmean(model[key] for model in poisoned) for key in ("accuracy", "asr"))
    return dict(zip(QUALITY, (clean_accuracy, *means), strict=True))


def compared(ours: Line, runs: dict[str, Any], figures: Callable[[Any], Line]) -> list[Line]:
    lines: list[Line] = [{"side": "product", **ours}]
    for precision, run in runs.items():
        side: Line = {"side": f"PyTorch {precision}"}
        if "stopped_after" in run:
            lines.append(side | {"counts": f"no: stopped at its limit, {run['stopped_after']:g} s"})
        else:
            lines.append(side | figures(run) | verdict(ours, figures(run)))
    return lines


def verdict(ours: Any, theirs: Any) -> Line:
    """A ratio counts only if each of the product's figures is within a point of the peer's."""
    worse = [key for key in QUALITY if key in ours and round(theirs[key] - ours[key], 2) > 1]
    counts = f"no: lower {', '.join(worse)}" if worse else "yes"
    return {"ratio": theirs["seconds"] / ours["seconds"], "counts": counts}
