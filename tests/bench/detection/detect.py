"""Measures `audit` and `scan` on poison, and prints a line of JSON for each model or set.

    python detect.py audits --binary backdoor-lab --data ../shared/data --work DIR

It needs torch and transformers. Models that DIR already holds are not trained again.
"""

import argparse
import json
from pathlib import Path

import audits
import scans
from lab import Lab

BENCHES = {"audits": audits.measure, "cleaned": scans.cleaned, "planted": scans.planted}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("bench", choices=BENCHES)
parser.add_argument(
    "names", nargs="*", help="only these models, parts of models.csv, sets or modes"
)
parser.add_argument("--binary", type=Path, required=True)
parser.add_argument("--data", type=Path, required=True, help="the research data")
parser.add_argument("--work", type=Path, required=True, help="where models are kept")
args = parser.parse_args()

for line in BENCHES[args.bench](Lab(args.binary, args.data, args.work), args.names):
    rounded = {key: round(v, 2) if isinstance(v, float) else v for key, v in line.items()}
    print(json.dumps(rounded, ensure_ascii=False), flush=True)
