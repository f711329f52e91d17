"""Synthetic downloads and grade sheets in the form of each learning platform.

a, b = students(2)
download("moodle", [Upload(a, {"level1.ipynb": notebook})], tmp_path / "download.zip")
sheet("moodle", [a, b], tmp_path / "sheet.csv")
grades("moodle", filled_sheet_bytes)  # {1: "87.5", 2: ""}, by Student.number
"""

import csv
import io
import zipfile
from dataclasses import dataclass
from datetime import datetime

PLATFORMS = ("canvas", "moodle", "blackboard", "brightspace")
TITLE = "Level 1"


@dataclass(frozen=True)
class Student:
    number: int
    given: str
    family: str

    @property
    def name(self):
        return f"{self.given} {self.family}"

    @property
    def username(self):
        return f"student-{self.number:02}"

    @property
    def email(self):
        return f"{self.username}@example.org"

    def id(self, platform):
        """The id under which the platform's download knows the student."""
        offsets = {"canvas": 41_000, "moodle": 520_000, "brightspace": 63_000}
        return str(offsets[platform] + self.number) if platform in offsets else self.username


@dataclass(frozen=True)
class Upload:
    """One attempt. Only Canvas shows `late`; only Blackboard and Brightspace show `at`."""

    student: Student
    files: dict[str, bytes]
    at: datetime = datetime(2026, 9, 20, 22, 35)
    late: bool = False


def students(count):
    """Synthetic Student A, B, ... Z, AA, AB, ..."""

    def letters(number):
        return letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""

    return [Student(n, "Synthetic", f"Student {letters(n)}") for n in range(1, count + 1)]


def entries(platform, uploads, title=TITLE, flat=False):
    """A download's files by name. `flat` is the folderless form of Moodle and Brightspace."""
    if platform in ("canvas", "moodle"):  # these give only the last attempt
        uploads = {
            upload.student: upload for upload in sorted(uploads, key=lambda u: u.at)
        }.values()
    found = {}
    for upload in uploads:
        student, at = upload.student, upload.at
        who = student.id(platform)
        if platform == "canvas":
            name = "".join(filter(str.isalnum, student.family + student.given)).lower()
            prefix = f"{name}{'_LATE' if upload.late else ''}_{who}_"
        elif platform == "moodle":
            prefix = f"{student.name}_{who}_assignsubmission_file{'_' if flat else '/'}"
        elif platform == "blackboard":
            stem = f"{title}_{who}_attempt_{at:%Y-%m-%d-%H-%M-%S}"
            found[f"{stem}.txt"] = f"Name: {student.name} ({who})\nAssignment: {title}\n".encode()
            prefix = f"{stem}_"
        elif platform == "brightspace":
            when = f"{at:%b} {at.day}, {at.year} {at.hour % 12 or 12}{at:%M %p}"
            prefix = f"{who}-7700 - {student.name} - {when}{' - ' if flat else '/'}"
            found["index.html"] = b"<html></html>"
        else:
            prefix = f"{who}/"
        for file, content in upload.files.items():
            attachment = f"{900_000 + len(found)}_" if platform == "canvas" else ""
            found[prefix + attachment + file] = content
    return found


def write_zip(path, files, dated=None):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(
                zipfile.ZipInfo(name, dated.timetuple()[:6]) if dated else name, content
            )
    return path


def download(platform, uploads, path, title=TITLE, flat=False, dated=None):
    """Write the platform's zip. The platform "folder" gives a folder per student."""
    return write_zip(path, entries(platform, uploads, title, flat), dated)


def sheet_rows(platform, people, title=TITLE, maximum=100, cells=None):
    """The sheet's rows. `cells` gives what is already in the grade column, by student number."""
    cells = {person: (cells or {}).get(person.number, "") for person in people}
    if platform == "canvas":
        return [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
            + ["Essay (3001)", f"{title} (3002)", "Current Score"],
            ["    Points Possible", "", "", "", "", "20.00", f"{maximum:.2f}", "(read only)"],
        ] + [
            [f"{p.family}, {p.given}", p.id(platform), f"S{p.number:05}", p.username, "Section 1"]
            + ["17.50", cell, "87.50"]
            for p, cell in cells.items()
        ]
    if platform == "moodle":
        return [
            ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
            + ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
            + ["Feedback comments"]
        ] + [
            [f"Participant {p.id(platform)}", p.name, p.email, "Submitted for grading", cell]
            + [f"{maximum:.2f}", "Yes", "Sunday, 20 September 2026, 10:35 PM", "-", ""]
            for p, cell in cells.items()
        ]
    if platform == "blackboard":
        return [
            ["Last Name", "First Name", "Username", "Student ID", "Availability"]
            + ["Essay [Total Pts: 20 Score] |3001", f"{title} [Total Pts: {maximum} Score] |3002"]
        ] + [
            [p.family, p.given, p.username, f"S{p.number:05}", "Yes", "17.50", cell]
            for p, cell in cells.items()
        ]
    return [
        ["OrgDefinedId", "Username", "Last Name", "First Name"]
        + ["Essay Points Grade <Numeric MaxPoints:20>"]
        + [f"{title} Points Grade <Numeric MaxPoints:{maximum}>", "End-of-Line Indicator"]
    ] + [
        [f"#S{p.number:05}", f"#{p.username}", p.family, p.given, "17.5", cell, "#"]
        for p, cell in cells.items()
    ]


def to_bytes(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def sheet(platform, people, path, title=TITLE, maximum=100, cells=None):
    """Write the grade sheet as the platform does."""
    rows = sheet_rows(platform, people, title, maximum, cells)
    quoting = csv.QUOTE_ALL if platform == "blackboard" else csv.QUOTE_MINIMAL
    path.write_bytes(to_bytes(rows, "utf-8-sig", quoting=quoting))
    return path


def grades(platform, content):
    """The grade cells of a sheet that `sheet` wrote, by student number."""
    login, grade = {"canvas": (3, 6), "moodle": (2, 4), "blackboard": (2, 6)}.get(platform, (1, 5))
    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))[1:]
    return {
        int(row[login].partition("@")[0].rpartition("-")[2]): row[grade]
        for row in rows
        if row[login]
    }
