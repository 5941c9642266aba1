"""`product`: what a page shows, and its structured data checked against that."""

import pytest

from tests.conditions.watching import Watching
from tests.content.test_product import ld, offer, product, watch_of

BUY = "<button>Add to cart</button>"
HEADER = "<header><a href=/cart>Cart (0) <span class=price>$0.00</span></a> Free shipping over $50</header>"


def read(page):
    watch = watch_of("price", "inStock")
    watch.check(page)
    return tuple(reading.value for reading in watch.readings)


def shop(body):
    return f"<title>Lamp | Lumen</title>{HEADER}<main><h1>Lamp</h1>{body}</main>"


def cards(button=""):
    card = "<li><a href=/{0}>{0}</a><p class=price>${1}.00</p>{2}</li>"
    return f"<ul>{card.format('Bulb', 4, button)}{card.format('Shade', 12, button)}</ul>"


@pytest.mark.parametrize(
    "body",
    [
        "<p>Price: $89.00</p>",
        "<dl><dt>Price<dd>$89.00<dt>Shipping<dd>$5.00</dl>",
        "<table><tr><td>RRP:<td>$130.00<tr><td>Price:<td>$89.00<tr><td>You save:<td>$41.00</table>",
        "<p><del>$130.00</del> <ins>$89.00</ins></p>",
        "<p>Was $130.00 Now $89.00</p>",
        "<p><span>$130.00</span> <span>$89.00</span></p>",
        "<p><span>$89.00</span> <span>$130.00</span></p>",
        "<p>Regular price $130.00</p><p>Sale price $89.00</p>",
        "<p class=old-price>$130.00</p><p class=regular-price>$89.00</p>",
        "<style>.x1{text-decoration:line-through}</style><p class=x1>$400.00</p><p>$89.00</p>",
        "<p>Save $41.00</p><p>$89.00</p>",
        "<p>$10 off your first order</p><p>$89.00</p>",
        "<p>Free shipping</p><p>$89.00</p>",
        "<p><span>-30%</span> $89.00 + $5.00 shipping</p>",
        "<p>$7.42/month</p><p>$89.00</p><p>or 4 payments of $22.25</p>",
        "<p class=price>$89.00 ($44.50 / kg)</p>",
        "<p class=price>$89.00 Free shipping</p>",
        "<p class=price>$89.00 - $120.00</p>",
        "<p class=price>From $89.00</p>",
        "<div class=price><div>$</div><div>89</div><div class=cents>00</div></div>",
        "<p><span class=price>$89</span><span>2 reviews</span></p>",
        "<p>Size 42 <b>$89</b></p><p class=price>$89.00</p>",
        "<p>$89.00</p><label><input type=checkbox> Gift wrap $5.00</label>",
        "<p hidden class=price>$1.00</p><p>$89.00</p>",
        "<p class='price d-none'>$49.00</p><p class=price>$89.00</p>",
        "<p class='price hidden md:block'>$89.00</p>",
        "<p class=price>$89.00 <span>($74.17 ex. VAT)</span></p>",
        "<p class=price>$74.17 ex VAT</p><p class=price>$89.00 inc VAT</p>",
        "<p class=price>$89.00</p><p class=price>$79.00 with code LAMP10</p>",
        "<p class=price>$89.00</p><p>$44.50 x 2</p>",
        "<p class=price>$89.00</p><p>($44.50)</p>",
        "<p class=price>$89.00</p><p>$44.50/m²</p>",
        "<p class=price>$89.00</p><p class=price>€82.00</p>",
        "<p class=price>$89.00</p><label><input type=checkbox>$39.00 Extra shade</label>",
        "<p>$320.00 value</p><p class=price>$89.00</p>",
        "<p>Ehemaliger Preis: 120,00 €</p><p>Stark reduziert</p><p class=price>89,00 €</p>",
        "<button>Add to cart — $89.00</button>",
        "<p>89:-</p>",
        f"{cards()}<p class=price>$89.00</p>",
        "<div class=related-products><p class=price>$4.00</p></div><p>$89.00</p>",
        f"<p>{'A fine lamp. ' * 60}</p><p class=price>$89.00</p>",
    ],
)
def test_the_price_is_the_one_a_shopper_would_pay(body):
    assert read(shop(body + BUY)) == (89, True)


