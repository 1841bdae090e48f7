"""No graph hangs, and its rows do not depend on batches, threads or spilling."""

import random

import pytest

from kettle_xml import csv_input, csv_output, step, transformation

ROWS = 300


def random_graph(rng):
    """Steps that split and rejoin one stream, and the ids that the last must get, in order, by a plain model."""
    steps, hops, sources = [csv_input("s0", "in.csv", id="Integer")], [], {0: []}
    count = rng.randint(4, 9)
    for i in range(1, count):
        sources[i] = rng.sample(range(i), min(i, rng.randint(1, 3)))
        steps.append(step(f"s{i}", rng.choice(["Dummy", "Dummy", "BlockingStep"]), pass_all_rows=True))
    sources[count] = [i for i in range(count) if not any(i in each for each in sources.values())]
    steps.append(csv_output(f"s{count}", "out.csv"))
    hops = [(source, target) for target, each in sources.items() for source in each]

    on_hop = {}
    for i, each in enumerate(steps):
        rows = [row for source in sources[i] for row in on_hop[source, i]] if i else list(range(ROWS))
        targets = [target for source, target in hops if source == i]
        each["distribute"] = rng.random() < 0.6
        for turn, target in enumerate(targets):
            on_hop[i, target] = rows[turn :: len(targets)] if each["distribute"] else rows
    return transformation(*steps, hops=[(f"s{a}", f"s{b}") for a, b in hops]), rows


@pytest.mark.parametrize("seed", range(25))
def test_random_graphs_agree_with_a_model(project, seed):
    text, expected = random_graph(random.Random(seed))
    project.write("in.csv", "id\n" + "".join(f"{i}\n" for i in range(ROWS)))
    file = project.write("graph.ktr", text)
    for batch_rows, threads, memory in [("8192", "1", "1G"), ("1", "4", "1K"), ("7", "2", "1G")]:
        settings = {"SAMOVAR_BATCH_ROWS": batch_rows, "SAMOVAR_THREADS": threads, "SAMOVAR_MEMORY": memory}
        project.run("pan", "-file", file, env=settings)
        assert project.read("out.csv").split()[1:] == list(map(str, expected))


def test_waiting_for_a_later_step_is_an_error(project):
    project.write("in.csv", "id\n1\n")
    wait = step("Wait", "BlockUntilStepsFinish", steps={"step": {"name": "Last", "CopyNr": 0}})
    text = transformation(csv_input("Read", "in.csv", id="Integer"), wait, step("Next", "Dummy"), step("Last", "Dummy"))
    assert "Kettle would hang" in project.run("pan", "-file", project.write("wait.ktr", text), exit_code=1)


def test_a_loop_of_hops_is_refused(project):
    text = transformation(step("A", "Dummy"), step("B", "Dummy"), hops=[("A", "B"), ("B", "A")])
    assert "form a loop" in project.run("pan", "-file", project.write("loop.ktr", text), exit_code=3)


def test_every_copy_of_a_lookup_gets_all_its_rows(project):
    project.write("in.csv", "id\n1\n2\n3\n4\n")
    project.write("names.csv", "id,name\n2,b\n1,a\n4,d\n3,c\n")
    lookup = {"key": {"name": "id", "field": "id"}, "value": {"name": "name", "rename": "name", "type": "String"}}
    steps = [
        csv_input("Read", "in.csv", id="Integer"),
        csv_input("Names", "names.csv", id="Integer", name="String"),
        step("Find", "StreamLookup", copies=2, lookup=lookup, **{"from": "Names"}),
        csv_output("Write", "out.csv"),
    ]
    text = transformation(*steps, hops=[("Read", "Find"), ("Names", "Find"), ("Find", "Write")])
    project.run("pan", "-file", project.write("lookup.ktr", text))
    assert sorted(project.read("out.csv").split()[1:]) == ["1,a", "2,b", "3,c", "4,d"]


def unlike_streams(project, **second):
    sort = step("Sort", "SortRows", fields={"field": {"name": "id", "ascending": True}})
    steps = [csv_input("A", "a.csv", id="Integer", name="String"), csv_input("B", "b.csv", **second), sort]
    hops = [("A", "Sort"), ("B", "Sort"), ("Sort", "Write")]
    project.write("a.csv", "id,name\n2,b\n")
    return project.write("meet.ktr", transformation(*steps, csv_output("Write", "out.csv"), hops=hops))


def test_streams_with_the_same_fields_in_another_order_meet_by_name(project):
    project.write("b.csv", "name,id\na,1\n")
    file = unlike_streams(project, name="String", id="Integer")
    project.run("pan", "-file", file)
    assert project.read("out.csv") == "id,name\n1,a\n2,b\n"
    assert "unlike rows" in project.run("pan", "-file", file, "-safemode", exit_code=1)


def test_streams_whose_types_clash_are_an_error(project):
    project.write("b.csv", "id,name\nx,a\n")
    log = project.run("pan", "-file", unlike_streams(project, id="String", name="String"), exit_code=1)
    assert "step 'Sort', row 2, field 'id': its hops bring unlike rows" in log
