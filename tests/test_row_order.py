"""Sorts, groups, joins and lookups against plain models, on seeded random rows, in memory and spilling."""

import csv
import random
import statistics
from itertools import groupby, product, zip_longest

import pytest

from kettle_xml import csv_input, csv_output, step, transformation

TYPES = {"word": "String", "key": "Integer", "amount": "Integer", "line": "Integer"}
WORD, KEY, AMOUNT, LINE = range(4)
SETTINGS = {
    "roomy": {},
    "spilling": {"SAMOVAR_MEMORY": "16k", "SAMOVAR_BATCH_ROWS": "37"},
    "tiny batches": {"SAMOVAR_BATCH_ROWS": "3", "SAMOVAR_THREADS": "1"},
}


def random_rows(seed, count=1500, keys=400):
    """A fifth of the rows share one key, so that a group spans many batches."""
    rng = random.Random(seed)
    words = [
        None,
        "ash",
        "Ash",
        "ASH",
        "ash tree",
        "élm",
        "Élm",
        "a long shared beginning 1",
        "a long shared beginning 2",
    ]
    return [
        (
            rng.choice(words),
            7 if rng.random() < 0.2 else rng.choice([None, *rng.sample(range(-keys // 2, keys // 2), 30)]),
            rng.choice([None, rng.randrange(5), rng.randrange(-1000, 1000)]),
            line,
        )
        for line in range(count)
    ]


def rank(value):
    return (value is not None, value)


def by(*indexes):
    return lambda row: [rank(row[index]) for index in indexes]


def groups(rows, key):
    return [list(group) for _, group in groupby(sorted(rows, key=key), key)]


def named(*names):
    return {"field": [{"name": name} for name in names]}


def sort_step(name, *fields, **options):
    declared = [{"ascending": True} | ({"name": field} if isinstance(field, str) else field) for field in fields]
    return step(name, "SortRows", fields={"field": declared}, **options)


def cells(rows):
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


@pytest.fixture(params=SETTINGS)
def run(request, project):
    """Gives the rows that the last step puts. Each keyword is an input; without `hops`, all form a chain."""

    def run_steps(*steps, hops=None, env=None, exit_code=0, **inputs):
        for name, rows in inputs.items():
            project.write(f"{name}.csv", "".join(",".join(row) + "\n" for row in cells([TYPES, *rows])))
        readers = [csv_input(name, f"{name}.csv", **TYPES) for name in inputs]
        hops = hops and [*hops, (steps[-1]["name"], "Write")]
        project.write("main.ktr", transformation(*readers, *steps, csv_output("Write", "out.csv"), hops=hops))
        log = project.run("pan", "-file=main.ktr", env=SETTINGS[request.param] | (env or {}), exit_code=exit_code)
        return log if exit_code else list(csv.reader(project.read("out.csv").splitlines()))[1:]

    return run_steps


def test_sort_is_stable_and_obeys_each_fields_order(run):
    rows = random_rows(1)
    expected = sorted(sorted(rows, key=by(KEY), reverse=True), key=lambda row: (row[WORD] or "").lower())
    sort = sort_step("Sort", {"name": "word", "case_sensitive": False}, {"name": "key", "ascending": False})
    assert run(sort, rows=rows) == cells(expected)


def test_sort_keeps_the_first_row_of_each_key(run):
    rows = random_rows(2)
    expected = [group[0] for group in groups(rows, by(KEY))]
    assert run(sort_step("Sort", "key", unique_rows=True), rows=rows) == cells(expected)


def test_presorted_fields_sort_each_run_by_itself(run):
    rows = sorted(random_rows(3), key=by(KEY), reverse=True)
    expected = [row for _, group in groupby(rows, by(KEY)) for row in sorted(group, key=by(AMOUNT))]
    assert run(sort_step("Sort", {"name": "key", "presorted": True}, "amount"), rows=rows) == cells(expected)


AGGREGATES = {
    "COUNT_ALL": len,
    "SUM": lambda values: sum(values) if values else None,
    "AVERAGE": lambda values: int(sum(values) / len(values)) if values else None,
    "MIN": lambda values: min(values, default=None),
    "MAX": lambda values: max(values, default=None),
    "FIRST": lambda values: values[0] if values else None,
    "LAST": lambda values: values[-1] if values else None,
    "MEDIAN": lambda values: float(statistics.median(values)) if values else None,
    "CONCAT_COMMA": lambda values: ", ".join(map(str, values)),
    "COUNT_DISTINCT": lambda values: len(set(values)),
}


def group_step(kind, *keys, functions=AGGREGATES, **options):
    fields = [{"aggregate": function, "subject": "amount", "type": function} for function in functions]
    return step("Group", kind, group=named(*keys), fields={"field": fields}, **options)


@pytest.mark.parametrize("way", ["sort taken over", "sorted", "merged", "in memory"])
def test_every_way_to_group_gives_the_same(run, way):
    rows = random_rows(4)
    expected = []
    for group in groups(rows, by(KEY, WORD)):
        values = [row[AMOUNT] for row in group if row[AMOUNT] is not None]
        *totals, distinct = (function(values) for function in AGGREGATES.values())
        expected.append([group[0][KEY], group[0][WORD], *totals, distinct if values or way == "in memory" else None])
    before = {
        "sort taken over": [sort_step("Sort", "key", "word")],
        "sorted": [sort_step("Sort", "key", "word"), step("Between", "Dummy")],
    }.get(way, [])
    group = group_step("MemoryGroupBy" if way == "in memory" else "GroupBy", "key", "word")
    env = {"SAMOVAR_REPEATED_GROUPS": "merge"} if way == "merged" else {}
    assert run(*before, group, rows=rows, env=env) == cells(expected)


@pytest.mark.parametrize("between", [[], [step("Between", "Dummy")]])
def test_groups_follow_the_case_and_direction_of_the_sort(run, between):
    rows = random_rows(5, keys=40)
    ordered = sorted(groups(rows, lambda row: (rank(row[KEY]), (row[WORD] or "").lower())), key=lambda g: by(KEY)(g[0]))
    ordered.sort(key=lambda group: (group[0][WORD] or "").lower(), reverse=True)
    sort = sort_step("Sort", {"name": "word", "case_sensitive": False, "ascending": False}, "key")
    result = run(sort, *between, group_step("GroupBy", "key", "word", functions=["COUNT_ANY"]), rows=rows)
    assert result == cells((group[-1][KEY], group[-1][WORD], len(group)) for group in ordered)


def test_all_rows_get_their_groups_totals(run):
    rows = sorted(random_rows(6), key=by(KEY))
    expected = []
    for group in groups(rows, by(KEY)):
        amounts = [row[AMOUNT] for row in group]
        totals = [AGGREGATES["SUM"]([a for a in amounts[:n] if a is not None]) for n in range(1, len(group) + 1)]
        expected += [(*row, totals[-1], totals[n], n + 1) for n, row in enumerate(group)]
    options = {"all_rows": True, "add_linenr": True, "linenr_fieldname": "n"}
    assert run(group_step("GroupBy", "key", functions=["SUM", "CUM_SUM"], **options), rows=rows) == cells(expected)


def test_the_first_group_to_come_back_stops_the_run(run):
    keys = random.Random(7).sample(range(5000), 1500)
    rows = [("a", key, 1, 0) for key in keys]
    unique = step("Unique", "Unique", fields=named("key"))
    assert run(unique, rows=rows) == cells(rows)
    log = run(unique, rows=[*rows, rows[900], rows[3]], exit_code=1)
    assert f"key = '{keys[900]}'" in log.replace('"', "'")
    assert "row 1501" in log.replace(",", "")
    assert "SAMOVAR_REPEATED_GROUPS=merge" in log and "SAMOVAR_REPEATED_GROUPS=consecutive" in log


def test_hash_set_keeps_first_rows_in_their_order(run):
    rows = random_rows(8)
    expected = sorted((group[0] for group in groups(rows, by(KEY, WORD))), key=by(LINE))
    assert run(step("Unique", "UniqueRowsByHashSet", fields=named("key", "word")), rows=rows) == cells(expected)


def test_lookup_finds_the_last_row_with_the_key(run):
    rows, lookup = random_rows(9), random_rows(10, count=1000)
    found = {(row[KEY], row[WORD]): row[LINE] for row in lookup}
    keys = [{"name": name, "field": name} for name in ("key", "word")]
    value = {"name": "line", "rename": "found", "default": -1, "type": "Integer"}
    look = step("Look", "StreamLookup", lookup={"key": keys, "value": value}, **{"from": "lookup"})
    result = run(look, rows=rows, lookup=lookup, hops=[("rows", "Look"), ("lookup", "Look")])
    assert result == cells((*row, found.get((row[KEY], row[WORD]), -1)) for row in rows)


def runs_by_key(*inputs):
    keys = sorted({row[KEY] for rows in inputs for row in rows}, key=rank)
    return [[[row for row in rows if row[KEY] == key] for rows in inputs] for key in keys]


def run_merge(run, kind, way, left, right, first, second, **options):
    """The inputs are shuffled, in order, or come from Sort rows steps."""
    if way == "in order":
        left, right = sorted(left, key=by(KEY)), sorted(right, key=by(KEY))
    sorts = [sort_step(f"Sort {side}", "key") for side in ("left", "right") if way == "from sorts"]
    sources = [sort["name"] for sort in sorts] or ["left", "right"]
    hops = [(source, "Merge") for source in sources] + [(sort["name"][5:], sort["name"]) for sort in sorts]
    merge = step("Merge", kind, **dict(zip((first, second), sources, strict=True)), **options)
    return run(*sorts, merge, left=left, right=right, hops=hops)


@pytest.mark.parametrize("way", ["shuffled", "in order", "from sorts"])
def test_merge_join_is_right_in_any_order(run, way):
    left, right = random_rows(11, count=200), random_rows(12, count=400)
    nulls = [(None,) * len(TYPES)]
    expected = [a + b for ours, theirs in runs_by_key(left, right) for a, b in product(ours or nulls, theirs or nulls)]
    options = {"join_type": "FULL OUTER", "keys_1": {"key": "key"}, "keys_2": {"key": "key"}}
    assert run_merge(run, "MergeJoin", way, left, right, "step1", "step2", **options) == cells(expected)


def test_multiway_join_varies_its_first_input_fastest(run):
    left, right = random_rows(13, count=200), random_rows(14, count=200)
    expected = [a + b for ours, theirs in runs_by_key(left, right) for b, a in product(theirs, ours)]
    options = {"join_type": "INNER", "number_input": 2, "keys": {"key": ["key", "key"]}}
    assert run_merge(run, "MultiwayMergeJoin", "shuffled", left, right, "step0", "step1", **options) == cells(expected)


DIFF = {"flag_field": "flag", "keys": {"key": "key"}, "values": {"value": "amount"}}


def flagged(old, new):
    if old is None or new is None:
        return (*new, "new") if new else (*old, "deleted")
    return (*new, "identical" if old[AMOUNT] == new[AMOUNT] else "changed")


@pytest.mark.parametrize("way", ["shuffled", "in order", "from sorts"])
def test_merge_rows_is_right_in_any_order(run, way):
    old, new = random_rows(15), random_rows(16)
    expected = [flagged(*pair) for runs in runs_by_key(old, new) for pair in zip_longest(*runs)]
    assert run_merge(run, "MergeRows", way, old, new, "reference", "compare", **DIFF) == cells(expected)


def test_unsorted_inputs_that_kettle_merges_rightly_keep_their_order(run):
    rows = [("a", key, 1, 0) for key in random.Random(17).sample(range(5000), 1000)]
    result = run_merge(run, "MergeRows", "shuffled", rows, rows, "reference", "compare", **DIFF)
    assert result == cells((*row, "identical") for row in rows)


def test_join_rows_keeps_the_order_of_nested_loops(run):
    left, right = random_rows(18, count=20), random_rows(19, count=300)
    test = {"condition": {"leftvalue": "key", "function": "=", "rightvalue": "key_1"}}
    join = step("Join", "JoinRows", main="left", compare=test)
    result = run(join, left=left, right=right, hops=[("right", "Join"), ("left", "Join")])
    assert result == cells(a + b for a, b in product(left, right) if a[KEY] == b[KEY])


def test_lead_and_lag_stay_within_the_group(run):
    rows = sorted(random_rows(20), key=by(KEY))
    expected = [
        (*row, group[n + 5][LINE] if n + 5 < len(group) else None, group[n - 2][LINE] if n >= 2 else None)
        for group in groups(rows, by(KEY))
        for n, row in enumerate(group)
    ]
    fields = [{"aggregate": f, "subject": "line", "type": f, "valuefield": n} for f, n in (("LEAD", 5), ("LAG", 2))]
    query = step("Query", "AnalyticQuery", group=named("key"), fields={"field": fields})
    assert run(query, rows=rows) == cells(expected)
