"""The doctor passes a sound service, and names what is wrong with another."""

import pytest

from wakewhen.cli.service import doctor
from wakewhen.client import Client


def outcomes(result):
    return {step["step"]: step["outcome"] for step in result.values}


@pytest.fixture
def gateway(served, site, client, monkeypatch):
    """Stands before the service, and answers the waits at once, as a buffering one does at its limit."""
    monkeypatch.setattr(doctor, "LONG_WAIT", 2)
    monkeypatch.setattr(doctor, "SLOW_SECONDS", 0)
    monkeypatch.setenv("WAKEWHEN_URL", site.url(""))

    class Gateway(dict):
        long_wait, stray, headers = 204, b"", None

        def get(self, _):
            return self.forward

        def forward(self, exchange):
            if exchange.path.endswith("timeout=2"):
                return exchange.reply("", self.long_wait)
            path = exchange.path.replace("/stream?", "?timeout=0&")
            reply = served.call(exchange.command, path, data=exchange.body, headers=dict(exchange.headers))
            exchange.reply(reply.content, reply.status_code, reply.headers.get("content-type"), self.headers)
            # Only the doctor's strict connection sends no User-Agent.
            return exchange.wfile.write(b"" if exchange.headers["User-Agent"] else self.stray)

    site.handlers = Gateway()
    return site.handlers


def test_a_key_without_monitors_passes_too_and_leaves_no_watch(client, run, monkeypatch):
    key = client.create_key("pages-only", allow=["tool.web_poll"])["key"]
    monkeypatch.setenv("WAKEWHEN_API_KEY", key)
    assert set(outcomes(run("doctor", "--quick", "--json")).values()) == {"ok"}
    assert [watch["status"] for watch in Client().watches("all", user="pages-only")] == ["cancelled"]


def test_buffered_mode_is_explained(gateway, run):
    result = run("doctor", "--json")
    warnings = [step for step in result.values if step["outcome"] != "ok"]
    assert [step["step"] for step in warnings] == ["long wait", "cancel"]
    assert all("ResponseMode=streaming" in step["detail"] for step in warnings)


def test_a_wait_that_is_cut_short_fails_with_advice(gateway, run):
    gateway.long_wait = 504
    (failed,) = [step for step in run("doctor", "--json", code=6).values if step["outcome"] == "failed"]
    assert failed["step"] == "long wait"
    assert "504" in failed["detail"]
    assert "proxy" in failed["detail"]


def test_a_byte_after_a_204_fails(gateway, run):
    gateway.stray = b"\n"
    assert [
        name for name, outcome in outcomes(run("doctor", "--quick", "--json", code=6)).items() if outcome == "failed"
    ] == ["keep-alive"]


def test_on_lambda_it_shows_the_quota_and_is_not_satisfied_by_the_first_ticks(gateway, run, monkeypatch):
    gateway.headers = {"Wakewhen-Lambda-Concurrency": "10", "Wakewhen-Waiter-Places": "5"}
    # The watch is checked each second, but the doctor gives up before the time of its schedule's first check.
    monkeypatch.setattr(doctor, "LATE_SECONDS", 4 - doctor.SCHEDULE_SECONDS)
    steps = {step["step"]: step for step in run("doctor", "--quick", "--json", code=6).values}
    assert (steps["quota"]["outcome"], steps["timer"]["outcome"]) == ("warning", "failed")
    assert "Only 10 Lambda functions" in steps["quota"]["detail"]
    assert "aws lambda get-account-settings" in steps["quota"]["detail"]


def test_it_stops_at_a_wrong_key(client, run, monkeypatch):
    monkeypatch.setenv("WAKEWHEN_API_KEY", "wk_wrong")
    assert outcomes(run("doctor", "--json", code=6)) == {"reach": "ok", "key": "failed"}
