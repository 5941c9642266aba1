"""What a browser's process can reach. A small script stands in for it, and aims at this test's own file and socket."""

import socket

import pytest

from tests.sandbox.test_confinement import landlock_version
from wakewhen.model.errors import CheckFailed
from wakewhen.net.browser.browsers import browser_for


@pytest.mark.parametrize("name", ["lightpanda", "chromium"])
@pytest.mark.parametrize(
    ("needs", "attempt", "result"),
    [
        (0, "echo x >$HOME/file && echo done$WAKEWHEN_API_KEY >&2", "done"),
        (1, "cat {secret} >&2", "Permission denied"),
        (1, "echo x >{secret}", "Permission denied"),
        (4, "echo x >/dev/tcp/127.0.0.1/{port}", "Permission denied"),
    ],
)
def test_a_browser_has_only_its_own_folder(tmp_path, monkeypatch, name, needs, attempt, result):
    if landlock_version() < needs:
        pytest.skip(f"needs version {needs} of Landlock")
    monkeypatch.setenv("WAKEWHEN_API_KEY", "key")
    secret, program = tmp_path / "vault.key", tmp_path / "bin" / name
    secret.write_text("key")
    program.parent.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        program.write_text(f"#!/bin/bash\n{attempt.format(secret=secret, port=port)}\n")
        program.chmod(0o700)
        with pytest.raises(CheckFailed) as failed:
            browser_for(str(program)).render(f"http://127.0.0.1:{port}/", lambda _: None, 20)
    assert failed.value.failure.code == "browser_unavailable"
    assert failed.value.failure.message.endswith(result)
