import zipfile
from contextlib import suppress

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from connector.files import workbooks
from connector.files.numbers import parse_numbers
from connector.files.tables import read_table, total_rows, write_table
from models.errors import BadInput, NotFound, TooLarge
from tests.needs import shared

ROWS = [["Type", "Kode", "Pris"], ["Ydervæg", "21.20", "12,5"], ["Bærende", "021", "1.234"]]


def saved(folder, text, encoding="utf-8"):
    path = folder / "table.csv"
    path.write_bytes(text.encode(encoding))
    return path


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "table.xlsx")
    return book, folder / "table.xlsx"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [";", "\t"])
@pytest.mark.parametrize("above", ["", "Prices, spring 2026\r\n\r\n"])
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, encoding, separator, above):
    text = above + "".join(separator.join(row) + "\r\n" for row in ROWS)
    table = read_table(saved(tmp_path, text, encoding))
    assert [list(table), *table.to_numpy().tolist()] == ROWS
    assert table.index[0] == 2 + above.count("\n")
    assert parse_numbers(table.Pris).tolist() == [12.5, 1234]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
def test_a_short_file_full_of_signs_keeps_them(tmp_path, encoding):
    table = read_table(saved(tmp_path, "Estimate,Actual\n€10,£11\n", encoding))
    assert table.to_numpy().tolist() == [["€10", "£11"]]


def test_a_broken_formula_is_refused_and_not_taken_for_an_empty_cell(tmp_path):
    _, path = workbook(tmp_path, rates=[["code", "rate"], ["21", 5], ["22", "#DIV/0!"]])
    with pytest.raises(BadInput, match=r"row 3.*#DIV/0!"):
        parse_numbers(read_table(path).rate)


def test_a_code_does_not_settle_the_decimal_mark_of_a_price(tmp_path):
    table = read_table(saved(tmp_path, "code;rate\n21.20;1.234\n22.10;950\n"))
    with pytest.raises(BadInput, match=r'table\.csv, row 2, column "rate"'):
        parse_numbers(table.rate)


def test_a_semicolon_in_every_row_of_a_comma_file_is_text(tmp_path):
    table = read_table(saved(tmp_path, "code,rate,source\n" + "21,5,Office; 2026\n" * 7))
    assert set(table.source) == {"Office; 2026"}


def test_inch_marks_that_were_not_doubled_swallow_no_rows(tmp_path):
    table = read_table(saved(tmp_path, '"Type","Width"\n"A 6"","0\' - 6""\n"B","1\' - 0""\n'))
    assert table.to_numpy().tolist() == [['A 6"', "0' - 6\""], ["B", "1' - 0\""]]


def test_an_unquoted_separator_is_refused_and_shifts_nothing(tmp_path):
    with pytest.raises(BadInput, match="row 3 has more cells"):
        read_table(saved(tmp_path, "Type,Level,Area\nA,L1,1\nB, thin,L1,2\nC,L1,3\nD,L1,4\n"))


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Type,Length,Area\n,mm,[m²]", ["Type", "Length (mm)", "Area (m²)"]),
        ("Type,Dimensions,\n,Length,Area", ["Type", "Length", "Area"]),
        ("Identity,Dimensions,\nType,Length,Area", ["Type", "Length", "Area"]),
        (",Before,After\nType,Area,Area", ["Type", "Before Area", "After Area"]),
    ],
)
def test_a_header_in_two_rows_gives_one_name_to_each_column(tmp_path, header, names):
    table = read_table(saved(tmp_path, f"{header}\nBrick,1,2\nBlock,3,4\n"))
    assert list(table) == names
    assert list(table.index) == [3, 4]


def test_the_table_is_found_on_a_later_sheet_under_a_title(tmp_path):
    notes = [["Note", "By"], *[["text", "me"]] * 9]
    rates = [["Project:", "Harbour"], [], [None, "code", "rate"], [None, "21", 1.234]]
    table = read_table(workbook(tmp_path, Notes=notes, Rates=rates)[1], expect=["Code", "Rate"])
    assert parse_numbers(table.rate).to_dict() == {4: 1.234}
    assert table.attrs["title"] == "Project: Harbour"


def test_codes_that_excel_stores_as_numbers_keep_the_zeros_it_shows(tmp_path):
    book, path = workbook(tmp_path, S=[["code", "n"], [21.2, 1], [21, 2], [224, 3], [21.257, 4]])
    for cell, shown in {"A2": "0.00", "A3": "000", "A5": "0.00"}.items():
        book["S"][cell].number_format = shown
    book.save(path)
    assert read_table(path).code.tolist() == ["21.20", "021", "224", "21.257"]


