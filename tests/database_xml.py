"""Database steps and connections for tests, and a way to run a query through Samovar."""

from databases import PASSWORD, USER
from kettle_xml import csv_output, element, step, transformation


def table_input(name, sql, /, **options):
    return step(name, "TableInput", **({"connection": "db", "sql": sql} | options))


def execute_sql(name, sql, /, *arguments, **options):
    listed = {"argument": [{"name": argument} for argument in arguments]}
    usual = {"connection": "db", "sql": sql, "execute_each_row": bool(arguments), "arguments": listed}
    return step(name, "ExecSQL", **(usual | options))


def connection(engine, name, /, options=None, attributes=None, **settings):
    """Another connection to the project's database. `options` are those of the JDBC driver."""
    codes = {f"EXTRA_OPTION_{engine.kettle_type}.{key}": value for key, value in (options or {}).items()}
    listed = [{"code": code, "attribute": value} for code, value in (codes | (attributes or {})).items()]
    usual = {"name": name, "type": engine.kettle_type, "access": "Native", "server": "127.0.0.1", "port": engine.port}
    usual |= {"database": engine.address("db"), "username": USER, "password": PASSWORD}
    return element("connection", usual | {"attributes": {"attribute": listed}} | settings)


def run(project, *steps, connections="", info="", hops=None, errors=(), arguments=(), **how):
    """Runs the steps with pan, and gives the log. `connections` and `info` are XML to add."""
    xml = transformation(*steps, hops=hops, errors=errors).replace("</info>", f"{info}</info>{connections}")
    return project.run("pan", "-file", project.write("test.ktr", xml), *arguments, **how)


def rows_of(project, *steps, **how):
    """The lines that the last step gives, without the header."""
    writer = csv_output("Write", "rows.csv", header=False, separator="|")
    writer["file"]["fast_dump"] = True  # so that nothing is padded
    run(project, *steps, writer, **how)
    return project.read("rows.csv").splitlines()
