"""The UBL 2.1 syntax, for XRechnung and Peppol. The schema fixes the order of elements."""

from datetime import date
from xml.etree.ElementTree import Element

from clerkwell.billing.parties import Address
from clerkwell.billing.periods import Period
from tools_mcp.einvoice.markup import Node, amount, branch, identifier, leaf, tree
from tools_mcp.einvoice.terms import Change, Item, Payment, Tax, Terms, Trader

_SCHEMAS = "urn:oasis:names:specification:ubl:schema:xsd"
SPECIFICATIONS = {
    "xrechnung": "urn:cen.eu:en16931:2017#compliant#urn:xeinkauf.de:kosit:xrechnung_3.0",
    "peppol": "urn:cen.eu:en16931:2017#compliant#urn:fdc:peppol.eu:2017:poacc:billing:3.0",
}


def root(terms: Terms) -> Element:
    document, local, quote = terms.document, terms.local_tax, terms.document.from_quote
    kind = "CreditNote" if terms.is_credit else "Invoice"
    namespaces = {
        "xmlns": f"{_SCHEMAS}:{kind}-2",
        "xmlns:cac": f"{_SCHEMAS}:CommonAggregateComponents-2",
        "xmlns:cbc": f"{_SCHEMAS}:CommonBasicComponents-2",
    }
    return tree(
        kind,
        namespaces,
        leaf("cbc:CustomizationID", SPECIFICATIONS[terms.format]),
        leaf("cbc:ProfileID", terms.process),
        leaf("cbc:ID", document.number),
        _day("cbc:IssueDate", document.issue_date),
        _day("cbc:DueDate", terms.due_date),
        leaf(f"cbc:{kind}TypeCode", terms.type_code),
        *_notes(terms),
        leaf("cbc:DocumentCurrencyCode", document.currency),
        leaf("cbc:TaxCurrencyCode", local.exchange.local_currency) if local else None,
        leaf("cbc:BuyerReference", terms.buyer_reference),
        _period(terms.period),
        *(
            branch(
                "cac:BillingReference/cac:InvoiceDocumentReference",
                leaf("cbc:ID", earlier.number),
                _day("cbc:IssueDate", earlier.issue_date),
            )
            for earlier in terms.preceding
        ),
        branch("cac:AdditionalDocumentReference", leaf("cbc:ID", quote.number)) if quote else None,
        _trader("cac:AccountingSupplierParty/cac:Party", terms.seller),
        _trader("cac:AccountingCustomerParty/cac:Party", terms.buyer),
        branch(
            "cac:Delivery",
            _day("cbc:ActualDeliveryDate", terms.delivered_on),
            _address("cac:DeliveryLocation/cac:Address", terms.delivery),
        ),
        _payment(terms.payment),
        branch("cac:PaymentTerms", leaf("cbc:Note", terms.payment_terms)),
        *(_change(allowance, document.currency) for allowance in terms.allowances),
        _tax_total(terms),
        branch("cac:TaxTotal", amount("cbc:TaxAmount", local.amount, local.exchange.local_currency)) if local else None,
        _totals(terms),
        *(_item(item, kind, document.currency) for item in terms.items),
    )


def _notes(terms: Terms) -> list[Node]:
    # The subject always leads, so that no "#abc#" in a person's text is taken for one (BR-CL-08).
    notes = [f"#{subject}#{text}" for subject, text in terms.notes.items()]
    if not terms.german:  # PEPPOL-EN16931-R002
        notes = ["\n".join(notes)]
    return [leaf("cbc:Note", note) for note in notes]


def _trader(path: str, trader: Trader) -> Node:
    return branch(
        path,
        identifier("cbc:EndpointID", trader.endpoint),
        branch("cac:PartyIdentification", leaf("cbc:ID", trader.identifier)),
        _address("cac:PostalAddress", trader.address),
        *(
            branch("cac:PartyTaxScheme", leaf("cbc:CompanyID", number), _scheme(scheme))
            for scheme, number in (("VAT", trader.vat_id), ("FC", trader.tax_number))
            if number
        ),
        branch(
            "cac:PartyLegalEntity",
            leaf("cbc:RegistrationName", trader.name),
            identifier("cbc:CompanyID", trader.legal_id),
            leaf("cbc:CompanyLegalForm", trader.registration),
        ),
        branch(
            "cac:Contact",
            leaf("cbc:Name", trader.contact),
            leaf("cbc:Telephone", trader.phone),
            leaf("cbc:ElectronicMail", trader.email),
        ),
    )


