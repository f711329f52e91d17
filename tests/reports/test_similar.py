"""The command, on a plain course in text processing. Every answer here is synthetic."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from browser import browser  # noqa: F401
from courses import (
    PLAIN,
    answer_cell,
    cell,
    graded_cell,
    plain_course,
    polygrade,
    solved,
    written_cell,
)

REFERENCE = {
    "commonest": """def commonest(text):
    tally = {}
    for token in text.lower().split():  # case must not split one word in two
        tally[token.strip(".,")] = tally.get(token.strip(".,"), 0) + 1
    ranking = sorted(tally.items(), key=lambda entry: (-entry[1], entry[0]))
    return ranking[0][0]  # ties go to the word that comes first in a dictionary""",
    "lengths": """sizes = [len(clause.split()) for clause in story.split(".") if clause.strip()]
longest = max(sizes)  # the empty piece after the last full stop is no sentence""",
}
OWN = {
    "own-1": (
        "def commonest(text):\n    from collections import Counter\n"
        "    return Counter(text.lower().split()).most_common(1)[0][0]",
        'longest = max(len(s.split()) for s in story.split("."))',
        "Short words do the grammar, so every sentence needs some of them.",
    ),
    "own-2": (
        "def commonest(text):\n    words = text.lower().split()\n"
        "    return max(words, key=words.count)",
        'longest = max(len(part.split()) for part in story.split("."))',
        "Because speakers save effort on whatever they have to say most often.",
    ),
    "own-3": (
        "def commonest(text)\n    words = text.lower().split(\n    return words[0]",
        "%time longest = 4",
        "YOUR ANSWER HERE",
    ),
}
SOURCE = (
    """def commonest(text):
    words = sorted(text.casefold().replace(",", " ").split())
    best, record, run = "", 0, 1
    for i in range(1, len(words)):
        run = run + 1 if words[i] == words[i - 1] else 1
        if run > record:
            best, record = words[i], run
    return best""",
    """%matplotlib inline
spaces = []
for piece in story.rstrip(".").split(". "):
    spaces.append(piece.count(" ") + 1)
longest = sorted(spaces)[::-1][0]""",
    "A language is like a toolbox in which the hammer wears out first. "
    "Handles that are gripped every day get rubbed down until hardly a syllable is left.",
)
DISGUISED = (
    """def commonest(text):
    streak = 1
    top = 0
    winner = ""
    cleaned = text.casefold().replace(",", " ")
    tokens = sorted(cleaned.split())
    print("</pre><script>document.title = 'ran'</script>")
    k = 1
    while k < len(tokens):
        streak = 1 + streak if tokens[k - 1] == tokens[k] else 1
        if top < streak:
            top = streak
            winner = tokens[k]
        k += 1
    return winner""",
    """parts = story.rstrip(".").split(". ")
ordered = sorted([1 + p.count(" ") for p in parts])
longest = ordered[::-1][0]""",
    "Handles that are gripped every day get *worn* down until hardly a syllable is left. "
    "A language is like a toolbox in which the hammer wears out first &lt;img src=x&gt;.",
)


def text_course(folder):
    script = f"### BEGIN SOLUTION\n{REFERENCE['lengths']}\n### END SOLUTION"
    cells = [
        cell('story = "The cat sat. The dog ran far away. So."', grade_id="setup", locked=True),
        answer_cell("commonest", REFERENCE["commonest"]),
        graded_cell("commonest", 'assert commonest("b a B") == "b"'),
        cell(script, grade_id="lengths_answer", solution=True),
        graded_cell("lengths", "assert longest == 5"),
        graded_cell("lengths_again", "assert longest > 0"),
        cell("Why are the commonest words short?", "markdown"),
        written_cell("why"),
    ]
    return plain_course(folder, cells)


def hand_in(course, answers):
    blank = solved(course, PLAIN)
    for student, (function, script, why) in answers.items():
        blank["why"]["source"] = why
        blank.answer("commonest", function).answer("lengths", script)
        blank.save(course / "submitted" / student / PLAIN)


def rows(course):
    return json.loads(polygrade(course, "similar", PLAIN, "--json").stdout)


def report(course):
    return (course / "reports" / f"{PLAIN}.html").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = text_course(tmp_path_factory.mktemp("similar") / "course")
    pasted = (*REFERENCE.values(), "They are used the most.")
    hand_in(course, OWN | {"alike-1": SOURCE, "alike-2": DISGUISED, "pasted": pasted})
    polygrade(course, "grade")
    return course


@pytest.fixture
def text(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


def test_it_lists_the_disguised_copy_and_changes_nothing_that_students_get(text):
    def published():
        return [p.read_bytes() for p in (text / "grades.csv", *text.glob("feedback/*/*/*"))]

    before = published()
    (row,) = rows(text)
    assert row["students"] == ["alike-1", "alike-2"]
    assert sorted(row["evidence"]) == [
        "In commonest, both take the same steps (in no other submission).",
        "In lengths, both take the same steps (in no other submission).",
        "In why, the written answers share unusual wording.",
    ]
    assert published() == before
    said = polygrade(text, "similar", PLAIN).stdout
    assert f"alike-1 and alike-2: score {row['score']:g}" in said
    assert "matches the reference answers (1):\n  pasted: " in said


def test_the_report_names_the_command_then_links_then_says_that_it_is_out_of_date(text):
    link, stale = f'href="{PLAIN}-similar.html"', "after it was made"
    assert f"polygrade similar {PLAIN}" in report(text) and link not in report(text)
    rows(text)
    assert link in report(text)
    polygrade(text, "grade")
    assert link in report(text) and stale not in report(text)
    hand_in(text, {"late": OWN["own-1"]})
    polygrade(text, "grade")
    assert link in report(text) and stale in report(text)


def test_a_group_is_no_pair_and_its_work_counts_once(text):
    groups = text / "groups.csv"
    groups.write_text("student,group\nalike-1,Team A\nalike-2,Team A\nmember-3,Team A\n")
    polygrade(text, "grade", "--groups", groups)
    assert "no pair stands out" in polygrade(text, "similar", PLAIN).stdout
    hand_in(text, {"outsider": SOURCE})
    polygrade(text, "grade")
    assert [row["students"] for row in rows(text)] == [["alike-1", "outsider"]]


def test_errors(text, plain):
    assert "Nothing is graded in ps1 yet" in polygrade(plain, "similar", PLAIN, ok=False).stderr
    assert "no assignment 'ps9'. It has: ps1" in polygrade(text, "similar", "ps9", ok=False).stderr
    shutil.rmtree(text / "autograded")
    assert "grade --force" in polygrade(text, "similar", PLAIN, ok=False).stderr


def test_the_page_marks_shared_lines_and_keeps_student_text_inert(browser, text):  # noqa: F811
    rows(text)
    page = browser.new_page(viewport={"width": 375, "height": 700})
    page.goto((text / "reports" / f"{PLAIN}.html").as_uri())
    page.get_by_role("link", name="comparison of the submissions").click()
    pair = page.locator("#pair-1")
    expect(pair.locator("mark", has_text="casefold")).to_have_count(2)
    expect(pair.locator("pre span", has_text="<script>")).to_be_visible()
    expect(pair.locator(".words", has_text="<img src=x>")).to_be_visible()
    assert page.locator("script, img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    expect(page.locator("#reference-1 > summary")).to_contain_text("pasted")
