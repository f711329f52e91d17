"""The report groups wrong answers that have no name, and drafts an entry for the catalogue."""

from playwright.sync_api import expect

from browser import browser  # noqa: F401
from courses import LEVEL, grade, polygrade, solved

ODD = """import math

def bend(value):
    return math.tanh(value)  # </pre><script>alert(1)</script>

@(lambda function: function)
def poly_mse(coeffs: print("annotated"), points):
    "<b>bold</b> $x$"
    return bend(sum(poly_value(coeffs, x) - np.float64(y) for x, y in points))

print("trying it:", poly_mse([1], [(1, 2)]))"""
ALIKE = """def poly_mse(c, p):
    return np.tanh(sum(np.polyval(c[::-1], float(x)) - y for x, y in p))"""
OTHER = "def poly_mse(c, p):\n    return np.cos(sum(x * y for x, y in p))"
NAMED = "def poly_mse(c, p):\n    return cost + len('$a$ <i>')"


def test_the_drafted_lines_name_the_whole_group(browser, level2):  # noqa: F811
    for student, code in {"ann": ODD, "bob": ALIKE, "cy": OTHER, "di": NAMED}.items():
        solved(level2).answer("poly_mse", code).save(level2 / "submitted" / student / LEVEL)
    assert "Without a name: 3 wrong answers of 2 kinds" in polygrade(level2, "grade").stdout

    page = browser.new_page(viewport={"width": 320, "height": 700})
    page.goto((level2 / "feedback" / "di" / LEVEL / f"{LEVEL}.html").as_uri())
    expect(page.locator("p.message", has_text="misspelt")).to_contain_text("len('$a$ <i>')")
    page.goto((level2 / "reports" / f"{LEVEL}.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    expect(page.locator(".mistakes tr", has_text="undefined_name")).not_to_contain_text("cost")
    expect(page.locator(".unnamed summary")).to_contain_text(["2 students", "1 student"])
    group = page.locator(".unnamed").first
    expect(group).to_contain_text(f"autograder/checks/{LEVEL}/test_poly_mse.py")
    lines = group.locator(".entry").inner_text()
    assert "<b>bold</b> $x$" in lines
    assert not any(text in lines for text in ("annotated", "lambda", "trying it"))

    with (level2 / "autograder" / "checks" / LEVEL / "test_poly_mse.py").open("a") as checks:
        checks.write(f"\n\n{lines}\n")
    told = {student: rows["poly_mse"] for student, rows in grade(level2).items()}
    assert told["ann"]["message"] == told["bob"]["message"] == "Say here what is wrong."
    assert told["cy"]["mistake"] is None
