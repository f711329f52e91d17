"""The small things that two answers can have in common, each with the lines that it is on."""

import ast
import builtins
import contextlib
import keyword
import re
from collections.abc import Collection, Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from polygrade.model.code import bound_names, used_names
from polygrade.reports.similar.flow import results
from polygrade.reports.similar.parsing import CodeToken, lenient_statements, logical_lines
from polygrade.reports.similar.terms import reachable

_PYTHONS_NAMES = frozenset([*keyword.kwlist, *dir(builtins)])
_NO_STEP = ("print", "import", "from", "def")
_PHRASE = 3
# Chinese and Japanese have no spaces, so each character stands for a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+(?:[.']\w+)*")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n\s*\n")
_QUOTED_CODE = re.compile(r"```\w*\n(.*?)```|`([^`\n]+)`", re.DOTALL)


class Aspect(StrEnum):
    STRUCTURE = "structure"  # what is computed from what
    SPELLING = "spelling"  # a line as it was typed, less its names and spaces
    NAMES = "names"
    REMARKS = "remarks"  # comments, docstrings and messages
    PROSE = "prose"


Lines = tuple[int, ...]
Traits = dict[Aspect, dict[int, Lines]]  # by a trait's hash


class Given(NamedTuple):
    """What the notebook held when it was released, which is never evidence."""

    names: frozenset[str] = _PYTHONS_NAMES
    asked: frozenset[str] = frozenset()  # the names that answer cells are to define
    stub_lines: frozenset[str] = frozenset()
    traits: frozenset[int] = frozenset()


def given_in(stubs: list[str], code: list[str], prose: list[str]) -> Given:
    quoted = [a or b for text in prose for a, b in _QUOTED_CODE.findall(text)]
    trees = [lenient_statements(source) for source in stubs + code]
    names = {name for tree in trees for statement in tree for name in bound_names(statement)}
    asked = {name for tree in trees[: len(stubs)] for s in tree for name in bound_names(s)}
    bare = Given(_PYTHONS_NAMES | names)
    found = [code_traits(source, bare) for source in stubs + code + quoted]
    traits = {trait for each in found for of_aspect in each.values() for trait in of_aspect}
    traits.update(*(_phrases([(text, 0)]) for text in stubs + code + prose))
    lines = {_squeezed(line) for stub in stubs for line in stub.split("\n")}
    return Given(bare.names, frozenset(asked), frozenset(lines), frozenset(traits))


def sentences(text: str) -> list[str]:
    return [" ".join(part.split()) for part in _SENTENCE_END.split(text) if part.strip()]


def prose_traits(text: Iterable[str], given: Given) -> Traits:
    """Each sentence counts as a line."""
    phrases = _phrases((sentence, line) for line, sentence in enumerate(text, 1))
    return _not_given({Aspect.PROSE: phrases}, given)


def code_traits(source: str, given: Given) -> Traits:
    code = lenient_statements(source)
    lines = source.split("\n")
    own = {n for n, line in enumerate(lines, 1) if _squeezed(line) not in given.stub_lines}
    spelling: dict[int, Lines] = {}
    names: dict[int, Lines] = {}
    remarks = []
    for tokens in logical_lines(source):
        tokens = [token for token in tokens if token.line in own or "\n" in token.text]
        remarks += [(t.text, t.line) for t in tokens if t.kind in ("comment", "string")]
        tokens = [token for token in tokens if token.kind != "comment"]
        if tokens[1:] and tokens[0].text not in _NO_STEP:
            chosen = set(_chosen_names(tokens, given.names))
            blanked = ("_" if t in chosen or t.kind == "string" else t.text for t in tokens)
            spelling[hash(tuple(blanked))] = tuple({token.line for token in tokens})
            names |= {hash((Aspect.NAMES, token.text)): () for token in chosen}
    found = {
        Aspect.STRUCTURE: _structure(code, own, given),
        Aspect.SPELLING: spelling,
        Aspect.NAMES: names,
        Aspect.REMARKS: _phrases(remarks),
    }
    return _not_given(found, given)


def plain_value(source: str, given: Given) -> str:
    """The answer to a question that asks only for numbers or letters, or else nothing."""
    if not re.search(r"^\w+ *=", source, re.MULTILINE):  # saves parsing every function again
        return ""
    code = lenient_statements(source)
    values = [s.value for s in code if isinstance(s, ast.Assign) and bound_names(s) <= given.asked]
    rest = [s for s in code if not isinstance(s, ast.Expr | ast.Import | ast.Pass)]
    if len(values) == len(rest) and all(used_names(value) <= {"np"} for value in values):
        with contextlib.suppress(RecursionError, ValueError):
            return " ".join(map(ast.unparse, values))
    return ""


def _structure(code: list[ast.stmt], own: Collection[int], given: Given) -> dict[int, Lines]:
    found: dict[int, Lines] = {}
    with contextlib.suppress(RecursionError, ValueError):  # absurd depths, and absurd numbers
        for term in reachable(results(code, given.names, given.asked)):
            for shape in set(term.shapes) if term.line in own else ():
                if term.line not in (lines := found.get(shape, ())):
                    found[shape] = (*lines, term.line)
    return found


def _chosen_names(tokens: list[CodeToken], public: Collection[str]) -> Iterator[CodeToken]:
    depth = 0
    for at, token in enumerate(tokens):
        depth += (token.text == "(") - (token.text == ")")
        if token.kind == "name" and token.text not in public and tokens[at - 1].text != ".":
            following = "".join(t.text for t in tokens[at + 1 : at + 3])
            if not (depth and following[:1] == "=" and following != "=="):  # a keyword argument
                yield token


def _phrases(texts: Iterable[tuple[str, int]]) -> dict[int, Lines]:
    found: dict[int, Lines] = {}
    for text, first in texts:
        words = [
            (word, first + offset)
            for offset, line in enumerate(text.casefold().split("\n"))
            for word in _WORD.findall(line)
        ]
        for start in range(len(words) - _PHRASE + 1):
            phrase = " ".join(word for word, _ in words[start : start + _PHRASE])
            found[hash(phrase)] = (words[start][1],)
    return found


def _not_given(traits: Traits, given: Given) -> Traits:
    return {
        aspect: {trait: lines for trait, lines in found.items() if trait not in given.traits}
        for aspect, found in traits.items()
    }


def _squeezed(line: str) -> str:
    return "".join(line.split())
