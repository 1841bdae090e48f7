"""Mappings, executors and metadata injection, where the shared cases leave off."""

import pytest

from job_xml import call, shell, sql, trace
from kettle_xml import csv_input, csv_output, job, step, table_output, transformation


def grid(name, columns, *rows, **format):
    """`columns` maps names to types, or is a text of the names of String fields."""
    types = dict.fromkeys(columns.split(), "String") if isinstance(columns, str) else columns
    fields = [{"name": field, "type": kind} | format for field, kind in types.items()]
    return step(name, "DataGrid", fields={"field": fields}, data={"line": [{"item": list(row)} for row in rows]})


def variables(name, *names):
    fields = [{"name": each, "variable": f"${{{each}}}", "type": "String"} for each in names]
    return step(name, "GetVariable", fields={"field": fields})


def mapping(kind="Mapping", renames=(), inherits=True):
    connectors = [{"parent": old, "child": new} for old, new in renames]
    paths = {"input": {"mapping": {"connector": connectors}}, "output": {"mapping": {"main_path": True}}}
    return step(
        "map", kind, filename="${DIR}/child.ktr", mappings=paths | {"parameters": {"inherit_all_vars": inherits}}
    )


def mapped(*steps):
    return transformation(step("in", "MappingInput"), *steps, step("out", "MappingOutput"))


def executor(kind="TransExecutor", fields=None, inherits=True, **options):
    passed = [{"variable": name, "field": field} for name, field in (fields or {}).items()]
    file = "${DIR}/child.kjb" if kind == "JobExecutor" else "${DIR}/child.ktr"
    parameters = {"variablemapping": passed, "inherit_all_vars": inherits}
    return step("execute", kind, filename=file, parameters=parameters, **({"group_size": 1} | options))


def run(project, *steps, child=None, exit_code=0, **options):
    """Runs the steps, and gives the lines of out.csv, or the log if it is to fail."""
    if child:
        project.write("child.ktr", child)
    log = project.run(
        "pan", f"-file={project.write('main.ktr', transformation(*steps, **options))}", exit_code=exit_code
    )
    return log if exit_code else project.read("out.csv").splitlines()


OUT = csv_output("write", "out.csv")
TO_RESULT = step("result", "RowsToResult")
FROM_RESULT = step("given", "RowsFromResult")
OUTCOME = {"execution_result_target_step": "write", "execution_errors_field": "errors"}


@pytest.mark.parametrize("inherits", [True, False])
@pytest.mark.parametrize("kind", ["Mapping", "SimpleMapping", "TransExecutor"])
def test_a_child_sees_its_parents_variables_only_if_it_inherits(project, kind, inherits):
    with open(project.folder / "home/.kettle/kettle.properties", "a") as properties:
        properties.write("\nSITE=general\n")
    read = variables("read", "OWN", "SITE")
    if kind == "TransExecutor":
        caller = executor(inherits=inherits, result_rows_target_step="write")
        child = transformation(FROM_RESULT, read, TO_RESULT)
    else:
        caller, child = mapping(kind, inherits=inherits), mapped(read)
    rows = run(project, grid("rows", "a", ["x"]), caller, OUT, child=child, parameters={"OWN": "own", "SITE": "local"})
    assert rows[1].replace(" ", "") == ("x,own,local" if inherits else "x,${OWN},general")


def test_only_a_simple_mapping_passes_over_a_missing_field_to_rename(project):
    rows, renames = grid("rows", "a", ["x"]), [("gone", "b"), ("a", "c")]
    assert run(project, rows, mapping("SimpleMapping", renames), OUT, child=mapped()) == ["c", "x"]
    assert "gone" in run(project, rows, mapping("Mapping", renames), OUT, exit_code=1)


def test_a_mapping_keeps_its_result_files_to_itself(project):
    project.write("child.ktr", mapped(csv_output("keep", "kept.csv")))
    project.write("main.ktr", transformation(grid("rows", "a", ["x"]), mapping()))
    project.write("list.ktr", transformation(step("files", "FilesFromResult"), OUT))
    project.run("kitchen", f"-file={project.write('main.kjb', job(call('main.ktr'), call('list.ktr')))}")
    assert project.read("kept.csv") == "a\nx\n"
    assert "kept.csv" not in project.read("out.csv")


