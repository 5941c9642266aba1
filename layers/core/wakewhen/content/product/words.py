"""What shops write around a price and on their buttons, in the main languages of commerce.

Each pattern is for folded text. The languages are English, German, French, Spanish, Portuguese,
Italian, Dutch, the Nordic languages, Polish, Czech, Slovak, Croatian, Romanian, Hungarian, Greek, Turkish, Russian,
Ukrainian, Arabic, Indonesian, Vietnamese, Thai, Japanese, Chinese and Korean.
"""

import re

_LETTER = "a-zà-ɏͰ-ӿ"


def _any(phrases: str) -> str:
    """A pattern for any of the comma-separated phrases, as whole words in scripts that have spaces."""
    choices = "|".join(" ".join(phrase.split()) for phrase in phrases.casefold().split(","))
    return f"(?:(?<![{_LETTER}])|(?![{_LETTER}]))(?:{choices})(?:(?![{_LETTER}])|(?<![{_LETTER}]))"


PRICE = re.compile(
    _any(r"""price, \w*preis, prix, precio, preço, prezzo, prijs, pris, hinta, c(?:ij)?ena, pre[tțţ], ár, τιμή,
    fiyat\w?, цена, ціна, السعر, harga, giá, ราคา, 価格, 税込, 價格?, 价格?, 가격, 판매가, current bid""")
)
SALE_PRICE = re.compile(
    _any("""now, sale, our price, deal, jetzt, nur, maintenant, ahora, oferta, por, ora, nu, teraz, 特価, 特價,
    特价, 할인가""")
)
USUAL_PRICE = re.compile(_any(r"regular, regulärer, normal\w*, habitu[ea]l, de, 通常価格"))
"""Before an amount, it shows that this is the price unless a lower one follows."""
OTHER_AMOUNT = re.compile(
    _any(r"""was, rrp, msrp, list price, (?:old|original|previous|retail|typical|unit|starting|lowest) price,
    compare at, originally, starting bid, estimate, sav(?:e|ings?), discount, coupon, voucher, gift card, cashback,
    shipping, delivery, postage, orders?, over, spend, (?:sub)?total, cart, basket, used, refurbished, pre-owned,
    payments? of, instal+ments?, deposit, warranty, protection, members?, worth, uvp, statt, vorher, bisher,
    (?:ehemalig|ursprünglich|alt|niedrigst|günstigst)er (?:\w*preis), plus bas, más bajo, più basso, m\.?r\.?p,
    sparen, ersparnis, rabatt, versand\w*, lieferung, gebraucht, grundpreis, gutschein, ancien prix,
    prix conseillé, au lieu de, [ée]conomi[sz]\w+, livraison, occasion, dont, antes, pvpr?, ahorr\w+, env[ií]o,
    cuotas?(?: de)?, usado, frete, portes, poupe, listino, consigliato, risparmi\w*, spedizione, consegna, usato,
    adviesprijs, bespaar, verzend\w+, frakt, fragt, spara?, førpris, toimitus, dostawa, oszczędzasz, najniższa,
    doprava, ušetříte, prp, livrare, szállítás, kargo, доставка, скидка, экономия, знижка, الشحن, ongkir, 送料,
    定価, 参考価格, 原價, 原价, 建議售價, 市價, 市场价, 運費, 运费, 每期, 滿額?, 满, 배송비, 정가, 적립금?,
    \d+ ?[x×](?: de)?, raten, gift wrap\w*""")
    + r"|\+$|^[−-]$"
)
"""Before an amount, it shows that the amount is not what the product costs now."""
OTHER_AMOUNT_AFTER = re.compile(
    r" ?(?:/|per|pro|par|por|al?|je) ?[\d.,]* ?"
    + _any("""mo, month, week, day, monat, mtl, mois, mes, mês, mese, maand, k?g, [mc]?l, lit(?:er|re|ro), oz,
    fl oz, lb, count, 月, 期""")
    + "| ?"
    + _any("""off, value, saved, savings?, gespart, discount, coupon, cashback, monthly, gift card,
    shipping, delivery, postage, rabatt, versand,
    sparen, monatlich, de réduction, (?:de )?livraison, de descuento, (?:de )?envío, di sconto, (?:di )?spedizione,
    korting, 以上, 引き""")
    + r"(?! ?[:\d$€£]| (?:incl|inkl|calc|free|gratu))"
)
AFTER_PLAIN_PRICE = re.compile(
    rf"(?![ (]*[/x×])[^{_LETTER}]*(?:$|"
    + _any("usd, eur, gbp, cad, aud, in[ck]l?, including, ttc, iva, sale, save, you save, off, free")
    + ")"
)
"""What may follow the price itself on its line."""
WITH_TAX = re.compile(r"[ (*]*" + _any("in[ck]l?, including, ttc, brutto, iva incl\\w+"))
WITHOUT_TAX = re.compile(
    r"[ (（*]*"
    + _any(r"""(?:ex|exc|ex[ck]l|excluding|plus|zzgl|\+)\.? ?(?:\d+ ?% )?(?:vat|tax|gst|mwst|ust|btw|moms|iva),
    ht, netto, sin iva, iva esclusa, bez dph, 税抜き?, 税別""")
)
BUY = re.compile(
    # The name of an icon, or the price, may come first.
    r"(?:[a-z]+_[a-z_]+|cart|[$€£]? ?\d[\d.,]* ?[$€£]?)?\W*(?:"
    + _any(r"""(?:add|put it) (?:to|in) (?:my |your )?(?:shopping )?(?:cart|bag|basket|trolley|order),
    הו?ספ?[ףה] לסל, buy (?:it )?now,
    order now, place (?:a )?bid, bieten$, enchérir, pujar, fai un.offerta,
    in den (?:warenkorb|einkaufswagen), zum warenkorb hinzufügen, jetzt (?:kaufen|bestellen),
    ajouter au panier, j.achète, (?:añadir|agregar) al? (?:la |mi )?(?:carrito|carro|cesta|bolsa),
    comprar (?:ahora|agora|já), adicionar (?:ao|à) (?:carrinho|cesto|sacola), aggiungi al carrello,
    (?:acquista|compra) (?:ora|subito), (?:toevoegen aan|in|in (?:de|het|mijn)) winkel(?:wagen|mand)\w*,
    l[äæe]gg? (?:till )?i \w*(?:korg|kurv|vagn)\w*, lisää ostoskoriin, (?:dodaj )?do koszyka, kup teraz,
    (?:přidat |vložit )?do košík[ua], (?:dodaj )?[uv] košaric[uo], adaug[aă] [iî]n co[sșş], kosárba,
    προσθήκη στο καλάθι, sepete ekle, (?:добавить )?в корзину, (?:додати )?(?:в|у|до) кошика?,
    (?:أضف|اضف|إضافة) [إا]لى (?:السلة|العربة|عربة التسوق), (?:tambah ke|masukkan) keranjang, beli sekarang,
    thêm vào giỏ, mua ngay, (?:เพิ่ม|หยิบ)[^ ]*(?:ตะกร้า|รถเข็น), (?:カート|かご)に(?:入れる|追加),
    今すぐ(?:買う|購入), 購入手続きへ, [加放]入(?:購物車|购物车), (?:立即|我要|直接)(?:購買|购买), 장바구니 ?담기,
    (?:바로 ?)?구매하기""")
    + r"|(?:buy|add|purchase|kaufen|acheter|ajouter|comprar|añadir|agregar|acquista|kopen|bestellen|beli|"
    + r"köp|kjøp|køb|osta|koupit|kúpiť|kupi|satın al|купит[ьи])\W*$)"
)
CONTACT_SELLER = re.compile(
    _any("""(?:contact|message|e-?mail|call) (?:the )?(?:seller|user|advertiser),
    (?:anbieter |verkäufer )?kontaktieren, contacter le vendeur, contactar (?:al |o )?(?:vendedor|anunciante),
    contatta (?:il venditore|l.inserzionista), написать продавцу""")
)
"""How a classified advertisement is bought."""
_NOT_SMALL_PRINT = r"(?! (?:items|policy|info))"
PRE_ORDER = re.compile(
    r"\W*"
    + _any(r"""(?:available (?:for|to) )?pre-?order, (?:jetzt )?vorbestell\w+, précommande\w*, preventa, pré-venda,
    preordin\w+, przedsprzedaż, предзаказ, 予約(?:する|注文|受付中), 預購, 预售""")
    + _NOT_SMALL_PRINT
)
BACK_ORDER = re.compile(
    r"\W*" + _any("(?:available )?(?:on |for )?back-?order(?:ed)?, lieferrückstand") + _NOT_SMALL_PRINT
)
WAITING_LIST = re.compile(
    r"\W*"
    + _any(r"""(?:notify|alert) me(?! (?:of|about|if|when the)), e-?mail when available,
    join (?:the )?wait(?:ing )?list, coming soon(?=\W*$), back in stock soon,
    benachrichtig\w+ (?:sie )?mich, bald wieder (?:da|verfügbar), prévenez-moi,
    m.alerter, av[ií]s[ae]-?me, avvisami, powiadom o dostępności, сообщить о поступлении,
    再入荷の?(?:お知らせ|通知|待ち)\w*, 到货通知""")
)
"""What a shop offers in place of a button to buy."""
PRICE_ON_REQUEST = re.compile(
    _any("""price (?:up)?on (?:request|application), (?:call|contact us) for (?:a )?pric(?:e|ing), preis auf anfrage,
    prix sur demande, consultar precio, prezzo su richiesta, prijs op aanvraag, цена по запросу""")
)
_FROM = _any("from, starting at, only, just, us, ab, dès, [aà] partir de, desde, de, da, vanaf, fra, från, od, от")
BEFORE_BARE_PRICE = re.compile(rf"\W*(?:{_FROM}\W*)?")
_LEAD_IN = _any("""we.re, sorry, hurry!?, has, this, item, product, is, currently, temporarily, now, online,
    dieser, artikel, ist, leider, derzeit, zurzeit, aktuell, momentan,
    ce, produit, article, est, actuellement, temporairement, en,
    producto, temporalmente, actualmente, produto, prodotto, attualmente, al momento, tijdelijk, tillfälligt,
    chwilowo, produkt, товара?, временно, 現在, ただいま, 商品, 已, 暫時, 暂时, 일시""")