def _address(path: str, address: Address | None) -> Node:
    if not address:
        return None
    return branch(
        path,
        leaf("cbc:StreetName", address.street),
        leaf("cbc:CityName", address.city),
        leaf("cbc:PostalZone", address.postal_code),
        leaf("cbc:CountrySubentity", address.region),
        branch("cac:Country", leaf("cbc:IdentificationCode", address.country)),
    )


def _payment(payment: Payment | None) -> Node:
    if not payment:
        return None
    return branch(
        "cac:PaymentMeans",
        leaf("cbc:PaymentMeansCode", payment.code),
        leaf("cbc:PaymentID", payment.reference),
        branch(
            "cac:PayeeFinancialAccount",
            leaf("cbc:ID", payment.iban),
            branch("cac:FinancialInstitutionBranch", leaf("cbc:ID", payment.bic)),
        ),
    )


def _tax_total(terms: Terms) -> Node:
    currency = terms.document.currency
    return branch(
        "cac:TaxTotal",
        amount("cbc:TaxAmount", terms.document.totals.tax_total, currency),
        *(
            branch(
                "cac:TaxSubtotal",
                amount("cbc:TaxableAmount", group.base, currency),
                amount("cbc:TaxAmount", group.tax, currency),
                _tax("cac:TaxCategory", tax),
            )
            for group, tax in terms.breakdown
        ),
    )


def _totals(terms: Terms) -> Node:
    currency, totals = terms.document.currency, terms.document.totals
    return branch(
        "cac:LegalMonetaryTotal",
        amount("cbc:LineExtensionAmount", totals.line_total, currency),
        amount("cbc:TaxExclusiveAmount", totals.tax_exclusive, currency),
        amount("cbc:TaxInclusiveAmount", totals.tax_inclusive, currency),
        amount("cbc:AllowanceTotalAmount", terms.allowance_total, currency),
        amount("cbc:PrepaidAmount", terms.prepaid, currency),
        amount("cbc:PayableRoundingAmount", terms.rounding, currency),
        amount("cbc:PayableAmount", totals.payable, currency),
    )


def _item(item: Item, kind: str, currency: str) -> Node:
    quantity = "cbc:InvoicedQuantity" if kind == "Invoice" else "cbc:CreditedQuantity"
    return branch(
        f"cac:{kind}Line",
        leaf("cbc:ID", item.id),
        leaf(quantity, item.quantity, unitCode=item.unit_code),
        amount("cbc:LineExtensionAmount", item.line.net, currency),
        _period(item.period),
        *(_change(change, currency) for change in item.changes),
        branch(
            "cac:Item",
            leaf("cbc:Name", item.line.description),
            branch("cac:SellersItemIdentification", leaf("cbc:ID", item.line.sku)),
            _tax("cac:ClassifiedTaxCategory", item.tax),
            *(
                branch("cac:AdditionalItemProperty", leaf("cbc:Name", name), leaf("cbc:Value", value))
                for name, value in item.attributes.items()
            ),
        ),
        branch(
            "cac:Price",
            leaf("cbc:PriceAmount", item.price, currencyID=currency),
            leaf("cbc:BaseQuantity", item.per, unitCode=item.unit_code),
        ),
    )


def _change(change: Change, currency: str) -> Node:
    return branch(
        "cac:AllowanceCharge",
        leaf("cbc:ChargeIndicator", str(change.is_charge).lower()),
        leaf("cbc:AllowanceChargeReasonCode", change.reason_code),
        leaf("cbc:AllowanceChargeReason", change.reason),
        leaf("cbc:MultiplierFactorNumeric", change.percent),
        amount("cbc:Amount", change.amount, currency),
        amount("cbc:BaseAmount", change.base, currency),
        _tax("cac:TaxCategory", change.tax) if change.tax else None,
    )


def _tax(tag: str, tax: Tax) -> Node:
    return branch(
        tag,
        leaf("cbc:ID", tax.category),
        leaf("cbc:Percent", tax.rate),
        leaf("cbc:TaxExemptionReasonCode", tax.reason_code),
        leaf("cbc:TaxExemptionReason", tax.reason),
        _scheme("VAT"),
    )


def _scheme(name: str) -> Node:
    return branch("cac:TaxScheme", leaf("cbc:ID", name))


def _period(period: Period | None) -> Node:
    if not period:
        return None
    return branch("cac:InvoicePeriod", _day("cbc:StartDate", period.start), _day("cbc:EndDate", period.end))


def _day(tag: str, day: date | None) -> Node:
    return leaf(tag, day.isoformat()) if day else None
