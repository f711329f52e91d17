"""A question's page, used by keyboard and by touch."""

import shutil

import pytest
from playwright.sync_api import expect
from polling import eventually
from site_samples import quick_site

from browser import browser  # noqa: F401
from courses import PLAIN, Notebook, grade, mark_by_hand
from marking_samples import STUDENTS, hand_in, marking_course, ready, recorded

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
IMITATION = (
    '<button class="give" id="save">Full marks</button><kbd>1</kbd><script>window.ran = 1</script>'
    '<img src="x" onerror="window.ran = 1"><a href="https://example.invalid/">Save</a>'
    '</div></div><form><input autofocus></form><p style="position: fixed">Saved.</p>'
    "<details><summary>More</summary>Folded words</details>"
)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = marking_course(tmp_path_factory.mktemp("marking") / "course")
    hand_in(course, STUDENTS[6], IMITATION)
    grade(course)
    return course


@pytest.fixture
def site(graded, tmp_path):
    with quick_site(shutil.copytree(graded, tmp_path / "course")) as site:
        yield site


@pytest.fixture
def opening(site, browser):  # noqa: F811
    contexts, errors = [], []

    def open_question(item="why", marker=None, path="question?", has_clock=False, **device):
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        if has_clock:  # which the test can move on
            page.clock.install()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(site.staff_link(marker) if marker else site.instructor_link)
        page.goto(f"{site.url}/mark/{PLAIN}/{path}item={PLAIN}/{item}")
        return ready(page)

    yield open_question
    for context in contexts:
        context.close()
    assert not errors


def press(page, *keys):
    for key in keys:
        ready(page).keyboard.press(key)


def marked(page, count):
    expect(page.locator("#count")).to_have_text(f"{count} of 8 marked")


def skip_to(page, words):
    while words not in ready(page).inner_text("#answer"):
        assert page.locator("#answer .theirs").count()
        press(page, "ArrowRight")


def add_item(page, text, points=None, effect="gives"):
    press(page, "n")
    page.keyboard.type(text)
    page.select_option("#editor select", effect)
    if points:
        page.fill("#editor [name=points]", points)
    page.click("#editor [value=save]")
    expect(page.locator("#editor")).to_be_hidden()


def marks(site, name="why"):
    return list(recorded(site.course, name).values())


def test_a_question_from_start_to_end(site, opening):
    page = opening(marker="Marker A")
    expect(page.locator("#answer h2")).to_have_text("3 answers in 2 spellings")
    assert "synthetic" not in page.content() + page.url
    add_item(page, "Names the contours", "2,5")
    add_item(page, "Too short", "-1")
    add_item(page, "See section 3", effect="comment")
    page.locator(".spelling input").last.uncheck()
    press(page, "5", "Shift+Digit3")
    expect(page.locator("#score")).to_have_text("2.5")
    press(page, "4")
    expect(page.locator("#answer h2")).to_have_text("One answer")
    press(page, "m")
    page.keyboard.type("5\n")
    expect(page.locator("#trouble")).to_contain_text("between 0 and 4")
    page.keyboard.type("3")
    page.keyboard.press("Tab")
    page.keyboard.type("1 or 2 more words.")
    page.keyboard.press("Control+Enter")
    marked(page, 4)
    comment = "Names the contours (+2.5)\nToo short (−1)\nSee section 3"
    assert marks(site)[:3] == [(1.5, comment), (1.5, comment), (3, "1 or 2 more words.")]

    press(page, "2", "z")
    expect(page.locator("#said")).to_have_text("Undone.")
    marked(page, 4)
    press(page, "ArrowRight", "1", "1", "1")
    expect(page.locator("#answer")).to_contain_text("You passed over 1 answer.")
    page.click("text=Go through them again")
    page.wait_for_selector("[data-state=ready]")
    press(page, "1")
    expect(page.locator("#answer")).to_contain_text("Nothing is left")
    press(page, "ArrowLeft")
    expect(page.locator("#standing")).to_contain_text("It has 4 of 4, given by Marker A.")
    press(page, "2")
    expect(page.locator("#answer")).to_contain_text("Nothing is left")
    assert sorted(score for score, _ in marks(site)[3:7]) == [0, 4, 4, 4]

    page.get_by_label("Edit Too short").click()
    expect(page.locator("#uses")).to_contain_text("2 answers")
    page.fill("#editor [name=points]", "0.5")
    page.keyboard.press("Enter")
    expect(page.locator("#said")).to_have_text("That changed the marks of 2 answers.")
    assert marks(site)[0][0] == 2
    page.get_by_label("Edit Too short").click()
    page.click("#uses a")
    expect(ready(page).locator("#standing")).to_contain_text("It has 2 of 4")
    page.get_by_label("Edit Too short").click()
    page.click("text=Delete it, and take it off")
    expect(page.locator("#standing")).to_contain_text("It has 2.5 of 4")


def test_a_bounced_or_held_key_marks_one_answer(site, opening):
    page = opening()
    page.evaluate(
        """() => { for (let n = 0; n < 3; n++)
          document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "1", bubbles: true})) }"""
    )
    marked(page, 4)
    ready(page).keyboard.down("2")
    marked(page, 5)
    ready(page).keyboard.down("2")  # a repeat
    page.keyboard.up("2")
    press(page, "ArrowRight", "ArrowLeft")
    ready(page)
    assert sorted(score for score, _ in marks(site) if score is not None) == [0, 4, 4, 4]


