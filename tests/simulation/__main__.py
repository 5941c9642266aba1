"""The long run, and the replay of one seed: python -m tests.simulation --help"""

import time
from collections import Counter
from itertools import count

import click
from tabulate import tabulate

from tests.simulation.run import Size, simulate


@click.command()
@click.option("--store", type=click.Choice(["sqlite", "dynamo"]), default="sqlite", show_default=True)
@click.option("--seed", default=0, show_default=True, help="The first seed.")
@click.option("--checks", default=1, help="Go on to further seeds until this many checks have been committed.")
@click.option("--size", type=(int, int, int), metavar="WATCHES SWEEPS PACE", help="By default the seed decides.")
def main(store, seed, checks, size):
    """Simulate the service under faults. The first seed that breaks a guarantee ends the run."""
    totals, faults, began = Counter(), Counter(), time.process_time()
    for each in count(seed):
        run = simulate(each, store, size and Size(*size))
        totals += run.ledger.totals + Counter(seeds=1)
        faults += run.faults.struck
        click.echo(f"seed {each}: {totals['checks']:,} checks so far", err=True)
        if totals["checks"] >= checks:
            break
    for title, counts in ((f"On {store}", totals), ("Faults injected", faults)):
        click.echo(tabulate(sorted(counts.items()), [title, ""], intfmt=",") + "\n")
    click.echo(f"Nothing was lost or repeated, in {(time.process_time() - began) / 60:.1f} minutes of CPU.")


main()
