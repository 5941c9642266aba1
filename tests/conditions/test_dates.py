"""Relative times and copyright years."""

import pytest

from tests.conditions.watching import after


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
        ("© 2026 Tins", "© 2027 Tins", False),
        ("Copyright Tins Ltd 2019", "Copyright Tins Ltd 2019–2027", False),
        ("2026 Tins. All rights reserved", "2027 Tins. All rights reserved", False),
        ("Closed today", "Closed tomorrow", True),
        ("Open this week", "Open today", True),
        ("Ships in 3 days", "Ships in 9 days", True),
        ("3 seats, 2 hours ago", "2 seats, 3 hours ago", True),
        ("Updated 3 May 2026", "Updated 9 May 2026", True),
        ("Season 2026", "Season 2027", True),
        ("The Copyright Act 1988 applies", "The Copyright Act 2027 applies", True),
        ("© 2026 Tins", "© 2026 Pots", True),
    ],
)
def test_only_a_date_that_moves_by_itself_is_no_change(old, new, news, scope):
    assert after({"type": "content_changed", **scope}, f"<p>{old}", f"<p>{new}").holds is news


def test_a_relative_time_in_json_is_no_change():
    assert after({"type": "content_changed"}, {"at": "1 hour ago"}, {"at": "2 hours ago"}).holds is False
