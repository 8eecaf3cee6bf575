"""Files as people save them give the same records as a clean one, or a message that says what to do."""

import csv
import io
import zipfile
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from agent import importing
from agent.importing import sheets, workbooks

HEADER = ["id", "account", "date", "sku", "quantity", "unit_price", "discount_percent", "description"]


def read(books, kind, content, **options):
    return [each.key | each.new for each in books.load(kind, content, dry_run=True, **options).changes]


def charges_with(field, *cells, separator=";"):
    rows = [
        {"id": f"C{count}", "account": "acme", "date": "2026-09-01", "sku": "pro", "quantity": 1, field: cell}
        for count, cell in enumerate(cells)
    ]
    return as_csv([rows[0], *(row.values() for row in rows)], separator)


def as_csv(rows, separator=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(formats=(), **rows_by_sheet):
    workbook, file = Workbook(), io.BytesIO()
    for name, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for place, code in dict(formats).items():
        sheet[place].number_format = code
    workbook.save(file)
    return file.getvalue()


SALES = st.lists(
    st.tuples(
        st.dates(date(2020, 1, 1), date(2030, 1, 1)),
        st.decimals(-5000, 5000, places=1),
        st.decimals(0, 10**7, places=2),
        st.integers(0, 100),
        st.sampled_from(["", "Köln; Zürich", 'The "big" one, at last', "Société|Crème", "two\nlines", "São João £5"]),
    ),
    min_size=1,
    max_size=4,
)


@settings(max_examples=25)
@given(
    sales=SALES,
    form=st.sampled_from(["xlsx", "utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
    day_format=st.sampled_from(["%Y-%m-%d %H:%M", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]),
    price_format=st.sampled_from(["{}", "€{}", "{} EUR"]),
    above=st.sampled_from([[], [["Usage for September"], []], [[], ["Exported", "by the shop"]]]),
    below=st.sampled_from([[], [[], []], [["Total", "", "", "", "12"]], [[], ["Printed on Monday"]]]),
    margin=st.integers(0, 2),
    spell=st.sampled_from([str, str.upper, lambda name: f" {name.replace('_', ' ').title()} "]),
)
def test_the_same_charges_read_alike_in_any_dialect(
    shared_books, sales, form, separator, marks, day_format, price_format, above, below, margin, spell
):
    def number(value):
        return f"{value:,}".translate(str.maketrans(",.", marks))

    clean = [[1000 + count, "acme", day, "pro", *rest] for count, (day, *rest) in enumerate(sales)]
    typed = [
        [id, account, f"{day:{day_format}}", sku, number(quantity), price_format.format(number(price)), f"{off}%", text]
        for id, account, day, sku, quantity, price, off, text in clean
    ]
    rows = [*above, list(map(spell, HEADER)), [], *(clean if form == "xlsx" else typed), *below]
    rows = [[None] * margin + row for row in rows]
    saved = as_xlsx(usage=rows) if form == "xlsx" else as_csv(rows, separator).encode(form)

    expected = read(shared_books, "charges", as_csv([HEADER, *clean]))
    assert len(expected) == len(sales)
    assert read(shared_books, "charges", saved) == expected


@pytest.mark.parametrize(
    ("field", "cells", "options", "first"),
    [
        ("date", ["01/02/2026", "13/02/2026"], {}, "2026-02-01"),
        ("date", ["01/02/2026", "01/13/2026"], {}, "2026-01-02"),
        ("date", ["01/02/2026"], {"dates": "mdy"}, "2026-01-02"),
        ("date", ["01.02.2026"], {}, "2026-02-01"),
        ("quantity", ["1,234", "2,5"], {}, "1.234"),
        ("quantity", ["1,234", "2.5"], {}, "1234"),
        ("quantity", ["1.234"], {"decimal": "comma"}, "1234"),
        ("discount_percent", ["0.5", "10"], {}, "0.5"),
        ("discount_percent", ["0.5 %"], {}, "0.5"),
        ("discount_percent", ["0.15"], {"percent": "fractions"}, "15"),
        ("unit_price", ["1250"], {"amounts": "cents"}, "12.5"),
        ("id", ["1001.0", "1002.0"], {}, "1001"),
        ("id", ["1.0", "1.1"], {}, "1.0"),
        ("id", ['="0017"'], {}, "0017"),
    ],
)
def test_the_column_or_an_option_settles_a_cell(shared_books, field, cells, options, first):
    assert str(read(shared_books, "charges", charges_with(field, *cells), **options)[0][field]) == first


@pytest.mark.parametrize(
    ("field", "cells", "advice"),
    [
        ("date", ["01/02/2026"], "could be 1 February 2026 or 2 January 2026. Add --dates dmy or --dates mdy."),
        ("date", ["01/02/2026", "13/02/2026", "02/13/2026"], "could be 1 February"),
        ("date", ["26-09-14"], "could be 26 September 2014 or 14 September 2026"),
        ("quantity", ["1,234", "5"], "could be 1234 or 1.234. Add --decimal point or --decimal comma."),
        ("quantity", ["1.234"], "could be 1.234 or 1234"),
        ("discount_percent", ["0.15", "0"], "could be 0.15 % or 15 %"),
        ("discount_percent", ["€5"], "is an amount, not a percentage"),
        ("unit_price", ["$5"], "'5': is in $, but would be stored as EUR"),
        ("unit_price", ["-"], "is not a number"),
        ("unit_price", ["NaN"], "is not a number"),
        ("description", ["#REF!"], "is a spreadsheet's error"),
        ("id", ["1.23457E+11"], "was garbled by a spreadsheet"),
    ],
)
def test_a_cell_in_doubt_is_named_with_the_fix(shared_books, field, cells, advice):
    message = shared_books.refusal("charges", charges_with(field, *cells))

    assert f"Row 2, column {field}, " in message
    assert advice in message


def test_a_comma_separated_file_has_decimal_points(shared_books):
    assert read(shared_books, "charges", charges_with("quantity", "1.125", separator=","))[0]["quantity"] == "1.125"


def test_accounts_as_a_spreadsheet_leaves_them(shared_books):
    content = 'sep=;\nID;Name;PLZ;Land;Business;Terms;Street\n7;Total SE;4109;Deutschland;nein;Net 14;"Hof 2\nWeg 1"\n'

    assert read(shared_books, "accounts", content) == [
        {"id": "7", "name": "Total SE", "postal_code": "04109", "country": "DE", "business": False}
        | {"payment_days": 14, "street": "Hof 2, Weg 1"}
    ]


def test_a_record_called_total_is_no_totals_row(shared_books):
    done = shared_books.load("products", "sku,name,price\ntotal,Total care,5\nTotal,,5\n", dry_run=True)

    assert (done.added, done.notes) == (1, ["Left out as totals or a footnote: row 3."])


def test_a_workbooks_formats_say_what_its_numbers_mean(shared_books):
    rows = [
        [],
        [None, *HEADER],
        [None, 17, "acme", datetime.fromisoformat("2026-09-30 23:30"), "pro", 1.125, 0.1 + 0.2, 0.15],
    ]

    (charge,) = read(shared_books, "charges", as_xlsx({"B3": "0000", "H3": "0%"}, usage=rows))

    assert charge == {"id": "0017", "account": "acme", "date": date(2026, 9, 30), "sku": "pro"} | {
        "quantity": "1.125",
        "unit_price": "0.3",
        "discount_percent": "15",
    }


def test_a_merged_cell_holds_for_each_of_its_rows(shared_books):
    workbook = Workbook()
    for row in (["sku", "name", "price"], ["a", "A", 5], ["b", "B"], ["c", "C"]):
        workbook.active.append(row)
    workbook.active.merge_cells("C2:C3")
    workbook.save(shared_books.path)

    products = read(shared_books, "products", shared_books.path.read_bytes())

    assert [each.get("price") for each in products] == ["5", "5", None]


def test_a_formula_without_a_result_is_no_blank(shared_books):
    content = as_xlsx(list=[["sku", "name", "price"], ["max", "Max plan", "=2*30"]])

    assert "Row 2, column price, '#FORMULA!': is a formula without a result" in shared_books.refusal(
        "products", content
    )


def test_the_sheet_is_found_or_asked_for(shared_books):
    one, other = [["sku", "name"], ["a", "A"]], [["sku", "name"], ["b", "B"]]

    assert read(shared_books, "products", as_xlsx(notes=[["Read me"]], list=one))[0]["sku"] == "a"
    assert read(shared_books, "products", as_xlsx(old=one, Products=other))[0]["sku"] == "b"
    assert read(shared_books, "products", as_xlsx(old=one, new=other), sheet="new")[0]["sku"] == "b"
    assert "Choose one with --sheet: old, new" in shared_books.refusal("products", as_xlsx(old=one, new=other))


@pytest.mark.parametrize(
    "name", ["株式会社山田", "ООО «Ромашка»", "Ærø ✅ №5", "É", "Ñandú ÇÃÕ ßÿ", "a—b–c“d”€€€", "شركة"]
)
def test_utf8_is_never_taken_for_windows_text(shared_books, name):
    assert read(shared_books, "accounts", f"id,name\n1,{name}\n")[0]["name"] == name


def test_another_code_page_can_be_named(shared_books):
    content = "id;name\n1;Łódź Spółka\n".encode("cp1250")

    assert "Read as Windows-1252" in shared_books.load("accounts", content, dry_run=True).notes[0]
    assert read(shared_books, "accounts", content, encoding="cp1250")[0]["name"] == "Łódź Spółka"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (bytes(range(256)) * 8 + b"\x81", "It is not text"),
        ("sku,name".encode("utf-16-le"), "add --encoding utf-16-le"),
        (b"PK\x03\x04 and no more", "It is damaged"),
        (b"\xd0\xcf\x11\xe0", "It is an XLS workbook"),
        (b'sku,name\na,"A\nb,B\n', "Row 2 is not valid CSV"),
        (b"sku,name,price,unit\na,A,5,\nb,B,45,50,\n", "Row 3: has 5 cells, but the header has 4"),
        (b"sku,name,Name\na,A,B\n", "the columns 'name' and 'Name' could each be name"),
        (b"code,title\na,A\n", "No column holds sku. Add one, or use --map sku=COLUMN. Row 1 has 'code', 'title'."),
        (b"sku,title\na,A\nb,B\n", "No column holds name"),
    ],
    ids=range(10),
)
def test_an_unreadable_file_is_explained(shared_books, content, cause):
    assert shared_books.refusal("products", content).count(cause) == 1


def test_files_past_a_limit_are_refused(shared_books, monkeypatch):
    far_cell, padded = Workbook(), io.BytesIO()
    far_cell.active["A1"] = far_cell.active["XFD1048576"] = "sku"
    far_cell.save(shared_books.path)
    assert "Cell XFD1048576 takes a sheet past" in shared_books.refusal("products", shared_books.path.read_bytes())

    monkeypatch.setattr(workbooks, "MOST_UNPACKED_BYTES", 2**20)
    with zipfile.ZipFile(padded, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2**21)
    assert "unpacks to more than the limit of 1 MB" in shared_books.refusal("products", padded.getvalue())

    monkeypatch.setattr(sheets, "MOST_ROWS", 3)
    assert "It has 4 lines, and the limit is 3" in shared_books.refusal("products", "sku\na\nb\nc\n")

    monkeypatch.setattr(importing, "MOST_BYTES", 2**20)
    assert "larger than the limit of 1 MB" in shared_books.refusal("products", "a" * 2**21)
