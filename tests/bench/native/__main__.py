"""Times the native program, beside PyTorch where that does the same work.

It needs only Python, and torch, transformers and peft for the peer. See docs/performance.md.
"""

import argparse
import json
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import against_peer
import alone
import corpus
from bench import Bench
from peer import Peer
from process import Failed
from product import Product
from table import Table

BENCHMARKS: dict[str, Callable[[Bench], Iterator[Table]]] = {
    "demo": against_peer.demo,
    "quick": against_peer.quick,
    "paper": against_peer.paper,
    "choosing": alone.choosing,
    "try": alone.try_one,
    "lines": alone.try_lines,
    "check": alone.check,
    "tweets": alone.tweets,
    "news": alone.news,
    "long-text": alone.long_text,
    "launches": alone.launches,
}


def read_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    flag = parser.add_argument
    flag("names", nargs="*", metavar="NAME", help=f"{', '.join(BENCHMARKS)} (default: all)")
    flag("--binary", type=Path, required=True, help="backdoor-lab")
    flag("--data", type=Path, default=Path(), help=f"holds mr/, {corpus.TWEETS}, {corpus.NEWS}")
    flag("--tiny", type=Path, metavar="SENTENCES", help="a few rows of this file, to test this")
    flag("--device", choices=["cpu", "cuda", "wgpu"], default="cpu")
    flag("--rows", type=int, help="in place of each benchmark's own number")
    flag("--precision", choices=["f32", "bf16"], action="append", help="the peer's (default: both)")
    flag("--peer-seconds", type=float, default=3600, help="stop a run of the peer after this long")
    flag("--peer-runs", type=Path, metavar="DIR", help="keep the peer's runs here, and reuse them")
    flag("--json", type=Path, metavar="FILE", help="add a line for each table to this file")
    flags = parser.parse_args()
    if unknown := [name for name in flags.names if name not in BENCHMARKS]:
        parser.error(f"{unknown[0]} is no benchmark; they are {', '.join(BENCHMARKS)}")
    if flags.rows is not None and flags.rows < 20:
        parser.error("--rows must be 20 or more")
    return flags


def prepare(name: str, flags: argparse.Namespace, scratch: Path) -> Bench:
    data = corpus.write_stand_ins(flags.tiny, scratch / "data") if flags.tiny else flags.data
    product = Product(flags.binary.resolve(), flags.device, scratch)
    # A run on the stand-ins must never pass for one on MR.
    kept = None if flags.tiny else flags.peer_runs
    # The peer's imports alone take ten seconds, so a test has it run once.
    in_a_test = ["f32"] if name == "quick" else []
    precisions = flags.precision or (in_a_test if flags.tiny else ["f32", "bf16"])
    peer = Peer(product, data / corpus.MR, precisions, flags.peer_seconds, kept)
    return Bench(product, peer, data.resolve(), flags.rows, bool(flags.tiny))


def main() -> int:
    """Goes on after a failed benchmark, since time on a borrowed GPU is short."""
    flags, status = read_flags(), 0
    for name in flags.names or BENCHMARKS:
        try:
            with tempfile.TemporaryDirectory(prefix="backdoor-lab-bench-") as scratch:
                for table in BENCHMARKS[name](prepare(name, flags, Path(scratch))):
                    print(f"\n{table}", flush=True)
                    if flags.json:
                        record = {"benchmark": name, "device": flags.device, **vars(table)}
                        with flags.json.open("a") as out:
                            print(json.dumps(record), file=out)
        except (Failed, OSError) as cause:
            print(f"error: {name}: {cause}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    # By way of an exception, so that a program being timed is stopped too.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    sys.exit(main())