@pytest.mark.parametrize(
    ("lang", "price", "value", "buy", "sold_out"),
    [
        ("en", "£1,249", 1249, "Add to basket", "Sorry, this item is currently out of stock."),
        ("de", "UVP 1.499,00 €<br>1.249,- €", 1249, "In den Warenkorb", "Derzeit nicht verfügbar"),
        ("fr", "Prix : 1 249,90 €", 1249.9, "Ajouter au panier", "En rupture de stock"),
        ("es", "Antes 59,95 € Ahora 39,95 €", 39.95, "Añadir a la cesta", "Producto agotado"),
        ("pt", "De R$ 199,90 por R$ 149,90<br>10x de R$ 14,99", 149.9, "Comprar", "Esgotado"),
        ("it", "€ 16,90", 16.9, "Aggiungi al carrello", "Disponibilità: Non disponibile"),
        ("nl", "49,-", 49, "In winkelwagen", "Tijdelijk uitverkocht"),
        ("sv", "1 299 kr", 1299, "Lägg i varukorgen", "Slut i lager"),
        ("pl", "129,99 zł", 129.99, "Dodaj do koszyka", "Produkt niedostępny"),
        ("tr", "1.299,90 TL", 1299.9, "SEPETE EKLE", "Tükendi"),
        ("el", "19,90 €", 19.9, "Προσθήκη στο καλάθι", "Εξαντλήθηκε"),
        ("ru", "Цена: 4 990 ₽", 4990, "В корзину", "Нет в наличии"),
        ("ar", "السعر: 250 ريال", 250, "أضف إلى السلة", "غير متوفر"),
        ("id", "Rp 150.000", 150000, "Masukkan Keranjang", "Stok habis"),
        ("ja", "価格：3,980円（税込）", 3980, "カートに入れる", "在庫切れです"),
        ("zh", "原价 ¥399<br>¥299", 299, "加入购物车", "已售罄"),
        ("ko", "판매가 39,000원", 39000, "장바구니 담기", "일시품절"),
    ],
)
def test_shops_are_read_in_their_own_language(lang, price, value, buy, sold_out):
    page = f"<html lang={lang}><h1>Lamp</h1><p>{price}</p>"
    assert read(f"{page}<button>{buy}</button>") == (value, True)
    assert read(f"{page}<p>{sold_out}</p>") == (value, False)


