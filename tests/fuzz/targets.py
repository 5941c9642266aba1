"""What must hold of this project's own parsers, whatever bytes they are given."""

import copy
import io
import posixpath
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from wakewhen.api.wire import decode_json
from wakewhen.content.json import paths
from wakewhen.content.numbers import numbers
from wakewhen.model.errors import Refusal
from wakewhen.model.requests import parse
from wakewhen.model.values import encode
from wakewhen.rules.masking import mask_echoes, mask_url
from wakewhen.rules.prefix import covers
from wakewhen.sandbox import messages
from wakewhen.watches.starting.requests import start_model

DOCUMENT = {
    "a": [{"n": 1, "s": "x", "b": True}, {"n": 2.5, "s": None, "a": [[], {}]}, 7],
    "a.b": {"0": "1", "é": 10**30},
}


def path(data):
    """A path is refused at the start, or else it never fails on a document."""
    try:
        compiled = paths.compiled(data.decode(errors="replace"))
    except ValueError:
        return
    found = compiled.find(DOCUMENT)
    assert compiled.plural or len(found) <= 1
    compiled.remove(copy.deepcopy(DOCUMENT))


def number(data):
    """Any text gives a finite number or a reason."""
    for lang, decimal in (("", None), ("de", None), ("en", ",")):
        read = numbers.first_number(data.decode(errors="replace"), lang, decimal)
        assert read.doubt if read.value is None else read.value.is_finite()


def message(data):
    """A worker's frame is a report, or is turned down in one of two named ways."""
    for frame in (data, messages.SIZES.pack(len(data), 0) + data):
        with suppress(messages.ProtocolError, EOFError):
            encode(messages.read_from_worker(io.BytesIO(frame).read)[0])


def prefix(data):
    """A covered URL is under the prefix as a server that decodes and resolves it would also see it."""
    text = data.decode(errors="replace")
    for url in (text, f"https://a.example{text}", f"https://a.example/team/{text}"):
        if covers("https://a.example/team", url):
            parts = urlsplit(url)
            assert (parts.scheme, parts.port or 443) == ("https", 443)
            resolved = posixpath.normpath(unquote(unquote(parts.path)).replace("\\", "/"))
            assert f"{resolved}/".startswith("/team/")


def request(data):
    """A start body is refused by name, or else it can be stored and its URL shown."""
    with suppress(Refusal):
        body = decode_json(data)
        start = parse(start_model(body), body)
        encode([start.source(), start.condition_set()])
        if url := start.source().watched_url:
            mask_echoes([mask_url(url), url, {url: 1}], url)


SEEDS = {
    path: ["a[0].n", "$..n", "['a.b'].é", "a[?(@.n>1 && @.s=='x')].a", "a[1:]", "a[*]", "a[?(@.s =~ 'x')]"],
    number: ["$1,249.00", "1 249,00 zł", "CHF 1’249.50", "₹1,24,900", "35€ 99", "−5.5 °C", "٣٬٥٠٠٫٥"],
    message: ['{"type":"Call","app":"a","tool":"b"}', '{"type":"readings","conditions":[{"holds":true,"value":[1]}]}'],
    prefix: ["/team/x", "/team/%2e%2e/x", ":443/team", "..;/x", "https://A.example./team"],
    request: [
        '{"name":"m","script":"1","state":{"a":1},"interval":60,"webhook":{"url":"http://[::1]:1/"}}',
        '{"url":"https://a.example/?token=abcdef%22","intervalSeconds":60,"ttlSeconds":60,"headers":{"A":"b"},'
        '"conditions":[{"id":"c","type":"json_path","path":"a","op":"dropped","value":"5%"}]}',
    ],
}
