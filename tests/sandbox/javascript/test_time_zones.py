import pytest

WINTER, SUMMER = "new Date('2027-01-02T03:30Z')", "new Date('2027-07-02T04:30Z')"


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        (f"{WINTER}.toLocaleString('en-US', {{timeZone: 'America/New_York'}})", "01/01/2027, 10:30:00 PM"),
        (f"{SUMMER}.toLocaleTimeString([], {{timeZone: 'America/New_York'}})", "12:30:00 AM"),
        (f"{WINTER}.toLocaleDateString(undefined, {{timeZone: 'Pacific/Honolulu'}})", "01/01/2027"),
        (f"[{WINTER}].toLocaleString('en', {{timeZone: 'Asia/Kathmandu'}})", "01/02/2027, 09:15:00 AM"),
        (f"new Date({WINTER}.toLocaleString('en-US', {{timeZone: 'Asia/Tokyo'}})).getHours()", 12),
        (f"new Date({SUMMER}.toLocaleString('en-US', {{timeZone: 'America/New_York'}})).getHours()", 0),
        (f"{WINTER}.toLocaleString()", "01/02/2027, 03:30:00 AM"),
        ("new Date(NaN).toLocaleString('en-US', {timeZone: 'UTC'})", "Invalid Date"),
    ],
)
def test_a_time_zone_is_honoured(run, expression, value):
    assert run(f"emit({expression})").emitted == [value]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        *((f"'en', {{timeZone: '{zone}'}}", "Europe/Paris") for zone in ("Mars/Olympus", "", "Europe", "../x", "\\0")),
        ("'en-US', {timeZone: 'Asia/Tokyo', hour: 'numeric'}", "getHours"),
        ("'en-CA', {timeZone: 'Asia/Tokyo'}", "getHours"),
    ],
)
def test_what_cannot_be_honoured_throws(run, arguments, said):
    message = run(f"{WINTER}.toLocaleString({arguments})").failure.message
    assert "line 1: RangeError" in message
    assert said in message