@pytest.mark.parametrize(
    ("body", "in_stock"),
    [
        ("<p>Only 2 left in stock</p>", True),
        ("<input type=submit value='Buy now'>", True),
        ("<button class=add-to-cart><svg></svg></button>", True),
        ("<a href=/mail>Contact seller</a>", True),
        (f"<label>S - Sold out</label><select><option>Sold out</select>{BUY}", True),
        (f"<p>Sold by Lumen</p><p>Order before it is sold out!</p>{BUY}", True),
        (f"<p>Store pickup: not available</p>{BUY}<p>{'Fine. ' * 99}<table><td>Dimmer<td>Not available</table>", True),
        ("<p>Hurry! Only 3 items left in stock</p>", True),
        ("<p>Stock: 14</p>", True),
        ("<button><i>shopping_cart</i> Add to cart</button>", True),
        ("<div class=btn>Add to cart</div>", True),
        (f"<p class=d-none>Out of stock</p>{BUY}", True),
        (f"<p>Sold - 240</p>{BUY}<button>Notify me</button>", True),
        (f"<p>Pre-order items ship later</p>{BUY}", True),
        ("<p>Gift box</p><p>Available</p><button disabled>Sold out</button>", False),
        ("<p>In stock at our Leeds store</p><p>Sold out online</p>", None),
        ("<p>0 in stock</p>", False),
        ("<p>In stock: No</p>", False),
        ("<table><tr><th>In stock<td>0</table>", False),
        ("<p class=hidden>In stock</p><p>Out of stock at the moment</p>", False),
        (f"<p>Available on backorder</p>{BUY}", False),
        (f"<p>Ce produit n'est plus en stock</p><fieldset disabled>{BUY}</fieldset>", False),
        ("<button>Join the waitlist</button>", False),
        ("<div class=sizes><p>Coming soon</p></div>", None),
        ("<button disabled>Sold out</button>", False),
        ("<p>Out of stock</p><button disabled>Add to cart</button>", False),
        ("<button>Notify me when it's back in stock</button>", False),
        (f"<p>Not in stock</p>{cards(BUY)}", False),
        (f"<p>Sold out</p><section><h2>You may also like</h2><p>Bulb</p>{BUY}</section>", False),
        ("<button>Pre-order</button>", False),
        ("", None),
        ("<p>In stock soon</p>", None),
        ("<button disabled>Add to cart</button><button>Notify me</button>", None),
        ("<button disabled>Add to cart</button>", None),
        (f"<p>Sold out</p>{BUY}", None),
    ],
)
def test_stock_is_read_from_words_and_buttons(body, in_stock):
    assert read(shop(f"<p class=price>$89.00</p>{body}")) == (89, in_stock)


@pytest.mark.parametrize(
    "page",
    [
        shop("<p>The firm raised $20 million, and its lamp will cost $89.00.</p>"),
        shop("<p>$89.00</p>"),
        shop(cards(BUY)),
        shop(
            "<div class=plan><h2>Basic</h2><p class=price>$9</div><div class=plan><h2>Pro</h2><p class=price>$19</div>"
        ),
        shop("<p>Total: <b class=price>$89.00</b></p>"),
        shop("<p>Price on request</p><p>Bulb <span class=price>$4.00</span></p>"),
        shop("<h2>Other lamps</h2><p class=price>$24.00</p>"),
        shop("<li>Soup <b class=price>$6</b><li>Pie <b class=price>$12</b><li>Tea <b class=price>$3</b>"),
        "<meta property=og:type content=article><h1>Lamp review</h1><p>Price: $89.00</p>",
        "<h1>Sorry</h1><p>Temporarily unavailable</p>",
        ld(*(product(offer(4), name=f"{kind} lamp") for kind in ("Arc", "Desk", "Oil"))) + "<h1>All lamps</h1>",
    ],
)
def test_a_page_that_sells_no_one_thing_has_no_price(page):
    assert read(page) == (None, None)


@pytest.mark.parametrize(
    "page",
    [
        "<title>Lamp | Lumen</title><header><h1><a href=/>Lumen</a></h1><p class=price>$5</header><h2>Lamp</h2><p>$89",
        "<title>Arc lamp</title><h1>Added to basket</h1><p class=price>$5</p><h1>Arc lamp</h1><p>$89",
        "<title>Arc lamp - Lumen</title><div class=product-title>Arc lamp</div><p>$89",
        "<p class=price>$89</p><h1>Lamp</h1>",
        "<p>$5 off today</p><table><td><b>Lamp</b><br>Price: $89.00</table>",
        "<h1>Lamp - <span class=price>$89</span></h1>",
    ],
)
def test_the_price_is_found_by_the_products_heading(page):
    assert read(page + BUY) == (89, True)


