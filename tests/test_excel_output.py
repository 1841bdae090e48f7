"""Other programs read what the Excel writers write, and find all that the workbook held before."""

import shutil
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
import xlrd
import xlwt
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table
from xlrd.formula import FMLA_TYPE_CELL, decompile_formula

from kettle_xml import step, transformation

REUSE = {"if_file_exists": "reuse", "if_sheet_exists": "reuse"}
both_formats = pytest.mark.parametrize("extension", ["xls", "xlsx"])


def grid(*rows, **types):
    masks = {"Date": "yyyy-MM-dd"}
    fields = [{"name": name, "type": kind, "format": masks.get(kind)} for name, kind in types.items()]
    return step("Rows", "DataGrid", fields={"field": fields}, data={"line": [{"item": list(row)} for row in rows]})


def many(count):
    fields = {"field": {"name": "n", "type": "Integer", "nullif": 1}}
    return step("Rows", "RowGenerator", limit=count, fields=fields)


def writer(extension, file=None, columns=(), kind="TypeExitExcelWriterStep", name="Write", **options):
    file = {"name": "${DIR}/book", "extention": extension, "sheetname": "Data"} | (file or {})
    return step(name, kind, file=file, fields={"field": list(columns)}, **options)


def run(project, *steps, exit_code=0, env=None):
    project.write("write.ktr", transformation(*steps))
    return project.run("pan", "-file=write.ktr", exit_code=exit_code, env=env)


def open_book(project, extension):
    path = project.folder / f"book.{extension}"
    return openpyxl.load_workbook(path) if extension == "xlsx" else xlrd.open_workbook(path, formatting_info=True)


def values(project, extension, sheet="Data"):
    book = open_book(project, extension)
    if extension == "xlsx":
        return [["" if value is None else value for value in row] for row in book[sheet].values]
    return [[cell.value for cell in row] for row in book.sheet_by_name(sheet).get_rows()]


def xls_formulas(project):
    """The text of each formula in book.xls, in the order of the file. xlrd shows Data!A1 as Data!A1:A1."""
    book = xlrd.open_workbook(project.folder / "book.xls", on_demand=True)
    stream, at, found = bytes(book.mem[book.base : book.base + book.stream_len]), 0, []
    while at + 4 <= len(stream):
        record, size = (int.from_bytes(stream[start : start + 2], "little") for start in (at, at + 2))
        data = stream[at + 4 : at + 4 + size]
        if record == 6:
            found.append(decompile_formula(book, data[22:], size - 22, FMLA_TYPE_CELL, data[0], data[2]))
        at += 4 + size
    return found


def report_xlsx(project):
    """A report with a total below its rows, and much that points at them."""
    book = openpyxl.Workbook()
    data, summary = book.active, book.create_sheet("Summary")
    data.title = "Data"
    for row in (["n"], [1], [2], ["=SUM(A2:A3)", '="A4"&$A$3']):
        data.append(row)
    data["A1"].font = Font(bold=True)
    data.merge_cells("C4:D4")
    data.conditional_formatting.add("A2:A3", CellIsRule("greaterThan", ["$A$4"], font=Font(italic=True)))
    chart = BarChart()
    chart.add_data(Reference(data, 1, 2, 1, 3))
    data.add_chart(chart, "F1")
    summary.append(["=Data!A4+A4", "=SUM('Data'!A:A)+LOG10(4)"])
    summary["A1"].comment = Comment("kept", "Ann")
    book.defined_names["total"] = DefinedName("total", attr_text="Data!$A$4")
    book.save(project.folder / "book.xlsx")


def report_xls(project):
    book = xlwt.Workbook()
    data, summary = book.add_sheet("Data"), book.add_sheet("Summary")
    data.write(0, 0, "n", xlwt.easyxf("font: bold on"))
    for row, value in enumerate([1, 2, xlwt.Formula("SUM(A2:A3)")], 1):
        data.write(row, 0, value)
    data.write_merge(3, 3, 2, 3, "total")
    summary.write(0, 0, xlwt.Formula("Data!A4+A4"))
    book.save(project.folder / "book.xls")


