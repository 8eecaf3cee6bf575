import re
from datetime import date
from decimal import Decimal

import pytest
from babel import Locale, localedata

from clerkwell.billing.fields import LANGUAGES
from clerkwell.billing.formats import Formats, locale_for
from clerkwell.billing.periods import Period
from tests.rendering.documents import swiss_invoice
from tools_mcp.rendering.fonts import Fonts
from tools_mcp.rendering.palette import Palette
from tools_mcp.rendering.wording import labels_in, tax_labels, unit_name


def formats(language="en", country="GB", currency="EUR"):
    return Formats(locale_for(language, country), currency)


def plain(text):
    return " ".join(text.split())


@pytest.mark.parametrize(
    ("language", "country", "written"),
    [
        ("en", "US", "October 5, 2026"),
        ("en", "GR", "5 October 2026"),
        ("en", None, "5 October 2026"),
        ("de", "JP", "5. Oktober 2026"),
        ("es", "ES", "5 de octubre de 2026"),
    ],
)
def test_dates_follow_the_reader(language, country, written):
    assert formats(language, country).day(date(2026, 10, 5)) == written


@pytest.mark.parametrize(
    ("end", "written"),
    [
        (date(2026, 9, 1), "1 Sept 2026"),
        (date(2026, 9, 30), "1 – 30 Sept 2026"),
        (date(2026, 10, 1), "1 Sept – 1 Oct 2026"),
        (date(2027, 9, 1), "1 Sept 2026 – 1 Sept 2027"),
    ],
)
def test_a_period_names_both_ends(end, written):
    assert plain(formats().period(Period(start=date(2026, 9, 1), end=end))) == written


@pytest.mark.parametrize(
    ("language", "country", "currency", "amount", "written"),
    [
        ("fr", "FR", "EUR", "1234.5", "1 234,50 €"),
        ("en", "GB", "EUR", "-1234.5", "−€1,234.50"),
        ("en", "GB", "JPY", "1234", "JPY 1,234"),
        ("en", "GB", "KWD", "1.235", "KWD 1.235"),
        ("en", "GB", "IQD", "1.235", "IQD 1.235"),  # Babel by itself gives the dinar no places.
        ("fr", "FR", "EUR", "0.125", "0,13 €"),  # Babel by itself rounds halves to even.
        ("en", "CA", "CAD", "5", "CAD 5.00"),
        ("en", "CA", "USD", "5", "US$5.00"),
        ("de", "CH", "CHF", "-5", "CHF −5.00"),
    ],
)
def test_money_has_its_iso_places_and_a_sign_that_cannot_mislead(language, country, currency, amount, written):
    assert plain(formats(language, country, currency).money(Decimal(amount))) == written


@pytest.mark.parametrize(
    ("price", "written"),
    [("45", "€45.00"), ("0.12500", "€0.125"), ("8.3949565", "€8.394957"), ("0.00000012", "€0.00000012")],
)
def test_a_unit_price_keeps_its_places(price, written):
    assert formats().price(Decimal(price)) == written


@pytest.mark.parametrize(
    ("value", "language", "written"), [("10", "en", "10%"), ("7.50", "de", "7,5 %"), ("8.875", "it", "8,875%")]
)
def test_a_percentage_keeps_its_digits(value, language, written):
    assert plain(formats(language, None).percent(Decimal(value))) == written


@pytest.mark.parametrize(
    ("language", "quantity", "unit", "written"),
    [
        ("de", "1.00", "day", "Tag"),
        ("de", "1.5", "Days", "Tage"),
        ("fr", "1.5", "hour", "heure"),
        ("en", "10", "seat", "seats"),
        ("it", "3", "kWh", "kWh"),
    ],
)
def test_common_units_are_translated(language, quantity, unit, written):
    assert unit_name(unit, Decimal(quantity), Locale(language), labels_in(language)) == written


def test_a_swiss_seller_calls_the_tax_by_its_swiss_name():
    assert tax_labels(swiss_invoice(language="de"))["name"] == "MWST"


def shape(labels):
    if isinstance(labels, dict):
        return {key: shape(value) for key, value in labels.items() if "_in_" not in key}
    return len(labels) if isinstance(labels, list) else set(re.findall(r"\{\w+\}", labels))


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_language_has_every_label(language):
    assert shape(labels_in(language)) == shape(labels_in("en"))


def test_in_every_locale_the_figures_are_right_and_our_fonts_can_print_them():
    """`check` looks only at a document's own text, so ours must always be printable."""
    locales = [Locale.parse(name) for name in localedata.locale_identifiers() if name.split("_")[0] in LANGUAGES]
    texts = [repr(labels_in(language)).upper() + repr(labels_in(language)) for language in LANGUAGES]
    for locale in (each for each in locales if not each.script and not each.variant):
        local = Formats(locale, "EUR")
        amounts = [local.money(Decimal("-1234.56"), currency) for currency in ("EUR", "GBP", "USD", "CHF")]
        assert all(re.sub(r"[^\d−]", "", each) == "−123456" for each in amounts), locale
        texts += [*amounts, local.percent(Decimal(19)), *locale.territories.values()]
        for month in range(1, 13):
            texts += [local.day(date(2026, month, 1)), local.period(Period.month(2026, month))]

    assert Fonts(None).lacking("".join(texts)) == set()


def test_a_light_brand_colour_is_darkened_for_text_and_a_dark_one_kept():
    assert Palette.of("#3451b2") == Palette("#3451b2", on_brand="#ffffff", tint="#f1f3fa", ink="#3451b2")
    for light in ("#ffffff", "#ffe94a"):
        palette = Palette.of(light)
        assert max(bytes.fromhex(palette.ink[1:] + palette.on_brand[1:])) < 0x80
        assert palette.tint != "#ffffff"