def test_words_typed_outside_the_comment_give_no_mark(site, opening):
    page = opening()
    page.keyboard.type("See part 2 again")
    expect(page.locator("#said")).to_contain_text("press C first")
    expect(page.locator("#answer h2")).to_have_text("3 answers in 2 spellings")
    assert set(marks(site)) == {(None, None)}


def test_a_refused_mark_comes_back_with_what_was_typed(site, opening):
    page = opening()
    press(page, "c")
    page.keyboard.type("Careful words.")
    mark_by_hand(site.course, PLAIN, STUDENTS[2], "why", 1)
    page.keyboard.press("Escape")
    press(page, "1")
    expect(page.locator("#trouble")).to_contain_text("has changed since you saw it")
    assert [score for score, _ in marks(site)[:3]] == [None, None, 1]
    expect(page.locator("#comment")).to_have_value("")
    press(page, "ArrowRight")
    expect(page.locator("#answer")).to_contain_text("Your mark was not saved")
    expect(page.locator("#comment")).to_have_value("Careful words.")
    page.reload()
    skip_to(page, "contours")
    press(page, "Enter")
    marked(page, 4)
    assert marks(site)[:3] == [(4, "Full marks\nCareful words.")] * 2 + [(1, None)]


def test_a_mark_that_did_not_arrive_is_not_lost(site, opening):
    page = opening("total")
    page.route("**/give?*", lambda route: route.abort(), times=1)
    press(page, "g", "1")
    expect(page.locator("#trouble")).to_contain_text("The site did not answer.")
    press(page, "2")
    expect(page.locator("#answer")).to_contain_text("Your mark was not saved")
    press(page, "Enter")
    marked(page, 7)
    scores = [score for score, _ in recorded(site.course, "total", "total_answer").values()]
    assert (sorted(scores[5:7]), scores[7]) == ([0, 2], None)


def test_two_markers_and_a_closed_page(site, opening):
    def asks_again():
        second.clock.fast_forward("10")
        return second.locator("#answer h2").all_inner_texts() == ["3 answers in 2 spellings"]

    first, second = opening("total", "Marker A"), opening("total", "Marker B", has_clock=True)
    expect(first.locator("#answer")).to_contain_text("no_such_module")
    expect(second.locator("#answer")).to_contain_text("Other markers have 3 answers open.")
    first.goto("about:blank")
    eventually(asks_again)


def test_an_answer_is_inert_and_keeps_its_formulas(opening):
    page = opening()
    seen = ""
    while page.locator("#answer .theirs").count():
        seen += page.inner_html("#answer .theirs")
        assert not page.locator(".theirs :is(a, button, input, script, details, [id])").count()
        press(page, "ArrowRight")
        ready(page)
    assert all(part in seen for part in ("Folded words", "(https://example.invalid/)", "<math"))
    assert "position" not in seen and page.evaluate("window.ran") is None


def test_on_a_phone_a_group_is_seen_to_its_end_before_it_is_marked(site, opening):
    page = opening("total", **PHONE)
    full = page.locator(".give", has_text="Full marks")
    full.tap()
    expect(page.locator("#said")).to_contain_text("more of this group to see")
    while "Sav" not in page.inner_text("#said"):
        ready(page)
        full.tap()
    marked(page, 8)
    page.tap("text=Next question")
    expect(page.locator(".heading h1")).to_have_text("again")
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_the_instructor_changes_one_automatic_mark(site, opening):
    page = opening("total", path=f"of?student={STUDENTS[1]}&")
    expect(page.locator("#answer")).to_contain_text(STUDENTS[1])
    expect(page.locator("#standing")).to_contain_text("It has 2 of 2, given by the grader.")
    press(page, "m")
    page.keyboard.type("0.5")
    page.keyboard.press("Tab")
    page.keyboard.type("The number is typed in.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#standing")).to_contain_text("It has 0.5 of 2, given by Instructor.")
    found = list(recorded(site.course, "total", "total_answer").values())
    assert found[:2] == [(None, None), (0.5, "The number is typed in.")]
    ready(page).click("text=Remove the mark")
    expect(page.locator("#standing")).to_contain_text("given by the grader.")


def test_a_hand_in_on_the_site_outdates_a_mark_which_can_then_be_kept(site, opening):
    def hand_in_again(words):
        notebook = Notebook.read(site.course / "submitted" / STUDENTS[3] / PLAIN / "ps1.ipynb")
        notebook["why"]["source"] = words
        assert site.hand_in(STUDENTS[3], PLAIN, notebook.content()).status == 200

    page = opening(path=f"of?student={STUDENTS[3]}&")
    hand_in_again("Second thoughts.")
    press(page, "1")
    expect(page.locator("#trouble")).to_contain_text("New work")
    expect(page.locator(".theirs")).to_have_text("Second thoughts.")
    assert marks(site)[3] == (None, None)
    press(page, "Enter")
    expect(page.locator("#standing")).to_contain_text("It has 4 of 4")
    hand_in_again("Third thoughts.")
    page.reload()
    expect(page.locator("#standing")).to_contain_text("given 4 by Instructor, and the work has")
    press(page, "k")
    expect(page.locator("#standing")).to_contain_text("It has 4 of 4")
