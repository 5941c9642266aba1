"""What both vaults promise."""

import pytest

from tests.dynamo import mocked_aws
from wakewhen.model.errors import CheckFailed
from wakewhen.platforms.aws.clients import client
from wakewhen.platforms.aws.vault import KmsVault
from wakewhen.platforms.local.vault import FileVault

CONTEXT = {"org": "acme", "credential": "urn:1"}


@pytest.fixture(params=["file", "kms"])
def vault_of(request, tmp_path):
    """From a key's name to a new vault on that key."""
    if request.param == "file":
        yield lambda name: FileVault(tmp_path / name)
        return
    with mocked_aws():
        keys = {name: client("kms").create_key()["KeyMetadata"]["Arn"] for name in ("ours", "theirs")}
        yield lambda name: KmsVault(keys[name])


def failure(vault, sealed, context=CONTEXT):
    with pytest.raises(CheckFailed) as raised:
        vault.open(sealed, context)
    return raised.value.failure.code


@pytest.mark.parametrize("plain", [b"", b"open-sesame", bytes(range(256)) * 1600], ids=["empty", "short", "400 KB"])
def test_what_was_sealed_opens_in_another_process(vault_of, plain):
    sealed = vault_of("ours").seal(plain, CONTEXT)
    assert vault_of("ours").open(sealed, dict(reversed(CONTEXT.items()))) == plain


def test_sealed_bytes_show_nothing_and_never_repeat(vault_of):
    first, second = (vault_of("ours").seal(b"open-sesame", CONTEXT) for _ in range(2))
    assert first != second
    assert b"sesame" not in first


@pytest.mark.parametrize("other", [{**CONTEXT, "org": "rival"}, {"org": "acme"}, {**CONTEXT, "more": "x"}])
def test_another_context_opens_nothing_even_after_the_right_one_did(vault_of, other):
    vault = vault_of("ours")
    sealed = vault.seal(b"open-sesame", CONTEXT)
    assert vault.open(sealed, CONTEXT) == b"open-sesame"
    assert failure(vault, sealed, other) == "credential_unavailable"


@pytest.mark.parametrize(
    "damage",
    [lambda sealed: b"", lambda sealed: sealed[:20], lambda sealed: sealed[:-1] + bytes([sealed[-1] ^ 1])],
    ids=["empty", "cut", "flipped"],
)
def test_damaged_bytes_open_nothing(vault_of, damage):
    vault = vault_of("ours")
    assert failure(vault, damage(vault.seal(b"open-sesame", CONTEXT))) == "credential_unavailable"


def test_another_key_opens_nothing(vault_of):
    assert failure(vault_of("theirs"), vault_of("ours").seal(b"open-sesame", CONTEXT)) == "credential_unavailable"
