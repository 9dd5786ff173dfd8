import pytest

from connector.files.code_lists import read_abbreviations, read_code_list, revit_code_file
from models.classification import systems
from models.errors import BadInput

CODES = {"21": "Ydervægge", "21.10": "Lette", "21.20": "Bærende"}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("21\tYdervægge\t1\t\n21.10\tLette\t2\t-2000011\n21.20\tBærende\t2\t-2000011\n", "utf-16"),
        ("Our codes\n\nNr;Tekst;Kode\n1;Ydervægge;21\n2;Lette;21.10\n3;Bærende;21.20\n", "cp1252"),
        ("Element,Meaning\n21,Ydervægge\n21.10,Lette\n21.20,Bærende\n", "utf-8"),
        ("21,Ydervægge\n21.10,Lette\n21.20,Bærende\n", "utf-8"),
    ],
)
def test_a_list_is_read_with_or_without_a_header(tmp_path, text, encoding):
    (tmp_path / "office.txt").write_bytes(text.encode(encoding))
    system = read_code_list(tmp_path / "office.txt")
    assert (system.name, system.codes) == ("office", CODES)
    assert system.parent("21.20") == "21"


@pytest.mark.parametrize("name", systems.NAMES)
def test_revits_file_reads_back_with_parents_first(tmp_path, name):
    system = systems.builtin(name)
    (tmp_path / "revit.txt").write_bytes(revit_code_file(system))
    assert read_code_list(tmp_path / "revit.txt").codes == system.codes
    lines = (tmp_path / "revit.txt").read_text("utf-16").splitlines()
    levels = [0] + [int(line.split("\t")[2]) for line in lines]
    assert all(level <= levels[at] + 1 for at, level in enumerate(levels[1:]))


def test_codes_that_a_spreadsheet_has_run_together_are_refused(tmp_path):
    (tmp_path / "office.csv").write_text("code,title\n1.1,Brick\n1.1,Glass\n", "utf-8")
    with pytest.raises(BadInput, match=r"row 3.*twice"):
        read_code_list(tmp_path / "office.csv")


def test_abbreviations(tmp_path):
    (tmp_path / "a.csv").write_text("Abbreviation;Meaning\nVBE;precast concrete\n", "utf-8")
    assert read_abbreviations(tmp_path / "a.csv") == {"VBE": "precast concrete"}
