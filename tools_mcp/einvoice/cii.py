"""The Cross Industry Invoice syntax, in the EN 16931 profile of Factur-X. The schema fixes the order of elements."""

from datetime import date
from xml.etree.ElementTree import Element

from clerkwell.billing.parties import Address
from clerkwell.billing.periods import Period
from clerkwell.billing.totals import VatGroup
from tools_mcp.einvoice.markup import Node, amount, branch, identifier, leaf, tree
from tools_mcp.einvoice.terms import Change, Item, Payment, Tax, Terms, Trader

_NAMESPACES = {
    "xmlns:rsm": "urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100",
    "xmlns:ram": "urn:un:unece:uncefact:data:standard:ReusableAggregateBusinessInformationEntity:100",
    "xmlns:qdt": "urn:un:unece:uncefact:data:standard:QualifiedDataType:100",
    "xmlns:udt": "urn:un:unece:uncefact:data:standard:UnqualifiedDataType:100",
}


def root(terms: Terms) -> Element:
    return tree(
        "rsm:CrossIndustryInvoice",
        _NAMESPACES,
        branch(
            "rsm:ExchangedDocumentContext",
            branch("ram:BusinessProcessSpecifiedDocumentContextParameter", leaf("ram:ID", terms.process)),
            branch("ram:GuidelineSpecifiedDocumentContextParameter", leaf("ram:ID", "urn:cen.eu:en16931:2017")),
        ),
        branch(
            "rsm:ExchangedDocument",
            leaf("ram:ID", terms.document.number),
            leaf("ram:TypeCode", terms.type_code),
            _day("ram:IssueDateTime", terms.document.issue_date),
            *(
                branch("ram:IncludedNote", leaf("ram:Content", text), leaf("ram:SubjectCode", subject))
                for subject, text in terms.notes.items()
            ),
        ),
        branch(
            "rsm:SupplyChainTradeTransaction",
            *map(_item, terms.items),
            _agreement(terms),
            branch(
                "ram:ApplicableHeaderTradeDelivery",
                branch("ram:ShipToTradeParty", _address(terms.delivery)),
                _day("ram:ActualDeliverySupplyChainEvent/ram:OccurrenceDateTime", terms.delivered_on),
            ),
            _settlement(terms),
        ),
    )


def _item(item: Item) -> Node:
    return branch(
        "ram:IncludedSupplyChainTradeLineItem",
        branch("ram:AssociatedDocumentLineDocument", leaf("ram:LineID", item.id)),
        branch(
            "ram:SpecifiedTradeProduct",
            leaf("ram:SellerAssignedID", item.line.sku),
            leaf("ram:Name", item.line.description),
            *(
                branch("ram:ApplicableProductCharacteristic", leaf("ram:Description", name), leaf("ram:Value", value))
                for name, value in item.attributes.items()
            ),
        ),
        branch(
            "ram:SpecifiedLineTradeAgreement/ram:NetPriceProductTradePrice",
            leaf("ram:ChargeAmount", item.price),
            leaf("ram:BasisQuantity", item.per, unitCode=item.unit_code),
        ),
        branch("ram:SpecifiedLineTradeDelivery", leaf("ram:BilledQuantity", item.quantity, unitCode=item.unit_code)),
        branch(
            "ram:SpecifiedLineTradeSettlement",
            _tax("ram:ApplicableTradeTax", item.tax),
            _period(item.period),
            *map(_change, item.changes),
            branch("ram:SpecifiedTradeSettlementLineMonetarySummation", amount("ram:LineTotalAmount", item.line.net)),
        ),
    )


def _agreement(terms: Terms) -> Node:
    quote = terms.document.from_quote
    return branch(
        "ram:ApplicableHeaderTradeAgreement",
        leaf("ram:BuyerReference", terms.buyer_reference),
        _trader("ram:SellerTradeParty", terms.seller),
        _trader("ram:BuyerTradeParty", terms.buyer),
        _supporting(quote.number) if quote else None,
    )


def _supporting(number: str) -> Node:
    return branch("ram:AdditionalReferencedDocument", leaf("ram:IssuerAssignedID", number), leaf("ram:TypeCode", "916"))


