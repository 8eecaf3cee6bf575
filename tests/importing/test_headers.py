"""Which column is which field."""

from datetime import date

import pytest

from clerkwell.store.tables import payments
from tests import samples

CHARGE = "id,account,date,sku,quantity,{}\nC1,acme,2026-09-01,pro,1,{}\n"


def only(books, kind, content, **options):
    (change,) = books.load(kind, content, dry_run=True, **options).changes
    return change.key | change.new


def test_map_wins_over_a_columns_own_name(shared_books):
    content = "Code,name,Legal,Phone,\nx1,Short,Long Name AG,123,stray\n"

    done = shared_books.load("accounts", content, mapping={"id": "code", "name": "Legal"}, dry_run=True)

    assert (done.changes[0].key, done.changes[0].new["name"]) == ({"id": "x1"}, "Long Name AG")
    assert done.ignored_columns == ["name", "Phone", "column 5"]


def test_one_column_can_be_both_id_and_name(shared_books):
    assert only(shared_books, "accounts", "name\nInitech\n", mapping={"id": "name"})["name"] == "Initech"


def test_a_bad_map_is_explained(shared_books):
    assert "accounts have no field 'colour'" in shared_books.refusal("accounts", "id\n1\n", mapping={"colour": "id"})
    assert "there is no column 'Firm'" in shared_books.refusal("accounts", "id,name\n1,A\n", mapping={"name": "Firm"})


@pytest.mark.parametrize(
    ("column", "field"),
    [
        ("dicount_percent", "discount_percent"),
        ("Discount", "discount_percent"),
        ("unit_prize", "unit_price"),
        ("Amount", "unit_price"),
    ],
)
def test_a_column_that_is_nearly_a_field_must_be_mapped_or_ignored(shared_books, column, field):
    content = CHARGE.format(column, 10)

    assert f"add --map {field}={column}. If not, add --ignore {column}" in shared_books.refusal("charges", content)
    assert only(shared_books, "charges", content, mapping={field: column})[field] == "10"
    assert field not in only(shared_books, "charges", content, ignore=[column])


def test_a_header_may_give_the_unit(shared_books):
    assert only(shared_books, "charges", CHARGE.format("Discount (%)", 10))["discount_percent"] == "10"
    assert only(shared_books, "charges", CHARGE.format("unit_price_cents", 1250))["unit_price"] == "12.5"
    assert only(shared_books, "charges", CHARGE.format("Price (EUR)", 5))["unit_price"] == "5"
    assert "is in USD, but" in shared_books.refusal("charges", CHARGE.format("Price (USD)", 5))
    assert "is in usd, but" in shared_books.refusal("charges", CHARGE.format("price,currency", "5,usd"))


@pytest.mark.parametrize(
    ("kind", "content", "expected"),
    [
        pytest.param(
            "accounts",
            "*ContactName,AccountNumber,EmailAddress,FirstName,POAddressLine1,POAddressLine2,POCity,PORegion,"
            "POPostalCode,POCountry,SAAddressLine1,SACity,SACountry,TaxNumber,LegalName,Discount,CompanyNumber\n"
            "Initech,,ap@initech.example,,Unit 4,5 Sample Quay,Dublin,,D02 X285,Ireland,Dock 1,Cork,,IE6388047V,,,\n",
            {"id": "Initech", "name": "Initech", "street": "Unit 4, 5 Sample Quay", "city": "Dublin", "country": "IE"},
            id="Xero contacts",
        ),
        pytest.param(
            "products",
            "*ItemCode,ItemName,PurchasesDescription,PurchasesUnitPrice,SalesDescription,SalesUnitPrice,SalesTaxRate\n"
            "max,,Bought in,3.0000,Max plan,99.0000,20% (VAT on Income)\n",
            {"sku": "max", "name": "Max plan", "price": "99"},
            id="Xero items",
        ),
        pytest.param(
            "accounts",
            "Name,Company name,Street Address,City,State,Country,Zip,Phone,Email,Open balance\n"
            "Hooli,Hooli LLC,1 Main St,Boston,MA,USA,2108,,ap@hooli.example,0.00\n",
            {"id": "Hooli", "name": "Hooli LLC", "postal_code": "02108", "region": "MA"},
            id="QuickBooks customers",
        ),
        pytest.param(
            "products",
            "Product/Service Name,Sales Description,SKU,Type,Sales Price / Rate,Purchase Cost\n"
            "Pump,,,Inventory,15,10\n",
            {"sku": "Pump", "name": "Pump", "supply": "goods", "price": "15"},
            id="QuickBooks products",
        ),
        pytest.param(
            "accounts",
            "Record ID,Company name,Company owner,Create Date,Street Address,City,State/Region,Country/Region\n"
            "200000000001,Hooli LLC,,2026-01-10 10:00,1 Main St,Boston,MA,United States\n",
            {"id": "200000000001", "name": "Hooli LLC", "street": "1 Main St", "country": "US"},
            id="HubSpot companies",
        ),
        pytest.param(
            "accounts",
            "id,Description,Email,Name,Created (UTC),Delinquent,Total Spend\n"
            "cus_1,Hooli LLC,ap@hooli.example,,2026-05-02 18:20,false,10.00\n",
            {"id": "cus_1", "name": "Hooli LLC", "email": "ap@hooli.example"},
            id="Stripe customers",
        ),
        pytest.param(
            "products",
            "Price ID,Product ID,Product Name,Description,Created (UTC),Amount,Currency,Interval,Tax Behavior\n"
            "price_1,prod_1,Max plan,,2026-03-19 05:57,30,aud,month,unspecified\n",
            {"sku": "price_1", "name": "Max plan", "price": "30", "currency": "AUD"},
            id="Stripe prices",
        ),
    ],
)
def test_other_tools_exports_need_no_map(shared_books, kind, content, expected):
    assert expected.items() <= only(shared_books, kind, content).items()


def test_a_price_that_includes_tax_is_refused(shared_books):
    content = "Price ID,Product Name,Amount,Tax Behavior\nprice_1,Max plan,29.90,inclusive\n"

    assert "Row 2, column Amount: includes tax" in shared_books.refusal("products", content)


def test_only_stripes_paid_payments_count_and_on_the_sellers_day(books):
    books.issue(samples.document())

    done = books.load(
        "payments",
        "id,Created date (UTC),Amount,Amount Refunded,Currency,Status,Invoice ID,Invoice Number\n"
        "ch_1,2026-10-09 22:30:00,107.10,0.00,eur,Paid,in_1,INV-2026-0007\n"
        "ch_2,2026-10-08 10:00:00,107.10,0.00,eur,Failed,in_1,INV-2026-0007\n",
    )

    assert books.rows(payments, "id", "date", "amount") == [("ch_1", "2026-10-10", "107.10")]
    assert "Rows left out for their Status: 1." in done.notes


def test_stripes_cents_are_not_taken_for_units(shared_books):
    content = "id,customer,created,price_id,quantity,unit_amount,currency\nii_1,globex,1790807400,pro,1,4900,usd\n"

    assert "Add --amounts cents or --amounts units" in shared_books.refusal("charges", content)
    charge = only(shared_books, "charges", content, amounts="cents")
    assert (charge["unit_price"], charge["date"]) == ("49", date(2026, 10, 1))
