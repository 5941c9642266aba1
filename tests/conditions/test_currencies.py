"""A number that a price is compared with is in the currency that the watch first saw."""

CHEAP = {"type": "product", "field": "price", "op": "lt", "value": 250}


def tent(price):
    return f"<h1>Tent</h1><p class=price>{price}</p><button>Add to cart</button>"


def test_a_price_in_another_currency_is_not_below_the_limit(world):
    world.show(tent("$300.00"))
    watch = world.watch(CHEAP)
    assert watch.sees(tent("£236.00")) == []
    assert "now in GBP" in str(watch.report["warnings"])
    [event] = watch.sees(tent("240.00 USD"))
    assert event["matched"][0]["value"] == 240


def test_a_limit_that_is_edited_is_in_the_currency_of_the_next_check(world):
    world.show(tent("$300.00"))
    watch = world.watch(CHEAP)
    world.show(tent("£236.00"))
    world.ok("PATCH", watch.path, {"conditions": [{"id": "c0", **CHEAP, "value": 200}]})
    assert len(watch.sees(tent("£190.00"))) == 1
