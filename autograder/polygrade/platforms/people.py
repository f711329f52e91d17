"""The columns of a sheet or roster that say who a row is about."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from polygrade.model.names import squashed
from polygrade.platforms.grid import Row
from polygrade.platforms.records import Enrolled

# Headings without case, spaces or punctuation, the most telling first.
IDS = (
    "canvasuserid", "id", "studentid", "userid", "identifier", "orgdefinedid", "username", "login",
    "loginid", "sisuserid", "sisloginid", "lmsuserid", "idnumber", "studentnumber", "studentno",
    "sid", "netid", "email", "emailaddress",
)  # fmt: skip
GROUPS = ("groupname", "group", "teamname", "team", "pair")
FULL_NAMES = ("fullname", "studentname", "name", "student")
GIVEN_NAMES = ("firstname", "givenname", "forename", "first")
FAMILY_NAMES = ("lastname", "familyname", "surname", "last")


class Header:
    def __init__(self, row: Row) -> None:
        self.row = row
        self.keys = [squashed(cell[:200]) for cell in row.cells]

    def find(self, *keys: str) -> int | None:
        """The column of the first of these headings that is there."""
        return next((self.keys.index(key) for key in keys if key in self.keys), None)

    def translated(self, meanings: Mapping[int, str]) -> "Header":
        cells = [meanings.get(index, cell) for index, cell in enumerate(self.row.cells)]
        header = Header(replace(self.row, cells=cells))
        header.row = self.row
        return header

    def people(self, rows: Iterable[Row], own_id: int | None) -> list[tuple[Row, Enrolled]]:
        """Who each row is about, leaving out rows with neither id nor name."""
        ids = [own_id, *(self.keys.index(key) for key in IDS if key in self.keys)]
        given, family = self.find(*GIVEN_NAMES), self.find(*FAMILY_NAMES)
        full = self.find(*FULL_NAMES)
        if given is None and family is None:
            names = [full]
        else:
            names = [full if given is None else given, full if family is None else family]
        heading = self.row.cell(own_id)
        people = []
        for row in rows:
            found = dict.fromkeys(filter(None, (row.cell(index).lstrip("#") for index in ids)))
            name = " ".join(" ".join(map(row.cell, names)).split())
            if any(map(str.isalnum, "".join([*found, name]))) and row.cell(own_id) != heading:
                people.append((row, Enrolled(tuple(found), name)))
        return people