def test_stored_and_typed_numbers_in_one_column_each_keep_their_value(tmp_path):
    _, path = workbook(tmp_path, S=[["code", "rate"], ["a", 1.234], ["b", "2.500,75"]])
    assert parse_numbers(read_table(path).rate).tolist() == [1.234, 2500.75]


def ods(folder, rows):
    path = folder / "table.ods"
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        sheet = f'<table:table table:name="S">{rows}</table:table>'
        package.writestr("content.xml", f"<office:document>{sheet}</office:document>")
    return path


def ods_row(*cells, repeated=1):
    xml = ""
    for cell in cells:
        kind = f'"float" office:value="{float(cell)}"' if cell[0].isdigit() else '"string"'
        xml += f"<table:table-cell office:value-type={kind}><text:p>{cell}</text:p>"
        xml += "</table:table-cell>"
    return f'<table:table-row table:number-rows-repeated="{repeated}">{xml}</table:table-row>'


def test_an_ods_file_keeps_its_codes_too(tmp_path):
    table = read_table(ods(tmp_path, ods_row("code", "title") + ods_row("21.20", "Wall")))
    assert table.to_dict("records") == [{"code": "21.20", "title": "Wall"}]


def test_an_ods_file_that_repeats_its_rows_past_the_limit_is_refused(tmp_path):
    with pytest.raises(TooLarge):
        read_table(ods(tmp_path, ods_row("code", "title") + ods_row("1", "x", repeated=10**8)))


def test_totals_are_told_from_rows_that_only_start_like_one(tmp_path):
    text = (
        "Name,Use,Cost\nTotal Energies HQ,office,5\nB,home,1\nC,home,1\nPhase 1 total,,7\nI alt,,7"
    )
    assert total_rows(read_table(saved(tmp_path, text))).tolist() == [False] * 3 + [True] * 2


def test_a_stray_cell_far_away_is_refused_before_it_is_laid_out(tmp_path):
    book, path = workbook(tmp_path, S=[["a", "b"], [1, 2]])
    book["S"]["XFD1000000"] = "x"
    book.save(path)
    with pytest.raises(TooLarge, match="stray cells"):
        read_table(path)


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(TooLarge, match="unpacks"):
        read_table(workbook(tmp_path, S=ROWS)[1])


def test_missing_empty_and_damaged_files_are_named(tmp_path):
    with pytest.raises(NotFound, match=r"nothing\.csv"):
        read_table(tmp_path / "nothing.csv")
    with pytest.raises(BadInput, match="is empty"):
        read_table(saved(tmp_path, "\n,,\n"))
    _, path = workbook(tmp_path, S=ROWS)
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(BadInput, match="damaged"):
        read_table(path)


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
def test_written_text_stays_text_and_reads_back(tmp_path, name):
    texts = ["=1+1", "@SUM(A1)", "-2+cmd|x", "021", "-1 kelder", "-1.5", 'a,"b"']
    write_table(pd.DataFrame({"Type": texts, "Level": "one"}), tmp_path / name)
    assert read_table(tmp_path / name).Type.tolist() == texts
    if name.endswith("xlsx"):
        column = openpyxl.load_workbook(tmp_path / name).active["A"]
        assert {cell.data_type for cell in column} == {"s"}
    else:
        lines = (tmp_path / name).read_text("utf-8").splitlines()[1:7]
        assert [line[0] for line in lines] == ["'", "'", "'", "0", "-", "-"]


@given(st.text('ab1.,;"\t\n\r =', max_size=30))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_text_gives_a_table_or_a_message(tmp_path, text):
    with suppress(BadInput):
        assert read_table(saved(tmp_path, text)).columns.is_unique


@pytest.mark.parametrize(
    ("name", "shape", "column", "last"),
    [
        ("SC_202402_Desonerado.xlsx", (7533, 12), "CUSTO TOTAL", 3569.12),
        ("MS_202304_NaoDesonerado.csv", (7494, 4), "unitPrice", 3344.48),
    ],
)
def test_real_price_lists_read_whole(name, shape, column, last):
    table = read_table(shared(f"costs/SINAPI_Custo_Ref_Composicoes_Sintetico_{name}"))
    assert table.shape == shape
    assert parse_numbers(table[column]).iloc[-1] == last


def test_a_real_workbook_with_grouped_headers_reads_whole():
    table = read_table(shared("costs/Residential-Building-Data-Set.xlsx"))
    assert table.shape == (372, 109)
    assert parse_numbers(table["V-2"]).iloc[0] == 3150
