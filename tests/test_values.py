"""Conversions and the steps that make values, where Samovar stops or differs and the shared cases do not look."""

import pytest

from kettle_xml import csv_output, step, transformation


def grid(kind, *cells, **options):
    lines = [{"item": cell} for cell in cells]
    return step("Rows", "DataGrid", fields={"field": {"name": "v", "type": kind} | options}, data={"line": lines})


def convert(kind, name="Convert", **options):
    return step(name, "SelectValues", fields={"meta": {"name": "v", "type": kind} | options})


def run(project, *steps, exit_code=0):
    """The rows that come out, without their header, or on failure the log."""
    project.write("main.ktr", transformation(*steps, csv_output("Out", "out.csv")))
    log = project.run("pan", "-file=main.ktr", exit_code=exit_code)
    return log if exit_code else project.read("out.csv").splitlines()[1:]


@pytest.mark.parametrize(
    ("rows", "change", "advice"),
    [
        (grid("String", "12,5"), convert("Number"), "set the field's Decimal to ','"),
        (grid("Number", "1E30"), convert("Integer"), "out of range"),
        (grid("BigNumber", "1E30"), convert("Integer"), "out of range"),
        (grid("String", "2024-01-05 or so"), convert("Date", conversion_mask="yyyy-MM-dd"), "lenient dates"),
        (grid("String", "2023-02-30 00:00:00"), convert("Timestamp"), "is not a Timestamp"),
        (grid("Date", "2024/01/05 00:00:00.000"), convert("String", date_format_timezone="Mars"), "not a time zone"),
        (grid("String", "some-host"), convert("Internet Address"), "host name"),
        (grid("String", "€"), convert("Binary", encoding="ISO-8859-1"), "encoding"),
        (grid("Binary", "é"), convert("String", encoding="US-ASCII"), "U+FFFD"),
    ],
)
def test_a_value_that_does_not_fit_stops_the_run(project, rows, change, advice):
    log = run(project, rows, change, exit_code=1)
    assert advice in log
    assert "field 'v'" in log


def test_internet_addresses(project):
    rows = grid("Internet Address", "192.168.0.1", "2001:db8::1", "::ffff:10.0.0.1")
    assert run(project, rows, convert("String")) == ["192.168.0.1", "2001:db8:0:0:0:0:0:1", "10.0.0.1"]
    assert run(project, grid("Internet Address", "0.0.1.2"), convert("Integer")) == ["258"]


def test_a_number_becomes_a_timestamp_as_nanoseconds(project):
    change = convert("Timestamp", conversion_mask="ss.SSSSSSSSS")
    assert run(project, grid("Integer", "1500000001"), change) == ["01.500000001"]


def test_data_grid_null_if(project):
    assert run(project, grid("Integer", "1", "n/a ", field_null_if="N/A")) == ["1", ""]


def test_constants_share_a_format_and_must_fit_it(project):
    def constants(*values):
        fields = [{"name": f"c{i}", "type": "Date", "nullif": value} for i, value in enumerate(values)]
        fields[0]["format"] = "dd.MM.yyyy"
        return step("Add", "Constant", fields={"field": fields})

    rows = grid("Integer", "1")
    assert run(project, rows, constants("29.02.2024", "01.03.2024")) == ["1,29.02.2024,2024/03/01 00:00:00.000"]
    assert "Kettle would" in run(project, rows, constants("2024.02.29"), exit_code=3)


@pytest.mark.parametrize(("hour", "expected"), [("00", "00"), ("12", "00"), ("23", "23")])
def test_a_constant_takes_any_hour_under_hh(project, hour, expected):
    field = {"name": "c", "type": "Date", "format": "yyyy-MM-dd hh:mm", "nullif": f"2199-12-31 {hour}:59"}
    shown = step("Show", "SelectValues", fields={"meta": {"name": "c", "conversion_mask": "HH"}})
    assert run(project, grid("Integer", "1"), step("Add", "Constant", fields={"field": field}), shown) == [
        f"1,{expected}"
    ]


def test_a_counter_does_not_overflow(project):
    counter = step("Count", "Sequence", valuename="n", use_counter=True, start_at=2**63 - 1, max_value=0)
    assert run(project, grid("Integer", "1"), counter) == [f"1,{2**63 - 1}"]
    assert "range of an Integer" in run(project, grid("Integer", "1", "2"), counter, exit_code=1)


def test_a_replacement_must_fit_only_where_it_is_needed(project):
    fill = step("Fill", "IfNull", replaceAllByValue="none")
    assert run(project, grid("Integer", "1"), fill) == ["1"]
    assert "row 2" in run(project, grid("Integer", "1", ""), fill, exit_code=1)


def test_value_mapper_matches_numbers_as_java_prints_them(project):
    pairs = [{"source_value": "1.0", "target_value": "one"}, {"source_value": "1.0E7", "target_value": "big"}]
    mapper = step("Map", "ValueMapper", field_to_use="v", target_field="w", fields={"field": pairs})
    assert run(project, grid("Number", "1", "10000000", "2", format="0"), mapper) == ["1,one", "10000000,big", "2,"]