def test_a_mapping_keeps_every_row_in_order_through_a_spill(project):
    lines = ["n,text", *(f"{n},{'x' * 200}" for n in range(40_000))]
    project.write("in.csv", "\n".join(lines) + "\n")
    project.env["SAMOVAR_MEMORY"] = "4M"
    assert (
        run(project, csv_input("read", "in.csv", n="Integer", text="String"), mapping(), OUT, child=mapped()) == lines
    )


def test_a_failed_mapping_undoes_its_parent(warehouse):
    warehouse.execute("CREATE TABLE t (a VARCHAR(5) PRIMARY KEY)")
    child = mapped(table_output("again", "t"))
    log = run(warehouse, grid("rows", "a", ["x"]), table_output("load", "t"), mapping(), child=child, exit_code=1)
    assert "child.ktr" in log and "again" in log
    assert warehouse.query("SELECT count(*) FROM t") == [["0"]]


@pytest.mark.parametrize("copies", [1, 2])
def test_an_executors_failed_child_is_undone_alone(warehouse, copies):
    warehouse.execute(
        "CREATE TABLE source (a INTEGER); INSERT INTO source VALUES (1), (2), (3), (4);"
        "CREATE TABLE t (a INTEGER); CREATE TABLE u (a INTEGER PRIMARY KEY); INSERT INTO u VALUES (2);"
        "CREATE TABLE outcomes (errors INTEGER)"
    )
    warehouse.write("child.ktr", transformation(FROM_RESULT, table_output("first", "t"), table_output("second", "u")))
    read = step("read", "TableInput", connection="db", sql="SELECT a FROM source")
    main = transformation(read, executor(copies=copies, **OUTCOME), table_output("write", "outcomes"))
    warehouse.run("pan", f"-file={warehouse.write('main.ktr', main)}")
    assert warehouse.query("SELECT a FROM t ORDER BY a") == [["1"], ["3"], ["4"]]
    assert warehouse.query("SELECT errors FROM outcomes ORDER BY errors") == [["0"], ["0"], ["0"], ["1"]]


@pytest.mark.parametrize("kind", ["TransExecutor", "JobExecutor"])
def test_a_failed_parent_undoes_its_executors_children(warehouse, kind):
    warehouse.execute("CREATE TABLE t (a VARCHAR(5))")
    warehouse.write("child.kjb", job(sql("insert", "INSERT INTO t VALUES ('${A}')"), trace("trace")))
    child = transformation(FROM_RESULT, table_output("load", "t"), csv_output("trace", "trace.txt"))
    steps = grid("rows", "a", ["x"], ["y"]), executor(kind, {"A": "a"}, **OUTCOME)
    run(warehouse, *steps, table_output("write", "missing"), child=child, exit_code=1)
    assert warehouse.query("SELECT count(*) FROM t") == [["0"]]
    assert not (warehouse.folder / "trace.txt").exists()


def test_a_script_in_an_executors_job_sees_what_earlier_entries_wrote(project):
    project.write("child.kjb", job(trace("written"), shell("copy", "cp trace.txt copy.txt")))
    main = project.write("main.ktr", transformation(grid("rows", "a", ["x"]), executor("JobExecutor")))
    project.run("samovar", "run", "--dry-run", main, exit_code=1)
    assert not (project.folder / "trace.txt").exists()

    assert "SAMOVAR_EXECUTOR_COMMITS=Y" in project.run("pan", f"-file={main}", env={"SAMOVAR_EXECUTOR_COMMITS": "N"})
    assert not (project.folder / "copy.txt").exists()
    (project.folder / "trace.txt").unlink()
    project.run("pan", f"-file={main}")
    assert project.read("copy.txt") == "written\n"


def test_a_child_is_read_in_the_encoding_that_it_declares(project):
    child = transformation(grid("rows", "a", ["caf\u00e9 \u20ac"]), csv_output("write", "child.txt"))
    (project.folder / "child.ktr").write_bytes(f'<?xml version="1.0" encoding="windows-1252"?>{child}'.encode("cp1252"))
    project.run("pan", "-file", project.write("main.ktr", transformation(grid("rows", "a", ["x"]), executor())))
    assert project.read("child.txt") == "a\ncaf\u00e9 \u20ac\n"