@pytest.mark.parametrize(
    ("shown", "price", "source"),
    [
        ("<p class=price>$129.00</p>", 129, "json-ld"),
        ("<p class=price>$89.00</p>", 89, "visible"),
        ("<p><s>$129.00</s> $89.00</p>", 89, "visible"),
        ("<p><span>$129.00</span> <span class=sale-price>$89.00</span></p>", 89, "visible"),
        ("<p class=price>$107.50 ex. VAT</p><p>$129.00 inc. VAT</p>", 129, "json-ld"),
        ("<p class=price><span>$89.00</span> <span>$129.00</span></p>", 89, "visible"),
        ("<p class=price>$89.00</p><p>Regular price $129.00</p>", 89, "visible"),
        ("<label><input type=checkbox> Assembly <b class=price>$39.00</b></label>", 129, "json-ld"),
        ("<p class=amount>4 × $32.25</p>", 129, "json-ld"),
        ("<p class=price>$107.50</p><p>$129.00 inc. VAT</p>", 129, "json-ld"),
        ("<p class=price>£99.00</p>", 129, "json-ld"),
        ("<p class=price>$4.00</p>", 129, "json-ld"),
        (cards(), 129, "json-ld"),
    ],
)
def test_a_stated_price_gives_way_to_another_that_is_shown(shown, price, source):
    watch = Watching({"type": "product", "field": "price", "op": "gt", "value": 0})
    reading = watch.check(ld(product(offer(129) | {"priceCurrency": "USD"})) + shop(shown))
    assert (reading.value, reading.source, reading.details["source"]) == (price, source, source)


@pytest.mark.parametrize(
    ("stated", "shown", "in_stock"),
    [
        ("InStock", "<button disabled>Sold out</button>", False),
        ("InStock", f"<span class=badge>Sold out</span>{BUY}", True),
        ("OutOfStock", f"<p>In stock</p>{BUY}", True),
        ("OutOfStock", BUY, False),
    ],
)
def test_stated_stock_gives_way_only_to_words_and_buttons_that_agree(stated, shown, in_stock):
    assert read(ld(product(offer(89, stated))) + shop(shown)) == (89, in_stock)


@pytest.mark.parametrize(
    "terms",
    [
        {"validForMemberTier": {"@id": "#gold"}},
        {"eligibleQuantity": {"minValue": 10}},
        {"businessFunction": "http://purl.org/goodrelations/v1#LeaseOut"},
        {"priceComponentType": "https://schema.org/Installment"},
        {"@type": "DeliveryChargeSpecification"},
    ],
)
def test_a_stated_price_that_is_not_for_buying_one_is_passed_over(terms):
    prices = [{"price": 89}, {"price": 30, **terms}]
    for offers in (prices, {"priceSpecification": prices}):
        assert read(ld({"@type": "Product", "offers": offers}))[0] == 89


def test_a_stated_price_by_weight_is_passed_over():
    prices = [{"price": 89}, {"price": 8.9, "referenceQuantity": {"value": 100, "unitCode": "GRM"}}]
    assert read(ld({"@type": "Product", "offers": {"priceSpecification": prices}}))[0] == 89


def test_a_shown_price_keeps_its_multiplier():
    assert read("<h1>12 Elm Street</h1><p class=price>$1.2M</p>") == (1_200_000, None)


@pytest.mark.parametrize(("size", "in_stock"), [("S", True), ("M", False), ("L", False), ("XL", None)])
def test_a_variant_is_read_from_radio_buttons(size, in_stock):
    sizes = (
        "<input type=radio name=Size id=s value=1><label for=s>S</label>"
        "<input type=radio name=Size id=m value=2 class=disabled><label for=m>M<span>Unavailable size</span></label>"
        "<label class=sold-out><input type=radio name=Size value=3> L</label>"
    )
    watch = Watching({"type": "product", "field": "inStock", "variant": size, "op": "eq", "value": True})
    assert watch.check(shop(f"<p class=price>$89.00</p>{sizes}{BUY}")).value is in_stock


def test_a_promoted_product_is_not_read():
    bulb = product(offer(3), name="Bulb")
    assert read(ld(bulb, product(offer(89, "SoldOut"))) + shop("")) == (89, False)
    assert read(ld(bulb) + shop("<p>Price: $89</p><p>Sold out</p>")) == (89, False)
    assert read(ld(bulb | {"url": "/bulb"}) + shop("")) == (None, None)
