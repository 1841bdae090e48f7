"""What the keyed steps must do, a row at a time. A table is a list of dicts; `same` says when two codes are one key."""

from dataclasses import dataclass, field

START_OF_TIME, END_OF_TIME = "1900-01-01", "2199-12-31"


def exactly(a, b):
    return a == b


def ignoring_case(a, b):
    return (a and a.lower()) == (b and b.lower())


@dataclass
class Dimension:
    """The natural key is code and branch. city is versioned, phone overwritten and name punched through."""

    same: object
    next_key: int
    rows: list = field(default_factory=list)

    def versions_of(self, row):
        return [v for v in self.rows if self.same(v["code"], row["code"]) and v["branch"] == row["branch"]]

    def valid_at(self, row):
        return next((v for v in self.versions_of(row) if v["start"] <= row["day"] < v["end"]), None)

    def look_up(self, row):
        version = None if None in (row["code"], row["branch"]) else self.valid_at(row)
        return [version["sk"], version["city"]] if version else [0, None]

    def load(self, rows):
        first_new_key, revived = self.next_key, set()
        return [self.take(row, rows[n + 1 :], first_new_key, revived) for n, row in enumerate(rows)]

    def is_undone(self, row, later_rows, version):
        return any(
            finds(version, later, self.same, True) and (later["day"], later["city"]) == (row["day"], version["city"])
            for later in later_rows
        )

    def add(self, row, **details):
        self.rows.append({k: v for k, v in row.items() if k != "day"} | {"sk": self.next_key} | details)
        self.next_key += 1
        return self.rows[-1]

    def take(self, row, later_rows, first_new_key, revived_keys):
        versions, version, day = self.versions_of(row), self.valid_at(row), row["day"]
        if not versions:
            return self.add(row, version=1, start=START_OF_TIME, end=END_OF_TIME)["sk"]

        if version["city"] != row["city"]:
            earlier = [v for v in versions if v["sk"] < first_new_key and v["end"] == day and v["city"] == row["city"]]
            earlier = [v for v in earlier if day in (v["start"], version["start"])]
            is_replay = version["sk"] in revived_keys or self.is_undone(row, later_rows, version)
            if earlier and version["sk"] < first_new_key and is_replay:
                revived = max(earlier, key=lambda v: (v["start"], v["version"]))
                revived["end"], version["end"] = version["end"], day
                revived_keys.add(revived["sk"])
                version = revived
            else:
                number = max(v["version"] for v in versions if v["start"] <= day) + 1
                for later in versions:
                    later["version"] += later["start"] > day
                end, version["end"] = version["end"], day
                version = self.add(row, version=number, start=day, end=end)
        version["phone"] = row["phone"]
        for each in self.versions_of(row):
            each["name"] = row["name"]
        return version["sk"]


def finds(stored, row, same, null_finds_null=False):
    is_comparable = null_finds_null or None not in (row["code"], row["branch"])
    return is_comparable and same(stored["code"], row["code"]) and stored["branch"] == row["branch"]


def combine(table, row, same, next_key):
    """Gives the combination's key."""
    for stored in table:
        if finds(stored, row, same, null_finds_null=True):
            return stored["sk"]
    table.append({"sk": max([next_key] + [stored["sk"] + 1 for stored in table])} | row)
    return table[-1]["sk"]


def write(table, row, same, action, null_finds_null=False):
    """Inserts write all fields, and updates city and phone. Gives whether the row was accepted: a phone must not be
    negative. An update that finds nothing is accepted only if it is blind."""
    found = [stored for stored in table if finds(stored, row, same, null_finds_null)]
    is_valid = (row["phone"] or 0) >= 0
    if action == "insert" or (action == "upsert" and not found):
        if is_valid:
            table.append(dict(row))
        return is_valid
    if action == "delete":
        table[:] = [stored for stored in table if not finds(stored, row, same, null_finds_null)]
    elif action in ("upsert", "update", "blind update"):
        if not found:
            return action == "blind update"
        if not is_valid:
            return False
        for stored in found:
            stored.update(city=row["city"], phone=row["phone"])
    return True
