"""Options of the file entries that no recorded case shows, and their differences from Kettle."""

import zipfile

import pytest

from kettle_xml import csv_input, element, step, transformation


def run(project, *entries, exit_code=0):
    """Runs a job in which each entry, a type and its options, follows the success of the last."""
    listed = [{"name": "0", "type": "SPECIAL", "start": True}]
    listed += [{"name": str(n), "type": kind} | options for n, (kind, options) in enumerate(entries, 1)]
    hops = [
        {"from": str(n), "to": str(n + 1), "enabled": True, "evaluation": True, "unconditional": n == 0}
        for n in range(len(entries))
    ]
    job = element("job", {"name": "test", "entries": {"entry": listed}, "hops": {"hop": hops}})
    return project.run("kitchen", f"-file={project.write('main.kjb', job)}", exit_code=exit_code)


def tree(project, folder):
    root = project.folder / folder
    return {str(path.relative_to(root)): path.read_text() for path in root.rglob("*") if path.is_file()}


def transfer(source, destination, **options):
    line = {"source_filefolder": source, "destination_filefolder": destination}
    return {"fields": {"field": line}, "create_destination_folder": True, "include_subfolders": True} | options


def rows_from(project, text):
    """An entry that makes result rows of a CSV text."""
    project.write("rows.csv", text)
    read = csv_input("read", "rows.csv", **dict.fromkeys(text.splitlines()[0].split(","), "String"))
    project.write("rows.ktr", transformation(read, step("result", "RowsToResult")))
    return "TRANS", {"specification_method": "filename", "filename": "${DIR}/rows.ktr"}


def pack(project, **members):
    with zipfile.ZipFile(project.folder / "in.zip", "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return project.folder / "in.zip"


def test_move_creates_subfolders_and_leaves_linked_ones(project):
    project.write("in/sub/a", "1")
    project.write("other/b", "2")
    (project.folder / "in/link").symlink_to(project.folder / "other")
    run(project, ("MOVE_FILES", transfer("in", "out")))
    assert (tree(project, "out"), tree(project, "other")) == ({"sub/a": "1"}, {"b": "2"})


def test_move_aside_under_a_dated_name(project):
    project.write("in/a.txt", "new")
    project.write("out/a.txt", "old")
    aside = {"destinationFolder": "aside", "create_move_to_folder": True, "AddMovedDateBeforeExtension": True}
    dated = {"SpecifyMoveFormat": True, "moved_date_time_format": "'-late'"}
    run(project, ("MOVE_FILES", transfer("in", "out", iffileexists="move_file", **aside, **dated)))
    assert [tree(project, name) for name in ("in", "out", "aside")] == [{}, {"a.txt": "old"}, {"a-late.txt": "new"}]


def test_copying_a_file_onto_itself_does_not_lose_it(project):
    project.write("in/a", "1")
    options = transfer("EMPTY_SOURCE_URL-0-in", "EMPTY_DEST_URL-0-in", overwrite_files=True, remove_source_files=True)
    run(project, ("COPY_FILES", options))
    assert tree(project, "in") == {"a": "1"}


def test_copying_to_a_file_where_a_folder_is_meant(project):
    project.write("a", "1")
    project.write("b", "2")
    assert "a file has that name" in run(project, ("COPY_FILES", transfer("a", "b")), exit_code=1)


def test_delete_files_leaves_linked_folders(project):
    project.write("in/sub/a", "1")
    project.write("other/b", "2")
    (project.folder / "in/link").symlink_to(project.folder / "other")
    run(project, ("DELETE_FILES", {"include_subfolders": True, "fields": {"field": {"name": "in"}}}))
    assert (tree(project, "in/sub"), tree(project, "other")) == ({}, {"b": "2"})


def test_delete_files_needs_a_wildcard_field(project):
    project.write("in/a", "1")
    log = run(project, rows_from(project, "name\nin\n"), ("DELETE_FILES", {"arg_from_previous": True}), exit_code=1)
    assert "two fields" in log
    assert tree(project, "in") == {"a": "1"}


def test_zip_appends_the_files_that_rows_name(project):
    project.write("in/sub/a", "1")
    archive = pack(project, old="0")
    options = {"isfromprevious": True, "ifzipfileexists": 1, "afterzip": 1, "stored_source_path_depth": "2 : sub/a"}
    run(project, rows_from(project, "source,take,leave,zip\nin/sub/a,,,in.zip\n"), ("ZIP_FILE", options))
    with zipfile.ZipFile(archive) as packed:
        assert {name: packed.read(name) for name in packed.namelist()} == {"old": b"0", "sub/a": b"1"}
    assert tree(project, "in") == {}


UNZIP = {"zipfilename": "in.zip", "targetdirectory": "out/inner", "createfolder": True, "afterunzip": 1}


@pytest.mark.parametrize("name", ["../escaped", "sub/../../escaped", "..\\escaped"])
def test_unzip_stays_inside_its_folder(project, name):
    archive = pack(project, **{name: "1"})
    assert "outside the target folder" in run(project, ("UNZIP", UNZIP), exit_code=1)
    assert tree(project, "out") == {}
    assert archive.exists()


def test_unzip_leaves_no_half_of_a_damaged_file(project):
    archive = pack(project, a="sound")
    archive.write_bytes(archive.read_bytes().replace(b"sound", b"wrong"))
    run(project, ("UNZIP", UNZIP), exit_code=1)
    assert tree(project, "out") == {}
    assert archive.exists()


def test_unzip_under_a_unique_name_keeps_both(project):
    pack(project, a="new")
    project.write("out/inner/a", "old")
    run(project, ("UNZIP", UNZIP | {"iffileexists": "UNIQ"}))
    assert sorted(tree(project, "out").values()) == ["new", "old"]
