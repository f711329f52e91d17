"""Launches across two sites in Chromium, which decides where cookies go."""

from lti_platform import INSTRUCTOR, LEARNER, running_platform
from playwright.sync_api import expect
from site_samples import quick_site

from browser import browser  # noqa: F401
from courses import PLAIN, worth
from polygrade.platforms.lti.registration import LABELS


def through_the_frame(page, url):
    page.goto(url)
    button = page.frame_locator("iframe").get_by_role("link", name="Open the course site")
    with page.context.expect_page() as opened:
        button.press("Enter")
    return opened.value


def test_from_registration_to_a_grade_on_the_platform(browser, plain):  # noqa: F811
    with quick_site(plain) as site, running_platform() as platform:
        platform.add_tool(site.url)
        teacher, student = (browser.new_context().new_page() for _ in range(2))
        teacher.on("dialog", lambda dialog: dialog.accept())
        teacher.goto(site.instructor_link)
        teacher.get_by_role("link", name="Platform").click()
        for name, value in platform.registration_form.items():
            teacher.get_by_label(LABELS[name]).fill(value)
        teacher.get_by_role("button", name="Save").click()
        teacher.goto(platform.launch_url("Teacher A", INSTRUCTOR, PLAIN))
        teacher.get_by_role("button", name="Connect").click()
        expect(teacher.get_by_role("status")).to_contain_text("is connected")

        url = platform.launch_url("synthetic-01", LEARNER, PLAIN, framed=True)
        tab = through_the_frame(student, url)
        expect(tab).to_have_url(f"{site.url}/work/{PLAIN}")
        expect(tab.get_by_role("banner")).to_contain_text("synthetic-01")
        assert site.hand_in("synthetic-01", PLAIN, worth(plain, 6).content()).status == 200

        teacher.goto(platform.launch_url("Teacher A", INSTRUCTOR, PLAIN))
        teacher.get_by_role("button", name="Release marks").click()
        teacher.get_by_role("link", name="Platform").click()
        teacher.get_by_role("link", name="Links and grades").click()
        expect(teacher.locator(".facts div", has_text="Arrived")).to_contain_text("1")
        assert platform.grades(PLAIN) == {"synthetic-01": 66.67}
