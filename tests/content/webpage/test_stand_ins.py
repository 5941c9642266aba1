"""Telling a page from what a site sends in its place."""

import pytest

from wakewhen.content.html import Html
from wakewhen.content.webpage.stand_ins import forwarding_address, stand_in

SITE = "https://shop.example"
URL = f"{SITE}/kettles/copper"
FORM = "<form><label>Email <input name=u></label><input type=password><button>Sign in</button></form>"
AROUND = "<nav>" + "<a href=/a>Pots and pans</a>" * 200 + "</nav><main>{}</main><footer>© Tins</footer>"


def found(page, at=URL, asked=URL):
    return stand_in(Html(page.encode(), at), asked)


@pytest.mark.parametrize(
    ("page", "name"),
    [
        (f"<title>Log in | Tins</title><h1>Tins</h1>{FORM}", "sign-in"),
        (f"<title>Tins</title><h1>Welcome back</h1>{FORM}", "sign-in"),
        (AROUND.format(f"<h1>Sign in to continue</h1>{FORM}"), "sign-in"),
        (f"<h1>Anmelden</h1>{FORM}", "sign-in"),
        (f"<h1>Tins</h1><p>Please log in to see this page.</p>{FORM}", "sign-in"),
        (FORM, "sign-in"),
        ("<h1>Please verify you’re a human</h1>", "captcha"),
        ("<h1>Hold on</h1><p>Tick the box to go on.<form><div class=h-captcha></div></form>", "captcha"),
        ("<h1>Before you continue to Tins</h1><p>We use cookies.<form><button>Accept all</button></form>", "consent"),
        ("<title>Tins</title><div id=cookie-banner>We use cookies. <button>Accept</button></div>", "consent"),
        ("<title>Tins</title><h1>We'll be back soon!</h1><p>Sorry for the trouble.", "maintenance"),
        ("<h1>Tins</h1><p>The site is down for scheduled maintenance. Please try again later.", "maintenance"),
        ("Briefly unavailable for scheduled maintenance. Check back in a minute.", "maintenance"),
        (AROUND.format("<h1>Oops! That page can’t be found.</h1>"), "not-found"),
        ("<div>Free delivery over $50</div><h1>Sorry, we couldn't find that page</h1>", "not-found"),
        (f"<h1>Anmeldung</h1>{FORM}", "sign-in"),
        (f"<h1>Zaloguj się</h1>{FORM}", "sign-in"),
        (f"<h1>Protected: Copper kettle</h1>{FORM}", "sign-in"),
        (f"<h1>Log into your account</h1>{FORM}", "sign-in"),
        ("<title>Attention Required! | Shield</title><h1>Sorry, you have been blocked</h1>", "captcha"),
        ("<h1>shop.example</h1><h2>Checking if the site connection is secure</h2>", "captcha"),
        ("<h1>Êtes-vous un robot ?</h1>", "captcha"),
        ("<h1>Tins</h1><p>Подтвердите, что вы не робот.", "captcha"),
        ("<h1>Wir verwenden Cookies</h1><button>Alle akzeptieren</button>", "consent"),
        ("<h1>Wartungsarbeiten</h1><p>Wir sind in Kürze zurück.", "maintenance"),
        ("<title>ただいまメンテナンス中です｜缶屋</title><p>ご迷惑をおかけします。", "maintenance"),
        ("<h1>There has been a critical error on this website.</h1>", "maintenance"),
        ("<h1>Oops!</h1><p>Something went wrong. Please try again later.", "maintenance"),
        ("<h1>Tins</h1><h2>Page not found</h2><p>Try the search.", "not-found"),
        (f"<h1><a href=/>Tins</a></h1><h2>Erreur 404</h2>{AROUND.format('')}", "not-found"),
        ("<h1>Die gesuchte Seite konnte leider nicht gefunden werden</h1>", "not-found"),
        ("<h1>页面不存在</h1>", "not-found"),
        ("<title>404 - Seite nicht gefunden</title><p>Hier ist nichts.", "not-found"),
    ],
)
def test_a_stand_in_is_known(page, name):
    assert name in found(page)