_STOCK_LABEL = _any(r"""availability, (?:stock )?status, stock, online, verfügbarkeit, lagerbestand,
    disponibili\w+, estoque, voorraad, lagerstatus, dostępność, dostupnost, наличие, 在庫(?:状況)?, 庫存, 库存,
    재고""")
_STATEMENT = rf"\W*(?:{_STOCK_LABEL} ?[:：] ?)?(?:{_LEAD_IN},? ?)*"
_ENDS = r"(?: ?[.!,:(–—。-]|\W*$| (?:online|at the moment|for now|right now|and unavailable)\W*$)"
NONE_LEFT = re.compile(r"(?:0|no|nein|non|nee|нет)\W*$")
_COUNTED = _any(r"""in stock, available, left, remaining, auf lager, verfügbar, vorrätig, en stock, disponibles?,
    disponibili, op voorraad""")
QUANTITY = re.compile(
    rf"{_STATEMENT}(?:(?:only|more than|nur noch|noch) )?(?P<before>\d+)\+? (?:(?:items?|units?|pcs|stück) )?"
    rf"(?:left )?{_COUNTED}{_ENDS}"
    rf"|\W*(?:stock|lagerbestand|(?:quantity |units )?{_COUNTED}) ?: ?(?P<after>\d+\W*$|{NONE_LEFT.pattern})"
)
"""How many are left."""
SOLD_OUT = re.compile(
    _STATEMENT
    + _any(r"""sold ?out(?!:), sold(?=\W*$), out of stock, not in stock, no longer available, discontinued,
    (?:notify|e-?mail) me when (?:[^ ]+ )*(?:available|in stock), ausverkauft, vergriffen,
    nicht (?:mehr )?(?:auf lager|vorrätig|lieferbar), steht (?:derzeit )?nicht zur verfügung, rupture de stock,
    n.est plus (?:en stock|disponible), victime de son succès, [ée]puisée?, fuera de stock, agotad[oa],
    sin (?:stock|existencias), esgotado, fora de estoque, sem (?:estoque|stock), esaurito, uitverkocht,
    niet (?:meer )?(?:op voorraad|leverbaar), slutsåld, slut i lager, udsolgt, utsolgt, ikke på lager, loppuunmyyty,
    wyprzedan[ye], brak w magazynie, vyprodáno, vypredané, rasprodano, není skladem, stoc epuizat, elfogyott,
    nincs készleten, εξαντλήθηκε, tükendi, stokta yok, нет в наличии, распродано, немає в наявності,
    نفد?ت? (?:الكمية|المخزون), نفدت الكمية, (?:stok )?habis, hết hàng, สินค้าหมด,
    (?:在庫切れ|売り切れ|品切れ|完売)(?:です|中)?, 在庫なし, 售完, 售罄, 缺貨中?, 缺货, 无货, 補貨中, 품절,
    unavailable, not available, nicht (?:mehr )?verfügbar, indisponible, non disponible, no disponible,
    indisponível, non disponibile, niet beschikbaar, niedostępny, indisponibil, недоступен, غير متوفر""")
    + _ENDS
)
IN_STOCK = re.compile(
    _STATEMENT
    + _any(r"""(?:only )?(?:\d+ )?(?:left )?in stock, only \d+ left, (?:low|limited) stock,
    (?:nur noch \d+ )?auf lager, vorrätig,
    sofort (?:lieferbar|verfügbar), en stock, il ne reste plus que \d+, hay existencias, em (?:estoque|stock),
    disponibilità immediata, (?:subito )?disponibile(?! (?:in|dal|da|a)\b), op voorraad, [ip]å? lager, varastossa,
    w magazynie, sklad[eo]m, na zalihi, [iî]n stoc, készleten, raktáron, σε απόθεμα, stokta, (?:есть )?в наличии,
    в наявності, stok tersedia, còn hàng, มีสินค้า, 在庫あり, 有現貨, 有货, 现货, 재고 있음""")
    + r"(?! ?(?:items|soon|on|from|in \d|ab|le|alert|\?))"
    + r"|\W*(?:available|verfügbar|lieferbar|disponible|disponível|dostępny|متوفر)\W*$"
)
OTHER_PRODUCTS = re.compile(
    _any(r"""(?:may|might) also, also (?:bought|viewed|like), related, similar, recommended, recently viewed,
    bought together, customers who, more from, (?:goes|pairs) well, complete the look, ^accessories$,
    ^other \w+$(?<!details)(?<!information)(?<!options)(?<!sizes), ähnliche, kauften auch, auch gefallen,
    zusammen gekauft, similaires, aimerez aussi, également, relacionados, similares, también, também, correlati,
    simili, anche, insieme, gerelateerde, vergelijkbare, anderen bekeken, liknande, relaterade, podobne, polecane,
    similare, benzer, похожие, схожі, 関連商品, おすすめ, 相關商品, 相关商品, 推薦, 推荐, 猜你喜欢, 추천""")
)
"""Matches a heading above other products."""