def _settlement(terms: Terms) -> Node:
    currency, totals, local, payment = terms.document.currency, terms.document.totals, terms.local_tax, terms.payment
    return branch(
        "ram:ApplicableHeaderTradeSettlement",
        leaf("ram:PaymentReference", payment.reference) if payment else None,
        leaf("ram:TaxCurrencyCode", local.exchange.local_currency) if local else None,
        leaf("ram:InvoiceCurrencyCode", currency),
        _payment(payment) if payment else None,
        *(_tax("ram:ApplicableTradeTax", tax, group) for group, tax in terms.breakdown),
        _period(terms.period),
        *map(_change, terms.allowances),
        branch(
            "ram:SpecifiedTradePaymentTerms",
            leaf("ram:Description", terms.payment_terms),
            _day("ram:DueDateDateTime", terms.due_date),
        ),
        branch(
            "ram:SpecifiedTradeSettlementHeaderMonetarySummation",
            amount("ram:LineTotalAmount", totals.line_total),
            amount("ram:AllowanceTotalAmount", terms.allowance_total),
            amount("ram:TaxBasisTotalAmount", totals.tax_exclusive),
            amount("ram:TaxTotalAmount", totals.tax_total, currency),
            amount("ram:TaxTotalAmount", local.amount, local.exchange.local_currency) if local else None,
            amount("ram:RoundingAmount", terms.rounding),
            amount("ram:GrandTotalAmount", totals.tax_inclusive),
            amount("ram:TotalPrepaidAmount", terms.prepaid),
            amount("ram:DuePayableAmount", totals.payable),
        ),
        *(
            branch(
                "ram:InvoiceReferencedDocument",
                leaf("ram:IssuerAssignedID", earlier.number),
                _day("ram:FormattedIssueDateTime", earlier.issue_date, prefix="qdt"),
            )
            for earlier in terms.preceding
        ),
    )


def _trader(tag: str, trader: Trader) -> Node:
    return branch(
        tag,
        leaf("ram:ID", trader.identifier),
        leaf("ram:Name", trader.name),
        leaf("ram:Description", trader.registration),
        branch("ram:SpecifiedLegalOrganization", identifier("ram:ID", trader.legal_id)),
        branch(
            "ram:DefinedTradeContact",
            leaf("ram:DepartmentName", trader.contact),
            branch("ram:TelephoneUniversalCommunication", leaf("ram:CompleteNumber", trader.phone)),
            branch("ram:EmailURIUniversalCommunication", leaf("ram:URIID", trader.email)),
        ),
        _address(trader.address),
        branch("ram:URIUniversalCommunication", identifier("ram:URIID", trader.endpoint)),
        branch("ram:SpecifiedTaxRegistration", leaf("ram:ID", trader.vat_id, schemeID="VA")),
        branch("ram:SpecifiedTaxRegistration", leaf("ram:ID", trader.tax_number, schemeID="FC")),
    )


def _address(address: Address | None) -> Node:
    if not address:
        return None
    return branch(
        "ram:PostalTradeAddress",
        leaf("ram:PostcodeCode", address.postal_code),
        leaf("ram:LineOne", address.street),
        leaf("ram:CityName", address.city),
        leaf("ram:CountryID", address.country),
        leaf("ram:CountrySubDivisionName", address.region),
    )


def _payment(payment: Payment) -> Node:
    return branch(
        "ram:SpecifiedTradeSettlementPaymentMeans",
        leaf("ram:TypeCode", payment.code),
        branch("ram:PayeePartyCreditorFinancialAccount", leaf("ram:IBANID", payment.iban)),
        branch("ram:PayeeSpecifiedCreditorFinancialInstitution", leaf("ram:BICID", payment.bic)),
    )


def _tax(tag: str, tax: Tax, group: VatGroup | None = None) -> Node:
    return branch(
        tag,
        amount("ram:CalculatedAmount", group.tax) if group else None,
        leaf("ram:TypeCode", "VAT"),
        leaf("ram:ExemptionReason", tax.reason),
        amount("ram:BasisAmount", group.base) if group else None,
        leaf("ram:CategoryCode", tax.category),
        leaf("ram:ExemptionReasonCode", tax.reason_code),
        leaf("ram:RateApplicablePercent", tax.rate),
    )


def _change(change: Change) -> Node:
    return branch(
        "ram:SpecifiedTradeAllowanceCharge",
        branch("ram:ChargeIndicator", leaf("udt:Indicator", str(change.is_charge).lower())),
        leaf("ram:CalculationPercent", change.percent),
        amount("ram:BasisAmount", change.base),
        amount("ram:ActualAmount", change.amount),
        leaf("ram:ReasonCode", change.reason_code),
        leaf("ram:Reason", change.reason),
        _tax("ram:CategoryTradeTax", change.tax) if change.tax else None,
    )


def _period(period: Period | None) -> Node:
    if not period:
        return None
    return branch(
        "ram:BillingSpecifiedPeriod", _day("ram:StartDateTime", period.start), _day("ram:EndDateTime", period.end)
    )


def _day(path: str, day: date | None, prefix: str = "udt") -> Node:
    return branch(path, leaf(f"{prefix}:DateTimeString", f"{day:%Y%m%d}", format="102")) if day else None
