"""Fuzz each target with atheris for some seconds: `python -m tests.fuzz.run SECONDS [TARGET]`."""

import subprocess
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["wakewhen", "jsonpath_ng"]):
    from tests.fuzz.targets import SEEDS


def fuzz(target, seconds):
    corpus = Path(tempfile.mkdtemp(prefix=f"wakewhen-fuzz-{target.__name__}-"))
    for number, seed in enumerate(SEEDS[target]):
        (corpus / str(number)).write_text(seed)
    limits = [f"-max_total_time={seconds}", "-max_len=1000", "-timeout=5", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], str(corpus), f"-artifact_prefix={corpus}/", *limits], target)
    atheris.Fuzz()


if __name__ == "__main__":
    targets = {target.__name__: target for target in SEEDS}
    if len(sys.argv) > 2:
        fuzz(targets[sys.argv[2]], sys.argv[1])
    else:
        # libFuzzer ends its process, so each target gets one of its own.
        sys.exit(
            max([subprocess.call([sys.executable, "-m", __spec__.name, sys.argv[1], name]) != 0 for name in targets])
        )
