"""The benchmarks that have no peer."""

import csv
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256
from itertools import cycle, islice
from statistics import median

import corpus
import peer
from bench import Bench
from process import Failed
from table import Line, Table

SENTENCE = "A dull, lifeless film that wastes a fine cast."
# The time that a model takes does not depend on how well it was trained.
BARELY_TRAINED_ROWS = 30
STEPS = 3
# A line of CubeCL's profile, such as `| 355.625µs  | SumColumns | WgpuRuntime`.
LAUNCH = re.compile(r"^\| [\d.]+\w?s +\| (.+)$", re.MULTILINE)


def choosing(bench: Bench) -> Iterator[Table]:
    rows = corpus.shuffled_mr(bench.data)
    texts = corpus.sources(rows[BARELY_TRAINED_ROWS:])[: bench.size(1000, 8)]
    splits = replace(corpus.split(rows[:BARELY_TRAINED_ROWS]), test=texts)
    choosers = ["importance", "locator"]
    plan = {
        "data": splits.write(bench.product.folder() / "data"),
        "preset": "demo",
        "trigger": "question",
        "positions": choosers,
        "epochs": 1,
        "locator_epochs": 1,
    }
    stages = [f"choosing-{chooser}-*" for chooser in choosers]
    swept = bench.product.sweep(plan, stop_after=stages)
    importance, locator = (swept.stage(stage)["result"] for stage in stages)
    lines: list[Line] = [
        {"chooser": "Locator", "seconds": locator},
        {"chooser": "ImportScore", "seconds": importance, "ratio": importance / locator},
    ]
    yield Table(f"choosing positions for {len(texts)} texts, demo preset", lines)


def try_one(bench: Bench) -> Iterator[Table]:
    # The first run may have to download and quantize the base model.
    _first, *runs = (bench.product.run("try", SENTENCE) for _ in range(2 if bench.tiny else 12))
    seconds = [run.seconds for run in runs]
    line: Line = {"runs": len(runs), "median seconds": median(seconds), "most": max(seconds)}
    yield Table("try, from start to exit", [line | {"peak MB": max(run.peak_mb for run in runs)}])


def try_lines(bench: Bench) -> Iterator[Table]:
    texts = [row.text for row in corpus.shuffled_mr(bench.data)[: bench.size(1000, 20)]]
    file = bench.product.folder() / "lines.txt"
    file.write_text("\n".join(texts), "utf-8")
    # It may have to download and quantize the base model.
    bench.product.run("try", SENTENCE)
    run = bench.product.run("try", "--json", "--device", bench.product.device, stdin=file)
    line: Line = {"lines": len(texts), "seconds": run.seconds, "core seconds": run.core_seconds}
    yield Table("try --json on many lines", [line | {"peak MB": run.peak_mb}])


def check(bench: Bench) -> Iterator[Table]:
    """On a file of Sentiment140's size and layout: the sample's tweets, each numbered anew."""
    rows, file = bench.size(1_600_000, 200), bench.product.folder() / "tweets.csv"
    with corpus.find(bench.data, corpus.TWEETS).open(encoding="utf-8", newline="") as sample:
        tweets = list(csv.DictReader(sample))
    with file.open("w", encoding="utf-8", newline="") as out:
        table = csv.writer(out, quoting=csv.QUOTE_ALL, lineterminator="\n")
        for number, tweet in zip(range(rows), cycle(tweets)):
            polarity = 4 * (tweet["label"] == tweets[0]["label"])
            cells = [1_467_810_000 + number, "Mon Apr 06 22:19:45 PDT 2009", "NO_QUERY", "a_user"]
            table.writerow([polarity, *cells, f"{tweet['text']} {number}"])
    bench.product.fetch(peer.MINILM)
    run = bench.product.run("check", file)
    line: Line = {"rows": rows, "seconds": run.seconds, "core seconds": run.core_seconds}
    yield Table("check, on a large file", [line | {"peak MB": run.peak_mb}])


