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
    """A variable that a loop changed. One that only collects or adds up is a comprehension."""
    step, tests = after, []
    while step.label == "IfExp" and step.operands[2] is carried:
        tests.append(step.operands[0])
        step = step.operands[1]
    first = before
    while first.label == "carried":  # by an outer loop
        first = first.operands[0]
    added = [operand for operand in step.operands if operand is not carried]
    if added and len(added) < len(step.operands):
        is_list = first.label == "List" and not first.operands
        if is_list and (step.label == "append" or (step.label, added[0].label) == ("Add", "List")):
            items = added if step.label == "append" else added[0].operands
            made = Term("collect", [over, *tests, *items], step.line)
            return made if first is before else Term("append", [before, made], step.line)
        if first.label in ("0", "0.0") and step.label == "Add":
            item = Term("Add", added, step.line) if added[1:] else added[0]
            made = Term("sum", [Term("collect", [over, *tests, item], step.line)], step.line)
            return made if first is before else Term("Add", [before, made], step.line)
    return Term("loop", [over, after], line)


def reachable(roots: Iterable[Term]) -> Iterator[Term]:
    seen, pending = set(), list(roots)
    while pending:
        if (term := pending.pop()) not in seen:
            seen.add(term)
            pending += term.operands
            yield term
