"""The benchmark runs, and finds that the work it measures was done."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark needs Linux")


def bench(*arguments):
    command = [sys.executable, "-m", "benchmarks", "--quick", "--no-peers", *arguments]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("section", "row"),
    [
        ("scripts", "One call of an MCP tool, 1 MB of JSON"),
        ("readers", "A 1 MB JSON list, one new item"),
        ("features", "A post to a channel"),
        ("scale", "8"),
        ("waking", "All on one watch"),
        ("cold-start", "wakewhen list"),
        ("interfaces", "CLI"),
    ],
)
def test_a_section_prints_its_table(section, row):
    done = bench(section)
    assert done.returncode == 0, done.stderr
    assert f"\n| {row} " in done.stdout


def test_checks_are_measured_on_the_pages_given(tmp_path):
    (tmp_path / "lamp.html").write_text(f"<p>{'Desk lamp ' * 500}</p>")
    done = bench("checks", "--pages", str(tmp_path))
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("1 given pages of 5 KB")
    assert "\n| The same, with a CSS selector " in done.stdout


def test_a_folder_without_pages_is_refused(tmp_path):
    assert "There are no .html files" in bench("--pages", str(tmp_path)).stderr
