"""Read a student's code as statements and as tokens, whether or not all of it is Python."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from typing import NamedTuple

_MOST_REPAIRS = 8
_MAGIC = re.compile(r"^([ \t]*)(?:%%?[A-Za-z]|![^=\n]).*", re.MULTILINE)
_HEADER = re.compile(r"\s*(?:def|class|for|while|if|elif|else|try|except|finally|with)\b")
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
    |(?P<string>[rRbBfFuU]{0,2}(?:\"\"\"[\s\S]*?(?:\"\"\"|\Z)|'''[\s\S]*?(?:'''|\Z)
        |"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?))
    |(?P<number>\d[\w.]*)|(?P<name>\w+)|(?P<newline>\n)|(?P<sign>\S)""",
    re.VERBOSE,
)


class CodeToken(NamedTuple):
    kind: str  # comment, string, number, name or sign
    text: str
    line: int


def lenient_statements(source: str) -> list[ast.stmt]:
    """Lines that do not parse are left out, and the others keep their numbers."""
    lines = _MAGIC.sub(r"\1pass", textwrap.dedent(source)).split("\n")
    for _ in range(_MOST_REPAIRS):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse("\n".join(lines)).body
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            lines[at] = _stand_in(lines[at])
        except (ValueError, RecursionError, MemoryError):
            break
    return []


def _stand_in(line: str) -> str:
    if line.strip() in ("pass", "if ...:"):
        return ""
    indent = line[: len(line) - len(line.lstrip())]
    if not _HEADER.match(line):
        return f"{indent}pass"
    is_only_the_colon = not line.rstrip().endswith(":") and "#" not in line
    return f"{line}:" if is_only_the_colon else f"{indent}if ...:"


def logical_lines(source: str) -> Iterator[list[CodeToken]]:
    """Brackets join lines. Python's own tokenizer would stop at the first fault."""
    tokens: list[CodeToken] = []
    line, depth = 1, 0
    for found in _TOKEN.finditer(source + "\n"):
        kind, text = found.lastgroup or "", found[0]
        if kind != "newline":
            tokens.append(CodeToken(kind, text, line))
        elif tokens and not depth:
            yield tokens
            tokens = []
        if kind == "sign":
            depth = max(depth + (text in "([{") - (text in ")]}"), 0)
        line += text.count("\n")
    if tokens:
        yield tokens
