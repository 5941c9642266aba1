"""Numbers in text."""

import random
from decimal import Decimal

import pytest
from babel import Locale
from babel.numbers import format_currency, format_decimal, get_currency_precision, get_territory_currencies

from tests.conditions.watching import Watching
from wakewhen.content.numbers.numbers import first_number

ANY_NUMBER = {"type": "selector_text", "selector": ".p", "op": "gt", "value": -1e30}


def read_number(markup, lang="", ignore=(), **fields):
    watch = Watching({**ANY_NUMBER, **fields}, ignore=ignore)
    reading = watch.check(f"<html lang='{lang}'><div class=p>{markup}</div>")
    assert (reading.holds is None) == (reading.value is None)
    return reading.value, watch.codes


@pytest.mark.parametrize(
    ("markup", "value"),
    [
        *[(text, 1249) for text in ("$1,249.00", "1.249,00 €", "1\u202f249,00 zł", "$1,249", "1 249 kr", "1.249,-")],
        *[(text, 1249) for text in ("Rs.1,249", "EUR 1.249", "1,249 dollars", "１，２４９円", "R$ 1.249", "1'249")],
        ("CHF 1’249.50", 1249.5),
        ("₹1,24,900", 124900),
        ("3,500円", 3500),
        ("1.234.567", 1234567),
        ("Now 949,50 €", 949.5),
        ("0.001 BTC", 0.001),
        ("$0.125", 0.125),
        ("1234.567", 1234.567),
        ("1,234.567", 1234.567),
        ("3.14159", 3.14159),
        ("$.75", 0.75),
        ("-.5", -0.5),
        ("No.5", 5),
        ("Wait...5", 5),
        ("It costs 12.", 12),
        ("−5.5 °C", -5.5),
        *[(text, -5) for text in ("-$5.00", "$-5", "CHF-5.00", "-EUR 5", "-Q5.00", "− 5", "€ -5", "Change: –5%")],
        *[(text, 5) for text in ("Lamp - 5 €", "SKU-5", "+5", "Lamp-$5")],
        ("119. 95", 119.95),
        ("35€ 99", 35.99),
        ("35€99 TTC", 35.99),
        ("1.249, 95 €", 1249.95),
        ("$19 99", 19.99),
        ("<div>119,</div><div>95</div>", 119.95),
        ("<del>120,00 €</del> <ins>89<sup>90</sup> €</ins>", 89.9),
        ("<s>$30</s><strike>$25</strike><span style='text-decoration:line-through'>$22</span>$20", 20),
        ("<del>$20</del><span class=screen-reader-text>It was $20.</span><ins>$15</ins>", 15),
        ("<sup>$</sup>1,249<sup>99</sup>", 1249.99),
        ("89.<sup>90</sup>", 89.9),
        ("89 €<sup>90</sup>", 89.9),
        ("$120<sup>1</sup>", 120),
        ("<span hidden>7</span>8", 8),
        ("<span>$</span><span>74</span><span>25</span>", 74.25),
        ("<span>74</span><span>25</span><span>€</span>", 74.25),
        ("<span class=price-fraction>1.274</span> <span class=price-cents>25</span>", 1274.25),
        ("<div>74</div><div class=priceDecimals>25</div>", 74.25),
        ("<b>12</b><b>34</b>", 1234),
        ("<span class='text-sm line-through'>$130</span> $89", 89),
        ("<span class=price--old>$130</span> <span>$89</span>", 89),
        ("<span class=regularPrice>$130</span> <span>$89</span>", 89),
        ("<span class=regular-price>$89</span>", 89),
        ("<span class=hover:line-through>$89</span>", 89),
        ("<style>.a,.b{color:red;text-decoration:line-through}</style><i class=b>$130</i> $89", 89),
        *[(text, 228) for text in ("<b>-5%</b> $228", "Save 5% $228", "5% off: 228 €", "<b>-5%</b><b>228 €</b>")],
        ("-5%", -5),
        *[(text, 89) for text in ("Was $120 Now $89", "statt 120 € nur 89 €", "Save $31 $89", "%20 89,00 TL")],
        *[(f"<span class={name}>120 €</span> 89 €", 89) for name in ("streichpreis", "prix-ancien", "wasprice")],
        ("Was $120", 120),
        ("₹1.5 lakh", 150_000),
        *[(text, 1200) for text in ("1.2k stars", "1,2 k", "$1.2K", "1.2 thousand")],
        *[(text, 3_400_000) for text in ("3.4M views", "£3.4m", "3,4 Mio. €", "340万")],
        ("$2B", 2_000_000_000),
        *[(text, 5) for text in ("5 kg", "5km", "5m", "5MB", "5B", "5 K", "5kr", "5 Monate", "v5")],
        ("١٬٢٣٤٫٥", 1234.5),
        ("9007199254740993", 9007199254740993),
    ],
)
def test_a_number_is_read_however_it_is_written(markup, value):
    assert read_number(markup) == (value, [])