def test_a_safe_stop_ends_only_the_executors_child(project):
    child = transformation(FROM_RESULT, step("stop", "Abort", row_threshold=0, abort_option="SAFE_STOP"))
    outcomes = run(project, grid("rows", "a", ["x"], ["y"]), executor(**OUTCOME), OUT, child=child)
    assert [int(errors) for errors in outcomes[1:]] == [0, 0]


def test_null_is_an_executors_group_of_its_own(project):
    count = step("count", "GroupBy", fields={"field": {"aggregate": "n", "subject": "a", "type": "COUNT_ANY"}})
    caller = executor(group_size=None, group_field="a", result_rows_target_step="write")
    rows = grid("rows", "a", ["x"], ["x"], [None], ["y"], ["y"], ["y"])
    counts = run(project, rows, caller, OUT, child=transformation(FROM_RESULT, count, TO_RESULT))
    assert [int(count) for count in counts[1:]] == [2, 1, 3]


def test_a_parameter_takes_its_fields_mask_only_from_a_full_group(project):
    rows = grid("rows", {"n": "Integer"}, [1], [2], [3], format="000")
    caller = executor(fields={"N": "n"}, group_size=2, result_rows_target_step="write")
    lines = run(project, rows, caller, OUT, child=transformation(variables("read", "N"), TO_RESULT))
    assert [line.strip() for line in lines] == ["N", "002", "3"]


def test_a_job_executors_file_names_have_kettles_length(project):
    project.write("child.ktr", transformation(FROM_RESULT, csv_output("keep", "kept.csv")))
    project.write("child.kjb", job(call("child.ktr")))
    caller = executor("JobExecutor", result_files_target_step="write", result_files_file_name_field="name")
    header, name = run(project, grid("rows", "a", ["x"]), caller, OUT)
    assert (header.strip(), name) == ("filename", f"file://{project.folder}/kept.csv".ljust(255))


def test_a_mapping_that_calls_itself_is_an_error(project):
    log = run(project, grid("rows", "a", ["x"]), mapping(), child=mapped(mapping()), exit_code=1)
    assert "nested more than 100 deep" in log


def inject(project, template, *sources, keys, exit_code=0, parameters=None, **options):
    """Gives the rows of the template's last step. `keys` maps `step.KEY` to `source.field`, or to `=constant`."""
    mappings = []
    for target, origin in keys.items():
        source, field = (None, origin[1:]) if origin.startswith("=") else origin.split(".")
        name, key = target.split(".")
        mappings.append(
            {"target_step_name": name, "target_attribute_key": key, "source_step": source, "source_field": field}
        )
    options = {"filename": "${DIR}/child.ktr", "source_step": template[-1]["name"]} | options
    hops = [(source["name"], "inject") for source in sources] + [("inject", "write")]
    steps = *sources, step("inject", "MetaInject", mappings={"mapping": mappings}, **options), OUT
    child = transformation(*template, parameters={"P": "default", "DIR": project.folder, "HOME_SITE": "default"})
    return run(project, *steps, child=child, hops=hops, exit_code=exit_code, parameters=parameters)


def test_injected_fields_replace_those_of_a_csv_input(project):
    project.write("in.csv", "a,b\n1,x\n")
    template = [csv_input("read", "in.csv", old="Date", older="Date", oldest="String")]
    keys = {"read.FIELD_NAME": "fields.name", "read.FIELD_TYPE": "fields.type", "read.BUFFERSIZE": "=1000"}
    fields = grid("fields", "name type", ["a", "Integer"], ["b", "String"])
    assert inject(project, template, fields, keys=keys) == ["a,b", "1,x"]


def test_an_injected_condition_replaces_the_filters(project):
    condition = "<condition><leftvalue>a</leftvalue><function>{}</function></condition>"
    present = {"condition": {"leftvalue": "a", "function": "IS NULL"}}
    template = [grid("rows", "a b", ["x", 1], [None, 2]), step("filter", "FilterRows", compare=present)]
    assert inject(project, template, keys={"filter.CONDITION": "=" + condition.format("IS NOT NULL")}) == ["a,b", "x,1"]
    assert "CONDITION" in inject(project, template, keys={"filter.CONDITION": "=a > 1"}, exit_code=1)


