"""A computed value as an operation on other values, in one spelling of the many that Python has."""

from collections.abc import Iterable, Iterator, Sequence

DEPTH = 4
_COMMUTATIVE = {"Add", "Mult", "Eq", "NotEq", "And", "Or", "BitAnd", "BitOr", "BitXor"}
_LONGEST_CHAIN = 8
_MIRRORED = {"Gt": "Lt", "GtE": "LtE"}
_SYNONYMS = {
    "MatMult": "dot", "matmul": "dot", "pow": "Pow", "power": "Pow", "multiply": "Mult",
    "subtract": "Sub", "divide": "Div", "T": "transpose", "asarray": "array", "eye": "identity",
}  # fmt: skip


class Term:
    """`shapes[d]` is equal for terms that are the same down to d levels of operands."""

    __slots__ = ("label", "line", "operands", "shapes")

    def __init__(self, label: str, operands: Sequence["Term"] = (), line: int = 0) -> None:
        self.label, self.operands, self.line = label, operands, line
        own = hash(label)
        if not operands:
            self.shapes: list[int] = [own] * (DEPTH + 1)
            return
        levels = list(zip(*[operand.shapes for operand in operands], strict=True))[:DEPTH]
        if label in _COMMUTATIVE:
            self.shapes = [own, *[hash((own, *sorted(level))) for level in levels]]
        else:
            self.shapes = [own, *[hash((own, *level)) for level in levels]]


def operation(label: str, operands: Sequence[Term], line: int) -> Term:
    label = _SYNONYMS.get(label, label)
    if label in _MIRRORED:
        label, operands = _MIRRORED[label], operands[::-1]
    elif label in ("Add", "Mult"):
        chain = [x for o in operands for x in (o.operands if o.label == label else [o])]
        operands = chain if len(chain) <= _LONGEST_CHAIN else operands
    elif label == "range" and len(operands) == 2 and operands[0].label == "0":
        operands = operands[1:]
    elif label == "square":
        label, operands = "Pow", [*operands, Term("2")]
    return Term(label, operands, line)


def after_loop(before: Term, carried: Term, after: Term, over: Term, line: int) -> Term:
    """A variable that a loop changed. One that only collects or adds up reads as a comprehension."""
    added = [operand for operand in after.operands if operand is not carried]
    if added and len(added) < len(after.operands):
        if (before.label, before.operands, after.label) == ("List", [], "append"):
            return Term("collect", [over, *added], after.line)
        if before.label in ("0", "0.0") and after.label == "Add":
            item = Term("Add", added, after.line) if added[1:] else added[0]
            return Term("sum", [Term("collect", [over, item], after.line)], after.line)
    return Term("loop", [over, after], line)


def reachable(roots: Iterable[Term]) -> Iterator[Term]:
    seen, pending = set(), list(roots)
    while pending:
        if (term := pending.pop()) not in seen:
            seen.add(term)
            pending += term.operands
            yield term
