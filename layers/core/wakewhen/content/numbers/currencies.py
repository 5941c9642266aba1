"""Tells whether two ways of writing a currency can mean the same one."""

import re

_SPELLINGS = """EUR € EURO EUROS; GBP £ ￡ POUND POUNDS; USD US$ $US; CAD C$ CA$ $CA CDN$; AUD A$ AU$ $AU; NZD NZ$;
    HKD HK$; SGD S$; MXN MX$; TWD NT$; BRL R$ REAIS; JPY 円 YEN JP¥; CNY RMB YUAN CN¥; KRW ₩ ￦ 원 WON; INR ₹; PLN ZŁ
    ZL ZŁOTYCH; CZK KČ KORUN; HUF FT FORINT; RON LEI LEU; BGN ЛВ; RUB ₽ РУБ РУБЛЕЙ Р; UAH ₴ ГРН; TRY ₺ TL LIRA; ILS
    ₪; THB ฿ BAHT; VND ₫ Đ VNĐ DONG; IDR RP RUPIAH; MYR RM RINGGIT; PHP ₱; ZAR R RAND; NGN ₦; CHF FR FRANKEN; $ ＄
    DOLLAR DOLLARS; ¥ ￥; KR KRONE KRONER KRONOR"""
_CODES = {spelling: row.split()[0] for row in _SPELLINGS.split(";") for spelling in row.split()}
_SHARED_SIGNS = {"$": "USD CAD AUD NZD HKD SGD MXN TWD BRL ARS CLP COP UYU", "¥": "JPY CNY", "KR": "SEK NOK DKK ISK"}


def currency_of(written: str) -> str:
    """Return its ISO 4217 code, or `$`, `¥` or `kr`, which several currencies share. Empty if it is not known."""
    name = written.strip(" .").upper()
    name = _CODES.get(name, name)
    return "kr" if name == "KR" else name if re.fullmatch("[A-Z]{3}|[$¥]", name) else ""


def may_be_same(one: str, other: str) -> bool:
    """Whether two results of `currency_of` can be one currency. An unknown currency may be any."""
    return not one or not other or one == other or _is_sign_of(one, other) or _is_sign_of(other, one)


def _is_sign_of(sign: str, code: str) -> bool:
    return code in _SHARED_SIGNS.get(sign.upper(), "").split()