def parts(project):
    with zipfile.ZipFile(project.folder / "book.xlsx") as book:
        return {name: book.read(name) for name in book.namelist()}


def test_appending_to_xlsx_keeps_all_else(project):
    report_xlsx(project)
    before = parts(project)
    run(project, grid([7], n="Integer"), writer("xlsx", REUSE, appendLines=True))
    after = parts(project)
    untouched = [name for name in before if any(word in name for word in ("chart", "drawing", "comment", "sheet2"))]
    assert len(untouched) >= 5
    assert all(after[name] == before[name] for name in untouched)
    book = open_book(project, "xlsx")
    assert [cell.value for cell in book["Data"]["A"]] == ["n", 1, 2, "=SUM(A2:A3)", 7]
    assert book["Data"]["A1"].font.bold
    assert book.defined_names["total"].attr_text == "Data!$A$4"
    assert len(book["Data"]._charts) == 1
    assert len(list(openpyxl.load_workbook(project.folder / "book.xlsx", read_only=True)["Data"].values)) == 5


def test_appending_to_xls_keeps_all_else(project):
    report_xls(project)
    run(project, grid(["Zoë €"], n="String"), writer("xls", REUSE, appendLines=True))
    book = open_book(project, "xls")
    sheet = book.sheet_by_name("Data")
    assert sheet.col_values(0) == ["n", 1, 2, "", "Zoë €"]
    assert book.font_list[book.xf_list[sheet.cell_xf_index(0, 0)].font_index].weight == 700
    assert sheet.merged_cells == [(3, 4, 2, 4)]
    assert xls_formulas(project) == ["SUM(A2:A3)", "Data!A4:A4+A4"]


@both_formats
def test_nightly_appends_add_no_styles(project, extension):
    counts = []
    for _ in range(3):
        columns = [{"name": "day", "format": "dd.mm.yyyy"}]
        run(project, grid(["2024-02-29"], day="Date"), writer(extension, REUSE, columns, appendLines=True))
        counts.append(
            parts(project)["xl/styles.xml"] if extension == "xlsx" else len(open_book(project, "xls").xf_list)
        )
    assert counts[0] == counts[2]
    assert len(values(project, extension)) == 3


def test_pushing_rows_down_in_xlsx_moves_what_points_at_them(project):
    report_xlsx(project)
    run(project, grid([7], [8], n="Integer"), writer("xlsx", REUSE, rowWritingMethod="push", startingCell="A3"))
    book = open_book(project, "xlsx")
    data = book["Data"]
    assert [cell.value for cell in data["A"]] == ["n", 1, 7, 8, 2, "=SUM(A2:A5)"]
    assert data["B6"].value == '="A4"&$A$5'
    assert str(data.merged_cells) == "C6:D6"
    assert [(str(each.sqref), each.rules[0].formula) for each in data.conditional_formatting] == [("A2:A5", ["$A$6"])]
    assert data._charts[0].series[0].val.numRef.f == "'Data'!$A$2:$A$5"
    assert values(project, "xlsx", "Summary") == [["=Data!A6+A4", "=SUM('Data'!A:A)+LOG10(4)"]]
    assert book.defined_names["total"].attr_text == "Data!$A$6"


def test_pushing_rows_down_in_xls_moves_what_points_at_them(project):
    report_xls(project)
    run(project, grid([7], [8], n="Integer"), writer("xls", REUSE, rowWritingMethod="push", startingCell="A3"))
    sheet = open_book(project, "xls").sheet_by_name("Data")
    assert sheet.col_values(0) == ["n", 1, 7, 8, 2, ""]
    assert sheet.merged_cells == [(5, 6, 2, 4)]
    assert xls_formulas(project) == ["SUM(A2:A5)", "Data!A6:A6+A4"]


def test_what_cannot_be_moved_or_copied_is_refused_and_the_file_kept(project):
    report_xlsx(project)
    book = open_book(project, "xlsx")
    book["Data"].add_table(Table(displayName="Rows", ref="A1:A3"))
    book.save(project.folder / "book.xlsx")
    before = parts(project)
    push = writer("xlsx", REUSE | {"sheetname": "Summary"}, rowWritingMethod="push")
    assert "on a sheet with comments" in run(project, grid([7], n="Integer"), push, exit_code=1)
    copy = writer("xlsx", REUSE | {"sheetname": "Copy"}, template={"sheet_enabled": True, "sheetname": "Data"})
    assert "which has a table" in run(project, grid([7], n="Integer"), copy, exit_code=1)
    assert parts(project) == before


