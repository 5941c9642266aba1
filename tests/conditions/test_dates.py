"""Relative times and copyright years."""

import random

import pytest

from tests.conditions.watching import after
from wakewhen.conditions.changes.noise.dates import undated_lines, without_moving_dates


@pytest.mark.parametrize("scope", [{}, {"selector": "p"}])
@pytest.mark.parametrize(
    ("old", "new", "news"),
    [
        ("Posted just now", "Posted 5 minutes ago", False),
        ("Posted 59m ago by Al", "Posted about an hour ago by Al", False),
        ("Updated today", "Updated yesterday", False),
        ("Updated yesterday", "Updated 2 days ago", False),
        ("Last updated: 6 days ago", "Last updated: last week", False),
        ("Fixed the lift · 3 weeks ago", "Fixed the lift · last month", False),
        ("Stand: vor 5 Minuten", "Stand: vor einer Stunde", False),
        ("il y a 6 jours", "il y a une semaine", False),
        ("3 ore fa", "2 giorni fa", False),
        ("更新 5分前", "更新 2時間前", False),
        ("Today at 10:42", "Yesterday at 10:42", False),
        ("Heute, 10:42", "Gestern, 10:42", False),
        ("vor 5 Min.", "vor 1 Stunde", False),
        ("il y a 2 h", "il y a 3 j", False),
        ("hace un momento", "hace 1 minuto", False),
        ("час назад", "2 часа назад", False),
        ("för 2 timmar sedan", "för en dag sedan", False),
        ("před 2 hodinami", "před 3 dny", False),
        ("godzinę temu", "2 godziny temu", False),
        ("2 jam yang lalu", "3 hari yang lalu", False),
        ("منذ 3 ساعات", "منذ 4 أيام", False),
        ("刚刚", "1年前", False),
        ("1200 days ago", "1201 days ago", False),
        ("Posted 29 days ago", "Posted more than 30 days ago", False),
        ("© Tins, Inc. 2026", "© Tins, Inc. 2027", False),
        ("© 2026 Tins", "© 2027 Tins", False),
        ("Copyright Tins Ltd 2019", "Copyright Tins Ltd 2019–2027", False),
        ("2026 Tins. All rights reserved", "2027 Tins. All rights reserved", False),
        ("Closed today", "Closed tomorrow", True),
        ("Open this week", "Open today", True),
        ("Ships in 3 days", "Ships in 9 days", True),
        ("3 seats, 2 hours ago", "2 seats, 3 hours ago", True),
        ("Updated 3 May 2026", "Updated 9 May 2026", True),
        ("Today at 19:00", "Tomorrow at 19:00", True),
        ("Not if bought more than 30 days ago.", "Not if bought more than 14 days ago.", True),
        ("キャンセルは3日前まで", "キャンセルは7日前まで", True),
        ("3일 전까지 취소", "7일 전까지 취소", True),
        ("5 door sedan", "3 door sedan", True),
        ("il y a 3 ministres", "il y a 5 ministres", True),
        ("il y a 3 jours de retard", "il y a 5 jours de retard", True),
        ("Copyright expires in 2030", "Copyright expires in 2040", True),
        ("Photo © Al, fee 2000 EUR", "Photo © Al, fee 2050 EUR", True),
        ("Season 2026", "Season 2027", True),
        ("The Copyright Act 1988 applies", "The Copyright Act 2027 applies", True),
        ("© 2026 Tins", "© 2026 Pots", True),
    ],
)
def test_only_a_date_that_moves_by_itself_is_no_change(old, new, news, scope):
    assert after({"type": "content_changed", **scope}, f"<p>{old}", f"<p>{new}").holds is news


def test_a_relative_time_in_json_is_no_change():
    assert after({"type": "content_changed"}, {"at": "1 hour ago"}, {"at": "2 hours ago"}).holds is False


PHRASES = (
    "5 minutes ago|AGO|Chicago|agoé|Updated today|YESTERDAY|last week|vor ٣ Tagen|vor 2 Stunden|(c)2026|© 2026|"
    "à l’instant|hier, 10:42|3 ore fa|2 часа НАЗАД|5分前|3일 전|3 GÜN ÖNCE|İİİ|ẞ|😀|·|Tins|12|."
)


@pytest.mark.parametrize("seed", range(5))
def test_searching_all_lines_at_once_finds_the_same_dates_as_one_by_one(seed):
    rng = random.Random(seed)
    lines = [rng.choice(["", " "]).join(rng.choices(PHRASES.split("|"), k=rng.randrange(4))) for _ in range(1000)]
    one_by_one = dict(enumerate(map(without_moving_dates, lines)))
    assert undated_lines(lines) == {index: line for index, line in one_by_one.items() if line != lines[index]} != {}
