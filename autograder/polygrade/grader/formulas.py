"""Find the TeX formulas in Markdown and turn them into MathML, which a browser shows unaided."""

import functools
import html
import re
from collections.abc import Callable
from typing import NamedTuple

import math_core
import nh3

# Every pattern below gives up after this many characters, which keeps the search linear.
_LONGEST = 2_000
_FORMULA_OR_CODE = re.compile(
    rf"""
      ^[ ]{{0,3}}(?P<fence>`{{3,}}+|~{{3,}}+)[^`\n]*+\n.*?(?:^[ ]{{0,3}}(?P=fence)|\Z)
    | (?P<ticks>`++)(?:.{{1,{_LONGEST}}}?(?<!`)(?P=ticks)(?!`))?
    | <(?P<tag>code|pre)>.{{0,{_LONGEST}}}?</(?P=tag)> | <img[^<>]*+> | !\[[^\[\]]*+\]
    | \$\$(?P<block>.{{1,{_LONGEST}}}?)\$\$
    | \$(?P<inline>(?:[^$\\\n`]|\\.|\n(?!\s*\n)){{1,{_LONGEST}}}+)\$(?!\d)
    | \\\\\[(?P<bracketed>.{{1,{_LONGEST}}}?)\\\\\]
    | \\\\\((?P<parenthesised>.{{1,{_LONGEST}}}?)\\\\\)
    | (?P<environment>\\begin\{{(?P<name>[a-zA-Z]+\*?)\}}.{{1,{_LONGEST}}}?\\end\{{(?P=name)\}})
    | \\.
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_KINDS = ("block", "inline", "bracketed", "parenthesised", "environment")
# A macro can double its own argument, and so fill the memory.
_DEFINITION = re.compile(r"\\(?:[a-z]*command|[gex]?def|let|Declare[A-Za-z]*)(?![A-Za-z])|#\d")
# What Jupyter knows and the converter does not. Numbers would start at 1 in every formula.
_SYNONYMS = (
    (re.compile(r"\\[mh]box(?![A-Za-z])"), r"\\text"),
    (re.compile(r"\\(begin|end)\{(?:split|align|eqnarray\*?)\}"), r"\\\1{aligned}"),
    (re.compile(r"\\(begin|end)\{(equation|gather)\}"), r"\\\1{\2*}"),
)
_TAGS = (
    "math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot "
    "mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"
)
_ATTRIBUTES = (
    "accent accentunder columnspan depth display displaystyle form height largeop linethickness "
    "lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel stretchy style "
    "symmetric width"
)
_STYLES = (
    "border-bottom border-left border-right border-top color justify-items padding-left "
    "padding-right text-align"
)
_cleaner = nh3.Cleaner(
    tags=set(_TAGS.split()),
    attributes={"*": set(_ATTRIBUTES.split())},
    filter_style_properties=set(_STYLES.split()),
)
_converter = math_core.LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)
_MATHML = re.compile(r'<math alttext="([^"]*)"( display="block")?.*?</math>', re.DOTALL)
# Brackets grow only in a font made for it, and a browser may not find one unless it is named.
_FONTS = "Cambria Math, STIX Two Math, Latin Modern Math, DejaVu Math TeX Gyre, math"
_MARKDOWN_SIGNS = {ord(sign): f"&#{ord(sign)};" for sign in "*_`|\\$[]~\n"}


class Formula(NamedTuple):
    written: str  # with its delimiters
    tex: str
    is_block: bool


def replace_formulas(markdown: str, replacement: Callable[[Formula], str]) -> str:
    """As in Jupyter, they are found before the Markdown is read, and never in code."""

    def replaced(match: re.Match[str]) -> str:
        kind = next((kind for kind in _KINDS if match[kind]), None)
        if kind is None:
            return match[0]
        return replacement(Formula(match[0], match[kind], kind not in ("inline", "parenthesised")))

    has_none = "$" not in markdown and "\\" not in markdown
    return markdown if has_none else _FORMULA_OR_CODE.sub(replaced, markdown)


def mathml(formula: Formula) -> str:
    """Safe markup that keeps its TeX as `alttext`. It is empty if the TeX cannot be converted."""
    tex = formula.tex
    if len(tex) > _LONGEST or _DEFINITION.search(tex):
        return ""
    for pattern, synonym in _SYNONYMS:
        tex = pattern.sub(synonym, tex)
    try:
        markup = _converter.convert_with_local_state(tex, displaystyle=formula.is_block)
    except (math_core.LatexError, UnicodeError):
        return ""
    markup = _cleaner.clean(markup)
    if formula.is_block or "<mtable" in markup or "<msqrt" in markup:
        markup = markup.replace(">", f' style="font-family: {_FONTS}">', 1)
    return markup.replace("<math", f'<math alttext="{html.escape(formula.tex)}"', 1)


@functools.lru_cache(maxsize=1024)
def with_mathml(markdown: str) -> str:
    """An instructor's Markdown for formgrader, whose own MathJax comes from the internet."""

    def inert_markup(formula: Formula) -> str:
        return mathml(formula).translate(_MARKDOWN_SIGNS) or formula.written

    return replace_formulas(markdown, inert_markup)


def with_tex(markup: str) -> str:
    """Our HTML for a notebook: Jupyter removes MathML, and brings its own MathJax."""

    def as_tex(match: re.Match[str]) -> str:
        tex = html.unescape(match[1]).strip().replace("<", r"\lt ").replace(">", r"\gt ")
        dollars = "$$" if match[2] else "$"
        written = html.escape(f"{dollars}{tex}{dollars}", quote=False)
        # Jupyter escapes a formula that it sees in the source, which would spoil an entity.
        return written.translate(_MARKDOWN_SIGNS) if re.search("[&\n]", written) else written

    return _MATHML.sub(as_tex, markup)
