"""A product's price and stock as the page shows them to a shopper. The page is read only as far as is needed."""

from decimal import Decimal
from functools import cached_property

from selectolax.lexbor import LexborNode

from wakewhen.content.markup import Markup
from wakewhen.content.numbers.elements import struck_by_style
from wakewhen.content.numbers.numbers import Number
from wakewhen.content.product import words
from wakewhen.content.product.cards import Cards
from wakewhen.content.product.nearby import Nearby
from wakewhen.content.product.prices import Candidate, best_of, candidates_in, is_old_beside
from wakewhen.content.product.stock import buy_buttons, is_disabled, offers_contact, offers_waiting_list, statement_in
from wakewhen.content.text import folded

# Distances from the heading, in characters of text. The negative ones are before it.
_NEAR, _FAR, _JUST_BEFORE, _FAR_BEFORE = 400, 3000, -100, -2500
_SIGNS_OF_A_SHOP = "[href*=cart], [href*=basket], [href*=checkout], [class*=cart], [id*=cart], [class*=price]"


class VisibleProduct:
    def __init__(self, markup: Markup, heading: LexborNode | None, decimal: str | None, is_product: bool) -> None:
        """`is_product` says that structured data already shows that the page sells something."""
        self._markup, self._heading, self._decimal, self._is_product = markup, heading, decimal, is_product
        self._cards, self._struck = Cards(heading), struck_by_style(markup)
        self._texts: dict[int, Nearby] = {}
        self._found: dict[int, list[Candidate]] = {}

    @cached_property
    def price(self) -> Number | None:
        """The price on display, or None if there is none or the page does not seem to sell anything."""
        if (best := self._best) is None:
            return None
        is_article = any(
            meta.get("property") == "og:type" and meta.get("content") == "article" for meta in self._markup.meta_tags
        )
        is_price_list = len({one.number.value for one in self._candidates(_NEAR) if one.is_named}) > 2
        sells = (
            self._is_product
            or (best.is_named and not is_article and not is_price_list)
            or self._statement
            or self._buttons
        )
        return best.number if sells else None

    @property
    def certain_price(self) -> Number | None:
        """The price, if it is clear enough to overrule structured data."""
        return self.price if self._best and not self._best.has_other_label else None

    def shows(self, prices: set[Decimal | None]) -> bool:
        """Whether any of these is among the amounts that could be the price, and not an old one beside it."""
        if best := self._best:
            prices = prices - {one.number.value for one in self._candidates(_NEAR) if is_old_beside(one, best)}
        return any(one.number.value in prices for far in (_NEAR, _JUST_BEFORE, _FAR) for one in self._candidates(far))

    @cached_property
    def availability(self) -> str:
        """The availability in the page's words, or else by its buy button. Empty if neither says, or they disagree."""
        if not (self._is_product or self.price or (self._markup.first(_SIGNS_OF_A_SHOP) and self._statement)):
            return ""
        if self._statement == "OutOfStock":
            # If there is also a working button, an external style sheet probably hides one of the two.
            return "" if self.can_buy else self._statement
        if self._statement or self._buttons:
            return self._statement or ("InStock" if self.can_buy else "")
        if offers_waiting_list(self._text(_NEAR), self._cards):
            return "OutOfStock"
        return "InStock" if offers_contact(self._text(_FAR)) else ""

    @cached_property
    def near_statement(self) -> str:
        """The availability that the page states close to the heading."""
        return statement_in(self._text(_NEAR), self._cards)

    @property
    def can_buy(self) -> bool:
        return not all(map(is_disabled, self._buttons))

    @cached_property
    def _statement(self) -> str:
        """The stated availability. With a working button near the heading, words further off do not count."""
        if self.near_statement or not all(map(is_disabled, buy_buttons(self._text(_NEAR), self._cards))):
            return self.near_statement
        return next(filter(None, (statement_in(self._text(far), self._cards) for far in (_FAR, _FAR_BEFORE))), "")

    @cached_property
    def _buttons(self) -> list[LexborNode]:
        found = (list(buy_buttons(self._text(far), self._cards)) for far in (_NEAR, _FAR, _FAR_BEFORE))
        return next(filter(None, found), [])

    @cached_property
    def _best(self) -> Candidate | None:
        """The likeliest price. Far from the heading it must be called a price, and with no heading, by a label."""
        if self._heading is None:
            return best_of([one for one in self._candidates(_FAR) if one.is_final and one.is_named])
        first = next((one.start for one in self._candidates(_NEAR)), None)
        if words.PRICE_ON_REQUEST.search(folded(self._text(_NEAR).text[:first])):
            return None
        return (
            best_of(self._candidates(_NEAR))
            or best_of([one for one in self._candidates(_JUST_BEFORE) if one.is_named])
            or best_of([one for one in self._candidates(_FAR) if one.is_named])
        )

    def _candidates(self, distance: int) -> list[Candidate]:
        if distance not in self._found:
            found = candidates_in(self._text(distance), self._cards, self._markup.lang, self._decimal)
            self._found[distance] = list(found)
        return self._found[distance]

    def _text(self, distance: int) -> Nearby:
        if distance not in self._texts:
            self._texts[distance] = Nearby(self._markup, self._heading, distance, self._struck)
        return self._texts[distance]
