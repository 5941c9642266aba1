"""A new user's machine: an empty home folder, a clean environment and no network, where the real agents are run."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

from tests.docs.examples import ROOT
from tests.served import eventually
from wakewhen.cli import background

PROGRAMS = ROOT / "tests/interop/node_modules/.bin"
DUMMY_KEY = "not-a-key"


class Machine:
    def __init__(self, home):
        interfaces = [name for _, name in socket.if_nameindex()]
        assert interfaces == ["lo"], "Run this with `make test-interop`, which leaves the agents only loopback."
        self.home, self.data, self.project = home, home / "wakewhen", home / "project"
        self.project.mkdir()
        self.env = {
            "HOME": str(home),
            "TMPDIR": str(home),
            "PATH": os.pathsep.join([str(PROGRAMS), str(Path(sys.executable).parent), os.defpath]),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "WAKEWHEN_DATA_DIR": str(self.data),
            "WAKEWHEN_ALLOW_HOSTS": "127.0.0.1",
            "WAKEWHEN_MIN_INTERVAL_SECONDS": "0",
        }
        self.terminals = []
        # The answers to the questions that Claude Code asks at its first start.
        answers = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [DUMMY_KEY]},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        (home / ".claude.json").write_text(json.dumps(answers))

    def shell(self, script, folder=None, model=None):
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        run = subprocess.run(["bash", "-ec", script], env=self._env(model), cwd=folder or self.project, **options)
        assert run.returncode == 0, run.stdout + run.stderr
        return run.stdout

    def terminal(self, command, model):
        """Run a command that starts Claude Code, which then talks to this model."""
        self.terminals.append(Terminal(command, self._env(model), self.project))
        return self.terminals[-1]

    def close(self):
        while self.terminals:
            self.terminals.pop().close()
        background.stop(self.data)

    def _env(self, model):
        return {**self.env, "ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": DUMMY_KEY} if model else self.env


class Terminal:
    """A command in a tmux server of its own. Claude Code runs monitors only when it has a terminal."""

    def __init__(self, command, env, folder):
        self._tmux = ["tmux", "-f", os.devnull, "-S", str(Path(env["HOME"]) / uuid4().hex[:8])]
        subprocess.run([*self._tmux, "new-session", "-d", "-x200", "-y60", command], env=env, cwd=folder, check=True)
        self._pid = int(self._run("display", "-p", "#{pane_pid}"))

    def screen(self):
        return self._run("capture-pane", "-p")

    def enter(self, text):
        eventually(lambda: "❯" in self.screen(), 60)
        self._run("send-keys", "-l", text)
        eventually(lambda: text in self.screen())
        self._run("send-keys", "Enter")

    def close(self):
        """Close the window, and wait for the command to end."""
        self._run("kill-server")
        eventually(self._has_ended)

    def _has_ended(self):
        try:
            return not Path(f"/proc/{self._pid}/cmdline").read_bytes()
        except OSError:
            return True

    def _run(self, *arguments):
        return subprocess.run([*self._tmux, *arguments], capture_output=True, text=True).stdout
