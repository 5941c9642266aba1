"""What SAM makes of the templates."""

import os

import pytest

from tests.stack.emulator import sam

ELF_MACHINES = {"x86_64": 62, "arm64": 183}
LAMBDA_BYTES = 250 * 1024 * 1024


@pytest.mark.parametrize("template", ["template.yaml", "examples/eventbridge-agent/template.yaml"])
def test_the_templates_pass_lint(template):
    assert "is a valid SAM Template" in sam("validate", "--lint", "--template-file", template)


@pytest.mark.parametrize("architecture", ELF_MACHINES)
def test_the_layer_is_built_for_its_architecture(built, architecture):
    layer = built(architecture) / "Core"
    assert {library.read_bytes()[18] for library in layer.rglob("*.so")} == {ELF_MACHINES[architecture]}
    assert (layer / "python/wakewhen/__pycache__/__init__.cpython-313.pyc").exists()
    assert os.access(layer / "bin/stream", os.X_OK)
    assert sum(each.stat().st_size for each in layer.rglob("*")) < LAMBDA_BYTES
