"""The board, the projector and the welcome page under a mouse, and on screens of several sizes."""

import pytest
from playwright.sync_api import expect
from room_samples import small_room

from browser import browser  # noqa: F401
from polygrade.web.workshop.programme import Level, Programme, RoomExercise

LONG_NAME = "Synthetic Student Of A Very Long Name AB"
# The words of the chosen elements that stand on more than one line.
BROKEN_WORDS = """elements => elements.flatMap(element => {
  const broken = [], walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    for (const word of walker.currentNode.data.matchAll(/\\w+/g)) {
      const range = new Range();
      range.setStart(walker.currentNode, word.index);
      range.setEnd(walker.currentNode, word.index + word[0].length);
      if (range.getClientRects().length > 1) broken.push(word[0]);
    }
  }
  return broken;
})"""
CUT = "elements => elements.filter(it => it.scrollWidth > it.clientWidth).length"


@pytest.fixture
def open_page(browser):  # noqa: F811
    with browser.new_context() as context:

        def opened(url, width=1366, height=768):
            page = context.new_page()
            page.set_viewport_size({"width": width, "height": height})
            page.on("dialog", lambda dialog: dialog.accept())
            page.goto(url)
            return page

        yield opened


def crowd(room, clock, count):
    """Namesakes who are all stuck, with their hands up."""
    for who in map(str, range(count)):
        room.join(who, LONG_NAME)
        room.report(who, "mean", "wrong", "no_division")
        room.send(who, "help", {})
        clock.now += 1


def test_the_board_says_when_it_is_stale_and_recovers(open_page, tmp_path, clock):
    with small_room(tmp_path / "room.sqlite", clock) as room:
        board = open_page(room.link())
    expect(board.get_by_role("alert")).to_contain_text("out of date")
    with small_room(tmp_path / "room.sqlite", clock, room.port):
        room.join("student-01")
        expect(board.locator("#everyone bdi")).to_have_text("student-01")
        expect(board.get_by_role("alert")).to_be_hidden()


@pytest.mark.parametrize("queue", ["hands", "stuck"])
def test_the_second_half_of_a_double_click_dismisses_nobody(open_page, room, clock, queue):
    crowd(room, clock, 3)
    board = open_page(room.link())
    buttons = board.locator(f"#{queue} button")
    buttons.first.click()
    expect(buttons).to_have_count(2)
    buttons.first.hover()
    board.mouse.down(click_count=2)
    board.mouse.up(click_count=2)
    buttons.last.click()
    expect(board.locator(f"#{queue} bdi")).to_have_text([f"{LONG_NAME} (2)"])


def test_a_second_tap_lands_on_the_row_that_is_going(open_page, room, clock):
    crowd(room, clock, 3)
    board = open_page(room.link())
    board.evaluate("performance.now = () => 0")
    spot = board.locator("#hands button").first.bounding_box()
    board.mouse.click(spot["x"] + 5, spot["y"] + 5)
    expect(board).to_have_title("(2) Board")
    board.mouse.click(spot["x"] + 5, spot["y"] + 5)
    board.locator("#hands button").last.click()
    board.evaluate("delete performance.now")
    expect(board.locator("#hands bdi")).to_have_text([f"{LONG_NAME} (2)"])


@pytest.mark.parametrize("width", [390, 1024, 1366])
def test_every_hand_and_every_whole_name_can_be_seen(open_page, room, clock, width):
    crowd(room, clock, 40)
    board = open_page(room.link(), width)
    for part in "hands", "stuck", "everyone":
        expect(board.locator(f"#{part} bdi:visible")).to_have_count(40)
    assert board.locator("html, bdi, .queue li").evaluate_all(CUT) == 0


def test_the_projector_follows_the_board_and_any_solution_can_be_hidden(open_page, room):
    board, projector = open_page(room.link()), open_page(room.link("projector"))
    board.get_by_role("button", name="First level").click()
    board.locator("#reveal-mean").click()
    expect(projector.locator("#commands")).to_contain_text('polycheck.solution("mean")')
    board.get_by_role("button", name="Second level").locator(".badge").click()
    expect(projector.locator("#progress h2")).to_have_text("Second level")
    expect(projector.locator("#commands")).not_to_contain_text("solution")
    expect(board.locator("#revealed li")).to_contain_text("First level")
    board.locator("#revealed").get_by_role("button", name="Hide").click()
    expect(board.locator("#revealed")).to_be_hidden()
    board.get_by_role("button", name="Follow the room").click()
    expect(projector.locator("#progress")).to_have_count(0)


@pytest.mark.parametrize("size", [(1024, 768), (1920, 1080), (390, 800)])
def test_no_command_breaks_inside_a_word(open_page, tmp_path, clock, size):
    exercise = RoomExercise("singular_gram_size_and_rank", "level4_synthesis", "G4", {}, "Two.")
    programme = Programme((Level(exercise.level, "Synthesis", (exercise,)),), {})
    with small_room(tmp_path / "room.sqlite", clock, programme=programme) as room:
        room.lead("reveal", exercise=exercise.name, shown=True)
        projector, welcome = (
            open_page(room.link("projector"), *size),
            open_page(room.address, *size),
        )
        expect(projector.locator("#commands")).to_contain_text(exercise.name)
        for page in projector, welcome:
            assert page.locator("h1, code").evaluate_all(BROKEN_WORDS) == []
            assert page.locator("html, pre, #commands").evaluate_all(CUT) == 0