def test_overwriting_the_first_cell_of_a_shared_formula_keeps_the_others(project):
    report_xlsx(project)
    sheet = """<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>
      <row r="1"><c r="A1"><f t="shared" ref="A1:A2" si="0">B1*$C$1</f></c></row>
      <row r="2"><c r="A2"><f t="shared" si="0"/></c></row></sheetData></worksheet>"""
    changed = parts(project) | {"xl/worksheets/sheet1.xml": sheet}
    with zipfile.ZipFile(project.folder / "book.xlsx", "w") as book:
        for name, content in changed.items():
            book.writestr(name, content)
    run(project, grid([7], n="Integer"), writer("xlsx", REUSE))
    assert values(project, "xlsx") == [[7], ["=B2*$C$1"]]


def test_shared_formulas_in_xls_move_with_their_rows(project):
    """Column F of the workbook, which LibreOffice saved, is one shared formula."""
    shutil.copy(Path(__file__).parent / "workbooks" / "shared-formulas.xls", project.folder / "book.xls")
    run(project, grid([7], n="Integer"), writer("xls", REUSE, rowWritingMethod="push", startingCell="A4"))
    assert [text for text in xls_formulas(project) if "*" in text] == [f"A{row}*2.0+$A$2" for row in (2, 3, 5, 6, 7, 8)]


def test_a_copied_sheet_has_its_own_chart_and_a_replaced_one_loses_it(project):
    report_xlsx(project)
    template = {"sheet_enabled": True, "sheetname": "Data", "hidden": True}
    run(
        project,
        grid([7], n="Integer"),
        writer("xlsx", REUSE | {"sheetname": "May"}, template=template, startingCell="A2"),
    )
    book = open_book(project, "xlsx")
    assert [(sheet.title, sheet.sheet_state, len(sheet._charts)) for sheet in book] == [
        ("Data", "hidden", 1),
        ("Summary", "visible", 0),
        ("May", "visible", 1),
    ]
    assert [cell.value for cell in book["May"]["A"]] == ["n", 7, 2, "=SUM(A2:A3)"]
    run(project, grid([8], n="Integer"), writer("xlsx", REUSE | {"sheetname": "May", "if_sheet_exists": "new"}))
    assert values(project, "xlsx", "May") == [[8]]
    assert [name for name in parts(project) if "charts/" in name] == ["xl/charts/chart1.xml"]


def test_copying_a_sheet_in_xls(project):
    report_xls(project)
    template = {"sheet_enabled": True, "sheetname": "Data", "hidden": True}
    run(
        project,
        grid([7], n="Integer"),
        writer("xls", REUSE | {"sheetname": "May"}, template=template, startingCell="A2"),
    )
    sheets = open_book(project, "xls").sheets()
    assert [(sheet.name, sheet.visibility, sheet.sheet_selected) for sheet in sheets] == [
        ("Data", 1, 0),
        ("Summary", 0, 0),
        ("May", 0, 1),
    ]
    assert [sheets[0].col_values(0), sheets[2].col_values(0)] == [["n", 1, 2, ""], ["n", 7, 2, ""]]


def test_styles_come_from_cells_and_formats(project):
    report_xlsx(project)
    columns = [{"name": "n", "styleCell": "Data!A1", "format": "0.0", "titleStyleCell": "Data!A1"}]
    run(project, grid([7], n="Integer"), writer("xlsx", REUSE | {"sheetname": "New"}, columns, header=True))
    cells = open_book(project, "xlsx")["New"]["A"]
    assert [(cell.font.bold, cell.number_format) for cell in cells] == [(True, "General"), (True, "0.0")]
    run(project, grid([7], [8], n="Integer"), writer("xlsx", REUSE, columns, leaveExistingStylesUnchanged=True))
    cells = open_book(project, "xlsx")["Data"]["A"][:2]
    assert [(cell.value, cell.font.bold, cell.number_format) for cell in cells] == [
        (7, True, "General"),
        (8, False, "General"),
    ]


