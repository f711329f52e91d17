"""Which of the course's data files an assignment uses. Another's, such as an exam's, stay out."""

import ast
import fnmatch
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePosixPath

from polygrade.model.code import statements

_PATH = re.compile(r"[\w./-]+")
_ADDED_ENDING = re.compile(r"(?:.*(?:\*|\}|%s))?(\.\w+)")
_CREDITS = "data/README.md"


def used_data(names: Collection[str], code: Iterable[str], prose: Iterable[str]) -> set[str]:
    """`names` begin with data/. Code may give a file by its path, its stem or a pattern."""
    code = list(code)
    words = {word.rstrip(".") for text in (*code, *prose) for word in _PATH.findall(text)}
    strings = {text.removeprefix("./") for source in code for text in _strings(source)}
    patterns = [text.removeprefix("data/") for text in strings if _is_narrow(text)]
    patterns += [f"{text[5:]}*" for text in strings if _is_start_of_a_path(text, names)]
    # A bare word such as "final" names a file only where code adds that ending to something.
    endings = {found[1] for text in strings if (found := _ADDED_ENDING.fullmatch(text))}

    def is_used(name: str) -> bool:
        below = PurePosixPath(name).relative_to("data")
        folders = (str(folder) for folder in PurePosixPath(name).parents[:-2])
        return bool(
            words & {name, f"./{name}", str(below)}
            or strings & {name, str(below), *folders}
            or (below.suffix in endings and str(below.with_suffix("")) in strings)
            or any(fnmatch.fnmatchcase(str(below), pattern) for pattern in patterns)
        )

    used = set(filter(is_used, names))
    has_data = any(not name.endswith(".mplstyle") for name in used)
    return used | ({_CREDITS} & set(names) if has_data else set())


def _strings(source: str) -> Iterator[str]:
    """An f-string becomes a pattern."""
    pending: list[ast.AST] = list(statements(source))
    while pending:
        match node := pending.pop():
            case ast.JoinedStr(values=parts):
                yield "".join(str(p.value) if isinstance(p, ast.Constant) else "*" for p in parts)
            case ast.Constant(value=str(text)):
                yield f"{text}*" if text.endswith("/") else text
            case _:
                pending += ast.iter_child_nodes(node)


def _is_start_of_a_path(text: str, names: Collection[str]) -> bool:
    """As in `"data/run_" + number`."""
    is_folder = any(name.startswith(f"{text}/") for name in names)
    return bool(re.fullmatch(r"data/[\w/-]+", text)) and not is_folder and text not in names


def _is_narrow(pattern: str) -> bool:
    """`data/*.csv` does not say which files are meant, and a label such as `m = *` is no path."""
    start, wild, _ = pattern.removeprefix("data/").partition("*")
    return bool(wild and start and "/" in pattern)
