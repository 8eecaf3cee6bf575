"""The few words that the XML needs and that a document does not hold."""

from typing import NamedTuple


class Words(NamedTuple):
    discount: str
    rounding: str
    unit: str
    credited: str
    sales_tax: str


WORDS = {
    "en": Words("Discount", "Rounding", "Unit", "This amount is credited to you.", "The tax is sales tax, not VAT."),
    "de": Words(
        "Rabatt",
        "Rundung",
        "Einheit",
        "Dieser Betrag wird Ihnen gutgeschrieben.",
        "Die Steuer ist Sales Tax, keine Umsatzsteuer.",
    ),
    "fr": Words(
        "Remise",
        "Arrondi",
        "Unité",
        "Ce montant est porté à votre crédit.",
        "La taxe est une taxe sur les ventes, et non la TVA.",
    ),
    "es": Words(
        "Descuento",
        "Redondeo",
        "Unidad",
        "Este importe se abona a su favor.",
        "El impuesto es un impuesto sobre las ventas, no IVA.",
    ),
    "it": Words(
        "Sconto",
        "Arrotondamento",
        "Unità",
        "Questo importo è accreditato a vostro favore.",
        "L'imposta è un'imposta sulle vendite, non IVA.",
    ),
    "nl": Words(
        "Korting",
        "Afronding",
        "Eenheid",
        "Dit bedrag wordt u gecrediteerd.",
        "De belasting is sales tax, geen btw.",
    ),
}
