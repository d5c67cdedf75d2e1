import re
from datetime import datetime
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.packaging.custom import StringProperty
from openpyxl.styles import Font, NamedStyle
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS
from python_calamine import CalamineWorkbook

from fusen.masking import Masker, MaskSettings, mask_file, unmask_file

KEY = "a key for tests"
KINDS = ("EMAIL", "PHONE", "CARD", "ID", "BIRTH_DATE")
MAIL = "ada@example.org"
BORN = datetime(1980, 1, 2)


def masked(path, method="tag", language="en"):
    output = path.with_name(f"masked-{path.name}")
    return output, mask_file(Masker(MaskSettings(language, method, KINDS), KEY), path, output)


def content(path):
    with ZipFile(path) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


def values(sheet):
    return [list(row) for row in sheet.iter_rows(values_only=True)]


def with_rows(path, rows, strings=""):
    """A workbook whose first sheet has this XML, as Excel writes it and openpyxl cannot."""
    book = openpyxl.Workbook()
    book.active["A1"] = "x"
    book.save(plain := path.with_name("plain.xlsx"))
    link = f'<Relationship Id="s" Type="{REL_NS}/sharedStrings" Target="strings.xml"/></Relationships>'
    with ZipFile(plain) as source, ZipFile(path, "w") as target:
        target.writestr("xl/strings.xml", f'<sst xmlns="{SHEET_MAIN_NS}">{strings}</sst>')
        for name in source.namelist():
            xml = re.sub("<sheetData>.*</sheetData>", f"<sheetData>{rows}</sheetData>", source.read(name).decode())
            target.writestr(name, xml.replace("</Relationships>", link) if "workbook" in name else xml)
    return path


@pytest.fixture
def members(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Members"
    for row in (
        [f"Kept by {MAIL}"],
        [],
        ["id", "Member ID", "Phone", "Date of birth", "Points", "Note"],
        [1, "QX-77123", 2125550123, BORN, 12.5, f"=1 for {MAIL}"],
        [2, None, None, None, "=E4*2", True],
    ):
        sheet.append(row)
    sheet["F4"].data_type = "s"
    sheet["A3"].font, sheet.column_dimensions["B"].width, sheet.freeze_panes = Font(bold=True), 31, "A4"
    sheet.merge_cells("A1:C1")
    sheet["E4"].comment = Comment("Ask about QX-77123", MAIL)
    hidden = book.create_sheet("QX-55120")
    hidden.sheet_state = "veryHidden"
    hidden.append(["Member ID: QX-55120", 4242424242424242])
    book.save(tmp_path / "members.xlsx")
    return tmp_path / "members.xlsx"


def test_every_sheet_is_masked_and_keeps_its_shape(members):
    book = openpyxl.load_workbook(masked(members)[0])
    sheet, hidden = book.worksheets
    assert values(sheet)[0][0] == "Kept by [EMAIL]"
    assert values(sheet)[3:] == [
        [1, "[ID]", "[PHONE]", "[BIRTH_DATE]", 12.5, "=1 for [EMAIL]"],
        [2, None, None, None, "=E4*2", True],
    ]
    assert (sheet["F4"].data_type, sheet["E5"].data_type) == ("s", "f")
    assert (sheet["A3"].font.bold, sheet.column_dimensions["B"].width, sheet.freeze_panes) == (True, 31, "A4")
    assert (str(sheet.merged_cells), sheet["E4"].comment.text) == ("A1:C1", "Ask about [ID]")
    assert (hidden.title, hidden.sheet_state, values(hidden)) == ("(ID)", "veryHidden", [["Member ID: [ID]", "[CARD]"]])


def test_narrowing_to_a_column_still_masks_titles_and_comments(members, tmp_path):
    mask_file(Masker(MaskSettings("en", kinds=KINDS)), members, tmp_path / "out.xlsx", only=["member id"])
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Members"]
    assert [sheet[place].value for place in ("A1", "B4", "C4")] == ["Kept by [EMAIL]", "[ID]", 2125550123]
    assert sheet["E4"].comment.text == "Ask about [ID]"


def test_nothing_rides_along(members):
    book = openpyxl.load_workbook(members)
    sheet = book["Members"]
    book.properties.creator = book.properties.title = sheet.oddHeader.center.text = MAIL
    book.custom_doc_props.append(StringProperty("owner", MAIL))
    book.defined_names["owner"] = DefinedName("owner", attr_text=f'"{MAIL}"')
    book.add_named_style(NamedStyle(MAIL))
    sheet["A4"].hyperlink, sheet["A5"].number_format = f"mailto:{MAIL}", f'0" {MAIL}"'
    sheet.add_data_validation(DataValidation("list", formula1=f'"{MAIL}"', sqref="A9"))
    sheet.auto_filter.ref = "A3:F5"
    sheet.auto_filter.add_filter_column(1, ["QX-77123"])
    sheet["G4"], sheet["G5"] = f'=HYPERLINK("mailto:{MAIL}","write")', "=2125550123+0"
    book.save(members)
    output, report = masked(members)
    assert not re.search("example|77123|55120|2125550123|4242", content(output))
    assert report.left_out == ["defined names", "filters", "links", "page headers and footers", "validation rules"]
    assert openpyxl.load_workbook(output)["Members"]["G4"].data_type == "s"


def test_a_formula_keeps_its_result_only_where_that_is_no_copy(tmp_path):
    rows = (
        '<row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row><row><c><v>4411</v></c><c><v>5</v></c></row>'
        '<row r="5"><c r="B5"><f>SUM(B2:B3)</f><v>5</v></c></row><row r="6"><c r="C6"><f>A2</f><v>4411</v></c></row>'
        f'<row r="7"><c r="B7" t="str"><f t="shared" si="0" ref="B7:B8">IF(B2,"{MAIL}","no")</f><v>{MAIL}</v></c></row>'
        '<row r="8"><c r="B8" t="str"><f t="shared" si="0"/><v>no</v></c></row>'
    )
    strings = '<si><r><t>会員</t></r><r><t>番号</t></r><rPh sb="0" eb="2"><t>ヤマダ</t></rPh></si>'
    strings += f"<si><t>a_x000D_b</t></si><si><t>{MAIL}</t></si>"
    output, _ = masked(with_rows(tmp_path / "a.xlsx", rows, strings), language="ja")
    assert not re.search("4411|example|ヤマダ", content(output))
    shown = CalamineWorkbook.from_path(output).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[1] for row in shown] == ["a\rb", 5, "", "", 5, "", "[メールアドレス]", "no"]
    sheet = openpyxl.load_workbook(output).active
    assert [sheet[place].value for place in ("A1", "B5", "C6", "B8")] == ["会員番号", "=SUM(B2:B3)", "=A2", "no"]


def test_unmasking_restores_numbers_dates_and_names_of_sheets(members, tmp_path):
    output, _ = masked(members, "reversible")
    first = output.read_bytes()
    assert masked(members, "reversible")[0].read_bytes() == first
    unmask_file(output, tmp_path / "again.xlsx", key=KEY)
    original, again = (openpyxl.load_workbook(path) for path in (members, tmp_path / "again.xlsx"))
    assert {sheet.title: values(sheet) for sheet in again} == {sheet.title: values(sheet) for sheet in original}
