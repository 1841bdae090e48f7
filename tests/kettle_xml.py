"""Writes Kettle's XML from Python values: a dict is elements, a list repeats its element, a bool is Y or N."""

from itertools import pairwise
from xml.sax.saxutils import escape


def element(tag, value):
    if isinstance(value, list):
        return "".join(element(tag, item) for item in value)
    if isinstance(value, dict):
        content = "".join(element(name, item) for name, item in value.items())
    elif isinstance(value, bool):
        content = "Y" if value else "N"
    else:
        content = "" if value is None else escape(str(value))
    return f"<{tag}>{content}</{tag}>"


def step(name, kind, /, **options):
    return {"name": name, "type": kind, "GUI": {"draw": True}} | options


def transformation(*steps, hops=None, errors=(), parameters=None):
    """The steps form a chain, unless `hops` lists pairs of names. `errors` holds <error> elements."""
    hops = pairwise(each["name"] for each in steps) if hops is None else hops
    declared = [{"name": name, "default_value": value} for name, value in (parameters or {}).items()]
    return element(
        "transformation",
        {
            "info": {"name": "test", "parameters": {"parameter": declared}},
            "order": {"hop": [{"from": source, "to": target, "enabled": True} for source, target in hops]},
            "step": list(steps),
            "step_error_handling": {"error": [{"is_enabled": True} | error for error in errors]},
        },
    )


def csv_input(name, file, /, **types):
    """Reads `${DIR}/file`, which has a header. Dates are yyyy-MM-dd."""
    fields = [
        {"name": field, "type": kind, "format": {"Date": "yyyy-MM-dd", "Integer": "#"}.get(kind)}
        for field, kind in types.items()
    ]
    options = {"separator": ",", "enclosure": '"', "header": True, "encoding": "UTF-8", "fields": {"field": fields}}
    return step(name, "CsvInput", filename=f"${{DIR}}/{file}", **options)


def csv_output(name, file, /, **options):
    """Writes all fields to `${DIR}/file`, with a header."""
    layout = {"separator": ",", "enclosure": '"', "enclosure_fix_disabled": False, "header": True, "format": "UNIX"}
    return step(name, "TextFileOutput", file={"name": f"${{DIR}}/{file}"}, encoding="UTF-8", **(layout | options))


def table_output(name, table, /, **options):
    return step(name, "TableOutput", connection="db", table=table, commit=1000, **options)


def entry(name, kind, /, **options):
    return {"name": name, "type": kind, "draw": True, "nr": 0} | options


def job(*entries, hops=None, parameters=None, start=None):
    """Start and the entries form a chain of success hops, unless `hops` lists (from, to, when).

    `when` is True, False, or None for always; `start` holds options of the Start entry.
    """
    entries = [entry("Start", "SPECIAL", start=True, **(start or {})), *entries]
    if hops is None:
        hops = [(source, target, True) for source, target in pairwise(each["name"] for each in entries)]
    declared = [{"name": name, "default_value": value} for name, value in (parameters or {}).items()]
    links = [
        {"from": a, "to": b, "enabled": True, "evaluation": bool(when), "unconditional": when is None or a == "Start"}
        for a, b, when in hops
    ]
    return element(
        "job",
        {"name": "test", "parameters": {"parameter": declared}, "entries": {"entry": entries}, "hops": {"hop": links}},
    )
