"""Picks one size or colour among a product's offers, by the user's words or by the page's URL."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import parse_qsl

from selectolax.lexbor import LexborNode

from wakewhen.content.markup import Markup, resolve
from wakewhen.content.numbers.amounts import amounts_in, intended_number
from wakewhen.content.numbers.elements import names_of
from wakewhen.content.product.heading import NAME_CHARS, words_of
from wakewhen.content.product.offers import Offer
from wakewhen.content.product.stock import availability_in, is_disabled
from wakewhen.content.text import folded, normalised

_CHOICE = "variant|variation|size|colou?r|option|attribute|sku|größe|groesse|farbe|taille|couleur|talla|taglia|maat"
_NAMED_SOLD_OUT = re.compile(r"\b(?:sold ?out|out of stock|unavailable|disabled)\b")
_VARIANT_KEYS = ("variant", "variant_id", "variantid", "variation_id", "sku", "skuid")


class Variant(NamedTuple):
    key: str
    """What to give as a condition's `variant`."""
    name: str


def named(offers: list[Offer], variant: str) -> list[Offer]:
    """The offers with this code, or else this exact label, or else all of these words."""
    wanted, words = folded(normalised(variant)), words_of(variant)
    return (
        [offer for offer in offers if wanted in map(folded, offer.codes)]
        or [offer for offer in offers if any(wanted in _parts(label) for label in offer.labels)]
        or [offer for offer in offers if words and words <= words_of(" ".join(offer.labels))]
        or [offer for offer in offers if any(wanted == value for url in offer.urls for _, value in _parameters(url))]
    )


def linked(offers: list[Offer], url: str) -> list[Offer] | None:
    """Return the offers that the URL names: an empty list if that variant is gone, and None if it names none."""
    parameters = _parameters(url)
    offered = [{pair for link in offer.urls for pair in _parameters(link)} for offer in offers]
    chosen = set(range(len(offers)))
    for key, value in parameters:
        fits = {
            index
            for index, offer in enumerate(offers)
            if (key, value) in offered[index]
            or ((len(value) > 3 or key in _VARIANT_KEYS) and value in map(folded, offer.codes))
        }
        if not fits and re.search(_CHOICE, key):
            fits = {index for index, offer in enumerate(offers) if named([offer], value)}
        if not fits and key in _VARIANT_KEYS and sum(any(key == k for k, _ in pairs) for pairs in offered) > 1:
            return []
        chosen = chosen & fits or chosen
    if len(chosen) == len(offers):
        page = _without_query(url)
        pages = [{_without_query(resolve(url, link)) for link in offer.urls} for offer in offers]
        chosen = {index for index in chosen if page in pages[index]} if all(pages) else chosen
    return [offers[index] for index in sorted(chosen)] if 0 < len(chosen) < len(offers) else None


def menu_offers(markup: Markup, decimal: str | None) -> list[Offer]:
    """The sizes or colours in the page's menus, or else its radio buttons. Only marked ones have a price or a stock."""
    offers = []
    for control, shown in list(_options(markup)) or _radio_buttons(markup):
        text = normalised(shown.text(separator=" - ", strip=True)).strip(" -")[:NAME_CHARS]
        label, *remarks = re.split(r" [-–—] |[(:]", text or control.attrs.get("value") or "")
        stated = next(filter(None, map(availability_in, remarks)), "")
        amount = next((amount for amount in amounts_in(text.replace(" - ", " ")) if amount.stands_alone), None)
        is_marked = is_disabled(control) or _NAMED_SOLD_OUT.search(f"{names_of(control)} {names_of(shown)}")
        offers.append(
            Offer(
                intended_number(amount.text, markup.lang, decimal) if amount else None,
                stated or ("OutOfStock" if is_marked else ""),
                tuple(filter(None, (control.attrs.get("data-sku"), control.attrs.get("value")))),
                (label.strip(),),
            )
        )
    return offers


def _options(markup: Markup) -> Iterator[tuple[LexborNode, LexborNode]]:
    """Yield each option of a variant menu twice: as the control, and as the element that shows its name."""
    for menu in filter(_is_for_a_variant, markup.select("select")):
        yield from ((option, option) for option in menu.css("option:not([value=''])"))


def _radio_buttons(markup: Markup) -> Iterator[tuple[LexborNode, LexborNode]]:
    labels = {label.attrs.get("for"): label for label in markup.select("label[for]")}
    for button in filter(_is_for_a_variant, markup.select("input[type=radio]")):
        around = button.parent if button.parent and button.parent.tag == "label" else button
        yield button, labels.get(button.id or "", around)


def _is_for_a_variant(control: LexborNode) -> bool:
    names = folded(" ".join(control.attrs.get(one) or "" for one in ("name", "id", "class", "aria-label")))
    return control.attrs.get("name") == "id" or re.search(_CHOICE, names) is not None


def variants_among(offers: list[Offer]) -> list[Variant]:
    """Return the variants that can be told apart, by code or else by name, if there are several."""
    names = [", ".join(dict.fromkeys(offer.labels)) for offer in offers]
    for keys in ([offer.codes[0] if offer.codes else "" for offer in offers], names):
        found = {key: Variant(key, name or key) for key, name in zip(keys, names, strict=True) if key}
        if len(found) > 1:
            return list(found.values())
    return []


def _parts(label: str) -> list[str]:
    """A label such as "Shirt - Navy / XL", and each part of it."""
    return [folded(label), *re.split(r" [-–/|] |, ", folded(label))]


def _parameters(url: str) -> list[tuple[str, str]]:
    query, _, fragment = folded(url).partition("?")[2].partition("#")
    return parse_qsl(query)[:50] + parse_qsl(fragment or folded(url).partition("#")[2])[:50]


def _without_query(url: str) -> str:
    return re.split("[?#]", url)[0].rstrip("/")