def test_formulas_in_xls(project):
    formulas = ['IF(A1>=2,"a""b",-A1%)', "SUM(Data!$B$1:$C$9)*(1.5+B2)^2", "VLOOKUP(A1,B1:C9,2)&NOW()"]
    rows = grid(*([formula] for formula in formulas), f="String")
    run(project, rows, writer("xls", columns=[{"name": "f", "formula": True}], startingCell="E1"))
    assert [text.replace(".0", "") for text in xls_formulas(project)] == formulas
    log = run(
        project, grid(["XLOOKUP(1)"], f="String"), writer("xls", columns=[{"name": "f", "formula": True}]), exit_code=1
    )
    assert "the function XLOOKUP works only in .xlsx" in log


@both_formats
def test_a_written_formula_does_not_read_back_as_zero(project, extension):
    run(project, grid(["1+1"], f="String"), writer(extension, columns=[{"name": "f", "formula": True}]))
    fields = {"field": {"name": "f", "type": "Number"}}
    source = step("Read", "ExcelInput", file={"name": f"book.{extension}"}, noempty=True, fields=fields)
    assert "never been calculated" in run(project, source, step("End", "Dummy"), exit_code=1)


def test_forced_recalculation_drops_stale_results(project):
    report_xlsx(project)
    changed = {
        name: part.replace(b"<v />", b"<v>3</v>").replace(b"<v></v>", b"<v>3</v>")
        for name, part in parts(project).items()
    }
    with zipfile.ZipFile(project.folder / "book.xlsx", "w") as book:
        for name, content in changed.items():
            book.writestr(name, content)
    assert openpyxl.load_workbook(project.folder / "book.xlsx", data_only=True)["Summary"]["A1"].value == 3
    run(project, grid([7], n="Integer"), writer("xlsx", REUSE, startingCell="A2", forceFormulaRecalculation=True))
    assert openpyxl.load_workbook(project.folder / "book.xlsx", data_only=True)["Summary"]["A1"].value is None


@both_formats
def test_links_and_comments(project, extension):
    links = ["https://example.com/a?b=1&c=2", "'Data'!A1", "report.pdf"]
    rows = grid(*(["x", link, "a <note>"] for link in links), text="String", link="String", note="String")
    run(project, rows, writer(extension, columns=[{"name": "text", "hyperlinkField": "link", "commentField": "note"}]))
    book = open_book(project, extension)
    if extension == "xls":
        assert [link.url_or_path or link.textmark for link in book.sheet_by_index(0).hyperlink_list] == links
        return
    cells = book["Data"]["A"]
    assert [cell.hyperlink.target or cell.hyperlink.location for cell in cells] == links
    assert {(cell.comment.text, cell.comment.author, cell.font.u) for cell in cells} == {
        ("a <note>", "Kettle PDI", "single")
    }


@both_formats
def test_long_and_many_texts(project, extension):
    texts = [f"{index}é" * 40 for index in range(300)] + ["😀" * 9000, "x" * 32767, " a\nb "]
    for _ in range(2):
        run(project, grid(*([text] for text in texts), a="String"), writer(extension, REUSE, appendLines=True))
    assert values(project, extension) == [[text] for text in texts * 2]
    assert "a cell holds 32767" in run(project, grid(["x" * 32768], a="String"), writer(extension), exit_code=1)


@both_formats
def test_values_that_no_number_holds_are_text(project, extension):
    run(project, grid([2**53 + 1, "1850-01-02"], id="Integer", day="Date"), writer(extension))
    assert values(project, extension) == [["9007199254740993", "1850-01-02 00:00:00"]]


def test_dates_follow_the_zone_and_the_workbooks_epoch(project):
    book = openpyxl.Workbook()
    book.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904
    book.save(project.folder / "book.xlsx")
    write = writer("xlsx", REUSE, [{"name": "day", "format": "yyyy-mm-dd"}])
    run(project, grid(["2024-07-01"], day="Date"), write, env={"TZ": "America/Lima"})
    assert values(project, "xlsx") == [[datetime(2024, 7, 1)]]