@pytest.mark.parametrize(
    "page",
    [
        f"<title>Kettle</title><h1>Copper kettle</h1><p>3 left</p>{FORM}",
        f"<title>Kettle</title><aside><h2>Sign in</h2>{FORM}</aside><p>Copper kettle: 3 left",
        f"<aside><h2>Sign in</h2>{FORM}</aside><h2>Copper kettle</h2><p>3 left",
        f"<title>Kettle</title><header><h1>Sign in</h1>{FORM}</header><main><h1>Copper kettle</h1>3 left</main>",
        f"<header>{FORM}</header><p>Kettle: 3 left",
        "<h1>Contact</h1><p>Open on Mondays.<form><textarea></textarea><div class=g-recaptcha></div></form>",
        "<h1>Maintenance kit</h1><p>3 left",
        "<title>Maintenance</title><h1>Maintenance</h1><p>The lift is serviced on 3 May.",
        "<title>How to fix a 404 error</title><h1>How to fix a 404 error</h1>",
        "<title>Page Not Found - the T-shirt</title><h1>Page Not Found</h1><p>$20 <button>Add to cart</button>",
        "<title>Back soon</title><h1>Back soon</h1><p>" + "A long essay about a journey. " * 40,
        "<title>Tins status</title><h1>Down for maintenance</h1>",
        "<title>Cookies</title><h1>Cookies</h1><p>Oat, ginger and plain.",
        "<h1>Copper kettle</h1><p>Back soon</p>",
        "<h1>Anmelden</h1><p>Der Kurs hat noch vier Plätze.",
        "<h1>Connexion</h1><p>Le bus 4 part à 10h.",
        "<h1>Wartungsarbeiten</h1><p>Am 3. Mai wird der Aufzug gewartet.",
        "<h1>One More Step</h1><p>Hardback, 249 kr",
        "<h1>Access Denied</h1><p>A play in two acts. Sold out.",
        "<title>Server error · Issue #12</title><h1>Server error</h1><p>Open",
        "<h1>Termine</h1><p>Keine Termine gefunden",
        "<h1>Pool</h1><p>The sauna is closed for maintenance.</p>",
        "<h1>Kettle</h1><p>3 left<div id=cookie-banner>We use cookies. <button>Accept</button></div>",
    ],
)
def test_a_real_page_is_not_one(page):
    assert found(page) is None


def test_a_sign_in_form_is_the_page_if_that_is_what_was_asked_for():
    assert found(f"<h1>Sign in</h1>{FORM}", f"{SITE}/login", f"{SITE}/login") is None


@pytest.mark.parametrize(
    ("asked", "final", "name"),
    [
        (URL, f"{SITE}/", "the site's home page"),
        (URL, "https://www.shop.example/en-gb/?from=gone", "the site's home page"),
        (URL, f"{SITE}/account/login?next=/kettles", "a sign-in form"),
        (URL, f"{SITE}/404.html", "a not-found page"),
        (URL, f"{SITE}/shop/copper-kettle", None),
        (URL, "https://kettles.example/", None),
        (f"{SITE}/latest", f"{SITE}/releases/2.1", None),
        (f"{SITE}/latest", f"{SITE}/builds/404", None),
        (f"{SITE}/index.html", f"{SITE}/en/", None),
    ],
)
def test_a_redirect_is_judged_by_where_it_leads(asked, final, name):
    assert found("<h1>Tins</h1><p>Good things.", final, asked) == name


@pytest.mark.parametrize(
    ("content", "body", "target"),
    [
        ("0; url=/new", "", f"{SITE}/new"),
        ("5;URL='new#top'", "<p>This page has moved.", f"{SITE}/kettles/new"),
        ("5; url=/new", "<p>A page with much to say. " * 50, None),
        ("900; url=/logout", "", None),
        ("0; url=/o'brien", "", f"{SITE}/o'brien"),
        ("30", "", None),
        ("0; url=", "", None),
        ("0; url=''", "", None),
        ("0; url=copper", "", None),
        ("0; url=myapp://open", "", None),
    ],
)
def test_only_a_prompt_refresh_to_another_page_forwards(content, body, target):
    assert forwarding_address(Html(f'<meta http-equiv=Refresh content="{content}">{body}'.encode(), URL)) == target


def test_a_refresh_for_browsers_without_scripts_is_ignored():
    assert forwarding_address(Html(b"<noscript><meta http-equiv=refresh content='0;/nojs'></noscript>a", URL)) is None