def test_an_injected_constant_applies_to_every_injected_file(project):
    for folder in "ab":
        project.write(f"{folder}/{folder}.csv", "")
        project.write(f"{folder}/other.txt", "")
    names = step("names", "SelectValues", fields={"field": {"name": "short_filename"}})
    folders = grid("folders", "name", ["${DIR}/a"], ["${DIR}/b"])
    keys = {"list.FILENAME": "folders.name", "list.FILEMASK": "=.*csv"}
    found = inject(project, [step("list", "GetFileNames"), names], folders, keys=keys)
    assert [name.strip() for name in found[1:]] == ["a.csv", "b.csv"]


def test_aggregates_and_types_are_injected_by_kettles_numbers(project):
    rows = grid("rows", {"n": "Integer"}, [1], [2], [6])
    aggregates = grid("aggregates", {"name": "String", "type": "Integer"}, ["sum", 1], ["mean", 2], ["most", 6])
    keys = {"group.AGGREGATEFIELD": "aggregates.name", "group.AGGREGATETYPE": "aggregates.type"}
    keys |= {"group.SUBJECTFIELD": "=n", "get.FIELDNAME": "=v", "get.VARIABLE": "= 07 "}
    keys |= {"get.FIELDTYPE": "=5", "get.TRIMTYPE": "=3"}
    result = inject(project, [rows, step("group", "MemoryGroupBy"), step("get", "GetVariable")], aggregates, keys=keys)
    assert [int(value) for value in result[1].split(",")] == [9, 3, 6, 7]


def test_an_injected_sort_ignores_case_unless_told(project):
    template = [grid("rows", "a", ["b"], ["C"], ["a"]), step("sort", "SortRows")]
    keys = {"sort.NAME": "keys.name", "sort.SORT_ASCENDING": "=true", "sort.SORT_SIZE_ROWS": "=5"}
    assert inject(project, template, grid("keys", "name", ["a"]), keys=keys) == ["a", "a", "b", "C"]


@pytest.mark.parametrize("warehouse", ["sqlite"], indirect=True)
def test_database_steps_are_injected(warehouse):
    warehouse.execute("CREATE TABLE t (k VARCHAR(5), v VARCHAR(5), w VARCHAR(5))")
    template = [step("read", "TableInput"), step("load", "TableOutput"), step("change", "InsertUpdate")]
    keys = {f"{each['name']}.CONNECTIONNAME": "=db" for each in template}
    keys |= {
        "read.SQL": "=SELECT 'x' AS a, 'new' AS b",
        "load.TARGET_TABLE": "=t",
        "load.SPECIFY_DATABASE_FIELDS": "=Y",
    }
    keys |= {"load.DATABASE_FIELDNAME": "=k", "load.STREAM_FIELDNAME": "=a"}
    keys |= {
        "change.TABLE_NAME": "=t",
        "change.KEY_LOOKUP": "=k",
        "change.KEY_STREAM": "=a",
        "change.KEY_CONDITION": "==",
    }
    keys |= {"change.UPDATE_LOOKUP": "values.name", "change.UPDATE_FLAG": "values.flag", "change.UPDATE_STREAM": "=b"}
    inject(warehouse, template, grid("values", {"name": "String", "flag": "Integer"}, ["v", 1], ["w", 0]), keys=keys)
    assert warehouse.query("SELECT k, v, coalesce(w, '-') FROM t") == [["x", "new", "-"]]


def test_a_key_that_the_step_lacks_is_an_error(project):
    log = inject(project, [grid("rows", "a", ["x"]), step("sort", "SortRows")], keys={"sort.NAM": "=a"}, exit_code=1)
    assert "'NAM'" in log and "'sort'" in log


@pytest.mark.parametrize("kind", ["Injector", "Dummy"])
def test_rows_stream_into_a_templates_step(project, kind):
    template = [step("first", kind), step("select", "SelectValues")]
    options = {"stream_source_step": "rows", "stream_target_step": "first", "target_file": "${DIR}/saved.ktr"}
    rows = grid("rows", "a b", ["x", "y"])
    assert inject(project, template, rows, keys={"select.FIELD_NAME": "=b"}, **options) == ["b", "y"]
    assert "<name>saved</name>" in project.read("saved.ktr")


def test_a_templates_parameter_takes_a_parameter_but_no_other_variable(project):
    with open(project.folder / "home/.kettle/kettle.properties", "a") as properties:
        properties.write("\nHOME_SITE=general\n")
    rows = inject(project, [variables("read", "P", "HOME_SITE")], keys={}, parameters={"P": "given"})
    assert rows[1].replace(" ", "") == "given,default"