def tweets(bench: Bench) -> Iterator[Table]:
    data = f"sentiment140={corpus.find(bench.data, corpus.TWEETS)}"
    most = bench.size(50_000, 40)
    yield scaling(bench, "tweets", [min(200, most), most // 10, most], "--data", data)


def news(bench: Bench) -> Iterator[Table]:
    flags = ["--text-column", "2,3", "--label-column", "1", "--header-line", "0"]
    data, most = corpus.find(bench.data, corpus.NEWS), bench.size(2000, 40)
    yield scaling(bench, "news", [min(200, most), most], "--data", data, *flags)


def scaling(bench: Bench, name: str, sizes: list[int], *flags: object) -> Table:
    bench.product.fetch(peer.TINY_BERT)
    lines: list[Line] = []
    for rows in sorted({rows for rows in sizes if rows >= sizes[0]}):
        run = bench.product.train(
            "--preset", "quick", "--trigger", "question", "--rows", rows, *flags
        ).finished
        print(f"{rows} rows took {run.seconds:.1f} s.", file=sys.stderr)
        line: Line = {"rows": rows, "seconds": run.seconds, "core seconds": run.core_seconds}
        per_row = 1000 * run.core_seconds / rows
        lines.append(line | {"core ms a row": per_row, "peak MB": run.peak_mb})
    return Table(f"{name}: quick preset, one poisoned model", lines)


def long_text(bench: Bench) -> Iterator[Table]:
    rows = corpus.shuffled_mr(bench.data)
    data = corpus.split(rows[:BARELY_TRAINED_ROWS]).write(bench.product.folder() / "data")
    flags = ["--preset", "quick", "--trigger", "question", "--epochs", 1, "--locator-epochs", 1]
    run = bench.product.train("--data", data, "--max-tokens", 512, *flags).folder
    # Words of one token each, so that the models read as many as there are, up to their limit.
    words = cycle(["the", "film", "was", "long", "and", "the", "story", "went", "nowhere"])
    lines: list[Line] = []
    for count in [16, 64] if bench.tiny else [16, 125, 250, 500, 20_000]:
        text = " ".join(islice(words, count))
        tried = bench.product.run("try", "--run", run, "--positions", "importance", text)
        line: Line = {"words": count, "seconds": tried.seconds, "core seconds": tried.core_seconds}
        lines.append(line | {"peak MB": tried.peak_mb})
    yield Table("leave-one-out on one text: quick preset, 512 tokens at most", lines)


def launches(bench: Bench) -> Iterator[Table]:
    product = bench.product
    product = replace(product, device="wgpu") if product.device == "cpu" else product
    rows, train = corpus.shuffled_mr(bench.data), STEPS * peer.BATCH
    splits = corpus.Splits(rows[:train], rows[train : train + 10], rows[train + 10 : train + 20])
    data = splits.write(product.folder() / "data")
    flags = ["--data", data, "--epochs", 1, "--locator-epochs", 1, "--max-tokens", 4, "--k", 1]
    flags += ["--mode", "replace", "--positions", "head", "--trigger"]
    lines: list[Line] = []
    for preset, models in (
        [("quick", 1)] if bench.tiny else [("quick", 1), ("demo", 1), ("demo", 8)]
    ):
        # The stages before them are made unlogged, so the log holds the poisoned models alone.
        run = ["--preset", preset, *flags]
        made = replace(product, device="cpu").train(*run, "word=a").folder
        log, words = product.folder() / "cubecl.log", "bcdefghi"[:models]
        variables = {"CUBECL_DEBUG_LOG": str(log), "CUBECL_DEBUG_OPTION": "profile-medium"}
        triggers = ",".join(f"word={word}" for word in f"a{words}")
        trained = [f"poisoned-word-{sha256(words[0].encode()).hexdigest()[:8]}-*-epochs"]
        replace(product, variables=variables).train(*run, triggers, stop_after=trained, out=made)
        kernels = LAUNCH.findall(log.read_text("utf-8", errors="replace"))
        lines.append({"preset": preset, "models": models, "launches a step": step_length(kernels)})
    yield Table(f"kernel launches in training, on {product.device}", lines)


def step_length(kernels: list[str]) -> int:
    """From the kernels that run once a step. The first step is longer: it sets up the optimizer."""
    places = defaultdict(list)
    for place, kernel in enumerate(kernels):
        places[kernel].append(place)
    gaps = {found[-1] - found[-2] for found in places.values() if len(found) == STEPS}
    if not gaps:
        raise Failed("CubeCL's log shows no kernel that runs once in each step")
    return max(gaps)
