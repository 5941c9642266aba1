import subprocess
import sys

STARTING = """
import gc
from wakewhen.platforms.aws.cold_start import cold_start

collections = []
gc.callbacks.append(lambda phase, _: collections.append(phase))
with cold_start():
    lasting = [[] for _ in range(200_000)]
print(len(collections))
later = [[] for _ in range(200_000)]
print(len(collections))
"""


def test_garbage_is_collected_after_a_cold_start_but_not_during_it():
    output = subprocess.run([sys.executable, "-c", STARTING], capture_output=True, text=True, check=True).stdout
    during, after = map(int, output.split())
    assert during == 0 < after