@pytest.mark.parametrize("kind", ["TypeExitExcelWriterStep", "ExcelOutput"])
def test_rows_past_the_limit_stop_the_run(project, kind):
    for rows in (65536, 70000):
        assert "more than the 65536 rows" in run(
            project, many(rows), writer("xls", kind=kind, header=True), exit_code=1
        )
    assert not (project.folder / "book.xls").exists()


def test_a_full_xls_sheet(project):
    run(project, many(65535), writer("xls", header=True))
    assert len(values(project, "xls")) == 65536


@both_formats
def test_steps_that_share_a_workbook_keep_each_others_sheets(project, extension):
    rows, first = grid([1], n="Integer"), writer(extension, {"if_file_exists": "new"})
    run(project, rows, first, writer(extension, REUSE | {"sheetname": "More"}, name="More"))
    assert [values(project, extension, sheet) for sheet in ("Data", "More")] == [[[1]], [[1]]]
    assert "would replace it" in run(project, rows, first, first | {"name": "Again"}, exit_code=1)


@both_formats
def test_null_as_blank_keeps_cells_in_their_rows(project, extension):
    output = writer(extension, {"nullisblank": True}, kind="ExcelOutput", header=True)
    run(project, grid([None, "x"], ["b", "y"], a="String", b="String"), output)
    assert values(project, extension) == [["a", "b"], ["", "x"], ["b", "y"]]


def test_excel_output_appends_to_a_file_that_no_longer_matches_its_template(project):
    report_xls(project)
    (project.folder / "book.xls").rename(project.folder / "template.xls")
    run(project, grid(["old"], a="String"), writer("xls"))
    output = writer("xls", kind="ExcelOutput", append=True, template={"enabled": True, "filename": "template.xls"})
    run(project, grid(["new"], a="String"), output)
    assert values(project, "xls") == [["old"], ["new"]]


@both_formats
def test_excel_output_looks(project, extension):
    custom = {
        "header_font_name": "tahoma",
        "header_font_size": 14,
        "header_font_bold": True,
        "header_font_color": "white",
        "header_background_color": "dark_blue",
        "header_alignment": "center",
        "header_font_orientation": "plus_45",
        "header_row_height": 600,
        "row_font_color": "red",
    }
    file = {"autosizecolums": True, "protect_sheet": True, "password": "secret"}
    columns = [{"name": "text"}, {"name": "day", "format": "yyyy-MM-dd'T'HH:mm:ss.SSS"}]
    output = writer(extension, file, columns, "ExcelOutput", header=True, custom=custom)
    run(project, grid(["x" * 30, "2024-02-29"], text="String", day="Date"), output)
    book = open_book(project, extension)
    if extension == "xlsx":
        sheet = book["Data"]
        title, font = sheet["A1"], sheet["A1"].font
        found = [font.name, font.size, font.bold, font.color.indexed, title.fill.fgColor.indexed]
        found += [title.alignment.textRotation, sheet.row_dimensions[1].height, sheet["A2"].font.color.indexed]
        found += [sheet["B2"].number_format]
        width = sheet.column_dimensions["A"].width
        assert sheet.protection.sheet
        assert int(sheet.protection.password, 16) == int(openpyxl.utils.protection.hash_password("secret"), 16)
    else:
        sheet = book.sheet_by_index(0)
        title, day = (book.xf_list[sheet.cell_xf_index(*cell)] for cell in ((0, 0), (1, 1)))
        font = book.font_list[title.font_index]
        found = [
            font.name,
            font.height / 20,
            font.weight == 700,
            font.colour_index,
            title.background.pattern_colour_index,
        ]
        found += [
            title.alignment.rotation,
            sheet.rowinfo_map[0].height / 20,
            book.font_list[day.font_index].colour_index,
        ]
        found += [book.format_map[day.format_key].format_str]
        width = sheet.colinfo_map[0].width / 256
    assert found == ["Tahoma", 14, True, 9, 18, 45, 30, 10, 'yyyy-MM-dd"T"HH:mm:ss.000']
    assert width > 30
