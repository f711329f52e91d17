"""Markdown, formulas and images become HTML that is whole and can do nothing."""

import base64
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polygrade.grader.formulas import with_mathml, with_tex
from polygrade.grader.images import LinkedImages
from polygrade.grader.markup import clean_html, comment_html, markdown_html, text_html
from polygrade.model import limits
from polygrade.reports.work import pieces

PNG = b"\x89PNG synthetic"
EMBEDDED = f'src="data:image/png;base64,{base64.b64encode(PNG).decode()}"'


def tags_of(markup):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(markup)
    return found


def formulas(markup):
    return [attributes["alttext"] for tag, attributes in tags_of(markup) if tag == "math"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("$a_1 * b_2 * c$ and $ x < 2 $", ["a_1 * b_2 * c", " x < 2 "]),
        ("So\n$$a\n+ b$$ holds", ["a\n+ b"]),
        ("| a | b |\n|--|--|\n| $|x|$ | 2 |", ["|x|"]),
        ("- one\n\n  $$y$$\n\n> $z$", ["y", "z"]),
        (r"\begin{align}a&=b\\c&=d\end{align}", [r"\begin{align}a&=b\\c&=d\end{align}"]),
        (r"\\(x\\) $\mbox{if}$", ["x", r"\mbox{if}"]),
        (r"It costs $5 or $6, or \$x\$.", []),
        ("`$a` and `b$`, then $c$", ["c"]),
        ("```sh\necho $a\n\n$b\n```\n\n    $d$\n\n$c$", ["c"]),
    ],
)
def test_formulas_are_found_as_in_jupyter(source, expected):
    markup = markdown_html(source)
    assert formulas(markup) == expected
    assert "FORMULA" not in markup


@pytest.mark.parametrize(
    "tex", [r"\nosuchcommand", r"\frac{", r"\newcommand{\a}[1]{\a{#1#1}}\a x", "{" * 5000]
)
def test_what_cannot_be_converted_stays_as_written(tex):
    assert markdown_html(f"${tex}$") == f"<div><p>${tex}$</p>&#10;</div>"


def test_a_comment_is_markdown_and_keeps_its_tags_as_text():
    assert comment_html("**Good**\n<b> $x$").startswith(
        "<p><strong>Good</strong><br>\n&lt;b&gt; <math"
    )


def test_a_hint_is_text_but_for_its_formulas():
    markup = text_html("2*x*y <b> $x^2$")
    assert markup.startswith("2*x*y &lt;b&gt; <math")


def test_formgrader_gets_mathml_and_jupyter_gets_tex():
    assert "*" not in with_mathml("$a*b*c$").replace("&#42;", "")
    assert formulas(with_mathml("## Is $a*b$ `$c$`?")) == ["a*b"]
    assert r"<p>$x \lt  2$</p>" in with_tex(markdown_html("$x < 2$"))


PARTS = [
    *("$", "$$", "`", "```", '"', "'", "<", ">", "\\", "x", "{", "}", "![", "](", ")"),
    *("FORMULA0HERE", "<span>\\(", "\\)</span>", "</math>"),
    *('<img alt="', '<img src="', '<a title="', '">', " onerror=a ", "\n\n", r"\text{", "<math "),
    *("<script>", "http://example.invalid/a.png", "javascript:a", "attachment:a", r"\href"),
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PARTS), max_size=14).map("".join))
def test_nothing_runs_or_fetches(source):
    stored = markdown_html(source, {"a": {'image/png;" onerror="a': "AAAA"}})
    (shown,) = pieces([{"cell_type": "markdown", "source": stored}])
    others = (render(source) for render in (clean_html, comment_html, text_html))
    for markup in (shown.content, with_tex(stored), *others):
        for tag, attributes in tags_of(markup):
            assert tag != "script"
            assert not any(name.startswith("on") for name in attributes)
            assert attributes.get("src", "data:image/").startswith("data:image/")
            assert attributes.get("href", "http").startswith("http")


@pytest.fixture
def images(tmp_path):
    contents = {"figs/my plot.png": PNG, "Scan-1.PNG": PNG, "notes.png": b"words"}
    for number, content in enumerate([*contents.values(), PNG]):
        (tmp_path / str(number)).write_bytes(content)
    files = {name: tmp_path / str(number) for number, name in enumerate(contents)}
    return LinkedImages(files, lambda: {"saved.png": tmp_path / "3"})


@pytest.mark.parametrize(
    "source",
    [
        "![](figs/my plot.png)",
        '![a $x$](./figs/my%20plot.png "title")',
        '<img width="200" src="figs/my plot.png">',
        '<img src="C:\\Users\\synthetic\\my plot.png">',
        "![][1]\n\n[1]: elsewhere/scan.png",
        "![](saved.png)",
    ],
)
def test_a_linked_image_is_embedded(images, source):
    assert EMBEDDED in markdown_html(source, None, images)


def test_other_links_are_named_and_never_followed(images, tmp_path):
    for link in (tmp_path / "0", "../0", "notes.png", "https://example.invalid/scan.png"):
        markup = markdown_html(f"![]({link})", None, images)
        assert "<img" not in markup
        assert str(link) in markup


def test_many_links_to_one_image_make_no_huge_page(tmp_path):
    (tmp_path / "a").write_bytes(PNG + bytes(4 * limits.MB))
    markup = markdown_html("![](a) " * 500, None, LinkedImages({"a": tmp_path / "a"}))
    assert 4 * limits.MB < len(markup) < limits.NOTEBOOK_BYTES + limits.MB


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ("## Why\n\nAs $x^2$ grows", "x^2"),
        (r"<div><p>As <span>\(x &lt; 2\)</span></p></div>", "x < 2"),
        ("<div><div>$$&#10;y&#10;$$</div></div>", "\ny\n"),
    ],
)
def test_an_answer_that_an_earlier_release_stored_is_formatted(stored, expected):
    (piece,) = pieces([{"cell_type": "markdown", "source": stored}])
    assert formulas(piece.content) == [expected]
    assert "##" not in piece.content