@pytest.mark.parametrize(
    ("markup", "value"),
    [
        ("$10 - $20", 10),
        ("10-20", 10),
        ("$20 $15", 20),
        ("20€ 15€", 20),
        ("35€ 12 left", 35),
        ("$19.99$19.99", 19.99),
        ("4 10", 4),
        ("85% funded, $12,000", 85),
        ("<span class=regular-price>$20</span> Save $5", 20),
        ("2027 100", 2027),
        ("<p>5</p><p>100</p>", 5),
        ("<table><td>5<td>100</table>", 5),
    ],
)
def test_of_several_numbers_the_first_is_read(markup, value):
    assert read_number(markup) == (value, ["several_numbers"])


@pytest.mark.parametrize(
    "markup", ["Ask us", "<del>$5</del> gone", "1.2.3", "v3.9", "Version 3.9", "02.01.2027", "9" * 500]
)
def test_text_that_is_no_number_is_unknown(markup):
    assert read_number(markup) == (None, ["not_a_number"])


@pytest.mark.parametrize(
    ("markup", "lang", "decimal", "value"),
    [
        ("1.249", "", None, None),
        ("1.249", "xx", None, None),
        ("1.249", "de", None, 1249),
        ("1.249", "de-CH", None, 1.249),
        ("1.249", "en_US", None, 1.249),
        ("1,249", "es-MX", None, 1249),
        ("1.249 €", "de", None, 1249),
        ("1.249 €", "en", None, None),
        ("1,249 €", "de", None, None),
        ("1.249 €", "en", ",", 1249),
        ("1.249 €", "de", ".", 1.249),
        ("KWD 1.250", "", None, None),
        ("KWD 1.250", "en", None, 1.25),
        ("1.250 BTC", "", None, None),
    ],
)
def test_one_separator_before_three_digits_needs_evidence(markup, lang, decimal, value):
    assert read_number(markup, lang, decimal=decimal) == (value, ["ambiguous_number"] if value is None else [])


def test_ignored_text_is_gone_before_the_number_is_read():
    assert read_number("Pack of 6: 89<sup>90</sup> €", ignore=[{"regex": r"Pack of \d+"}]) == (89.9, [])


LOCALES = """en_US en_GB en_IN en_ZA en_AU de_DE de_AT de_CH fr_FR fr_CA fr_CH es_ES es_MX es_AR es_CL it_IT it_CH
    pt_BR pt_PT nl_NL sv_SE nb_NO da_DK fi_FI is_IS pl_PL cs_CZ hu_HU ro_RO bg_BG ru_RU uk_UA el_GR tr_TR he_IL ar_EG
    ar_KW ar_TN fa_IR hi_IN bn_BD th_TH vi_VN id_ID ms_MY ja_JP ko_KR zh_CN zh_TW et_EE lt_LT sl_SI sw_KE"""


@pytest.mark.parametrize("name", LOCALES.split())
def test_no_locale_is_ever_read_wrongly(name):
    rng, locale = random.Random(name), Locale.parse(name)
    currencies = [get_territory_currencies(locale.territory)[0], "USD", "EUR", "JPY"]
    right = total = 0
    for _ in range(150):
        currency = rng.choice([None, None, *currencies])
        places = get_currency_precision(currency) if currency else rng.randrange(5)
        value = Decimal(rng.randrange(1, 10 ** rng.randrange(1, 11)) * rng.choice([1, 1, -1])).scaleb(-places)
        digits = rng.choice(["latn", "default"])
        if currency:
            text = format_currency(value, currency, locale=locale, numbering_system=digits)
        else:
            text = format_decimal(value, locale=locale, decimal_quantization=False, numbering_system=digits)
        for lang in (name.replace("_", "-"), ""):
            number = first_number(text, lang)
            assert number[:2] in ((value, None), (None, "ambiguous_number")), (text, lang)
            right, total = right + (number.value == value), total + 1
    assert right > 0.85 * total
