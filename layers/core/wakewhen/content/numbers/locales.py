"""What a page's language and a nearby currency say about the separators in a number."""

import re

# From the Unicode CLDR, for Latin digits.
_POINT = """am ar as bn bo cy dv dz ee en fa fil ga gd gu ha haw he hi ig iw ja km kn ko kok lg mg mi ml mn mr ms mt
    my ne om or pa qu sa sd si sn so st sw ta te th ti tl tn to ug ur xh yi yo yue zh zu gsw
    de-ch de-li it-ch es-419 es-br es-bz es-cu es-do es-gt es-hn es-mx es-ni es-pa es-pe es-pr es-sv es-us"""
_COMMA = """af ast az be bg br bs ca cs cv da de dsb el eo es et eu fi fo fr fy gl hr hsb hu hy id in is it jv ka kk
    kl ku ky lb ln lo lt lv mk nb nl nn no pl ps pt ro ru rw se sk sl sq sr su sv tg tk tr tt uk uz vi wo
    ar-dz ar-lb ar-ly ar-ma ar-mr ar-tn ms-bn ms-id qu-bo sw-cd en-at en-be en-cz en-de en-dk en-ee en-es en-fi
    en-fr en-ge en-hu en-id en-it en-lt en-lv en-nl en-no en-pl en-pt en-ro en-se en-si en-sk en-ua en-za"""
_DECIMAL_MARKS = dict.fromkeys(_POINT.split(), ".") | dict.fromkeys(_COMMA.split(), ",")

# Currencies with three decimals (BHD, IQD, JOD, KWD, LYD, OMR, TND) and crypto coins are no sign of grouping.
_CODES = """AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF
    CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL
    HTG HUF IDR ILS INR IRR ISK JMD JPY KES KGS KHR KMF KPW KRW KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT
    MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN PYG QAR RMB RON RSD RUB RWF SAR
    SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND
    VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG R RM TL Ft Fr Rp Rs Tk S/ đ Br Bs TSh USh Nfk FCFA CFA MTn"""
_NAMES = """usd eur gbp chf dollars? euros? pounds? francs? franken yen yuan won rupees? rupiah pesos? reais r[ou]+bles?
    kr krone[rn]? kronor zł zl złotych kč korun kn forint lei leu lira baht ringgit rand dong vnđ лв руб рублей р грн
    ksh дин ден тг сум ریال ريال تومان درهم جنيه ر[.]س د[.]إ ج[.]م"""
_SIGNS = "$¢£¤¥֏؋৳฿៛\u20a0-\u20be\u20c0\u20c1﷼＄￠￡￥￦円元圆圓원"
_LETTER = "A-Za-zÀ-ɏЀ-ӿ"

CURRENCY = (
    rf"(?:[A-Z]{{0,3}}[{_SIGNS}](?:[A-Z]{{2}}\b)?"
    rf"|(?<![{_LETTER}])(?:{'|'.join(_CODES.split())}|(?i:{'|'.join(_NAMES.split())}))(?![{_LETTER}])\.?)"
)
"""A regular expression for a currency's symbol, code or common name."""


def decimal_mark(lang: str) -> str | None:
    """The decimal mark of a language tag such as `de-CH`, if it is known."""
    language, *rest = re.split("[-_]", lang.strip().lower())
    tags = [*(f"{language}-{part}" for part in rest), language]
    return next((_DECIMAL_MARKS[tag] for tag in tags if tag in _DECIMAL_MARKS), None)
