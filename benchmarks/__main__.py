"""The benchmark's command line."""

import os
import platform
import resource
import signal
import sys
import tempfile
import time
from pathlib import Path

import click

from benchmarks import bill, checks, cold_start, features, interfaces, isolation, rendering, scale, scripts, waking
from benchmarks.pages import generated, read_folder, without_structured_data
from benchmarks.run import Run
from benchmarks.site import serving

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
SECTIONS = {
    "checks": checks.measure,
    "readers": checks.measure_readers,
    "rendering": rendering.measure,
    "scripts": scripts.measure,
    "scale": scale.measure,
    "waking": waking.measure,
    "cold-start": cold_start.measure,
    "interfaces": interfaces.measure,
    "features": features.measure,
    "bill": bill.measure,
}


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option("--pages", "folder", type=FOLDER, help="HTML files.")
@click.option("--products", "shop", type=FOLDER, help="HTML files of product pages.")
@click.option("--no-peers", is_flag=True, help="Measure only wakewhen.")
@click.option("--quick", is_flag=True, help="Only show that the benchmark works. Its figures mean nothing.")
def main(sections: tuple[str, ...], folder: Path | None, shop: Path | None, no_peers: bool, quick: bool) -> None:
    """Run the named sections, or all of them, and print their tables as Markdown."""
    if sys.platform != "linux":
        raise click.ClickException("The benchmark needs Linux, for its CPU clocks and its network namespace.")
    isolated = isolation.enter()
    if not isolated and not no_peers:
        click.echo("The peers are left out: `unshare --map-root-user --net` cannot make a network namespace here.")
    # So that the servers that it started are ended too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    pages, products = (read_folder(each) if each else generated(2 if quick else 20) for each in (folder, shop))
    products = list(map(without_structured_data, products))
    for given, found, name in ((folder, pages, "pages"), (shop, products, "product pages")):
        average = sum(page.size for page in found) / len(found) / 1000
        click.echo(f"{len(found)} {'given' if given else 'generated'} {name} of {average:.0f} KB on average.")
    click.echo(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}.")
    with (
        tempfile.TemporaryDirectory(prefix="wakewhen-bench-") as scratch,
        serving(pages, products, Path(scratch)) as site,
    ):
        run = Run(site, Path(scratch), quick, peers=isolated and not no_peers)
        for name in sections or SECTIONS:
            click.echo(f"\n## {name} (load average {os.getloadavg()[0]:.2f} at its start)")
            began = time.monotonic()
            SECTIONS[name](run)
            click.echo(f"\nThe section took {time.monotonic() - began:.0f} s.")


main()
