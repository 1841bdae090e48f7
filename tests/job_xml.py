"""Small entries and transformations from which the tests of jobs are built."""

from kettle_xml import entry, step, transformation


def trace(name, text=None):
    """Appends a line to trace.txt."""
    return entry(name, "WRITE_TO_FILE", filename="${DIR}/trace.txt", appendFile=True, content=f"{text or name}\n")


def shell(name, script, **options):
    return entry(name, "SHELL", insertScript=True, script=script, work_directory="${DIR}", **options)


def needs(file):
    """Fails with an error until that file exists."""
    return shell(f"needs {file}", f"test -e {file}")


def assign(name, scope="CURRENT_JOB", **values):
    fields = [{"variable_name": key, "variable_value": value, "variable_type": scope} for key, value in values.items()]
    return entry(name, "SET_VARIABLES", replacevars=True, fields={"field": fields})


def equals(name, variable, value):
    return entry(name, "SIMPLE_EVAL", valuetype="variable", variablename=variable, comparevalue=value)


def call(file, *, name=None, each_row=None, **options):
    """Runs a job or transformation. `each_row` maps its parameters to fields."""
    if each_row is not None:
        passed = [{"name": parameter, "stream_name": field} for parameter, field in each_row.items()]
        options |= {"exec_per_row": True, "parameters": {"parameter": passed}}
    return entry(name or file, "JOB" if file.endswith(".kjb") else "TRANS", filename=f"${{DIR}}/{file}", **options)


def sql(name, text):
    return entry(name, "SQL", sql=text, useVariableSubstitution="T", connection="db")


def numbers(count):
    """Puts rows with n from 1 to `count` in the result."""
    return transformation(
        step("rows", "RowGenerator", limit=count),
        step("number", "Sequence", valuename="n", use_counter=True, start_at=1, increment_by=1, max_value=10**9),
        step("result", "RowsToResult"),
    )
