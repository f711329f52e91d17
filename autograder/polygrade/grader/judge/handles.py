"""A check's hold on an object that stays in the student's process."""

from collections.abc import Callable
from typing import Any, Protocol

from polycheck.cases import BINARY, BUILT_IN, COMPARISONS, ON_ITEMS, UNARY
from polygrade.checks.sending import Remote


class Stepper(Protocol):
    def step(self, operation: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any: ...

    def is_method(self, remote: Remote, name: str) -> bool: ...

    def has_length(self, remote: Remote) -> bool: ...


class Handle(Remote):
    """Whatever is done to it is done to the student's object, and to the reference's."""

    __array_ufunc__ = None  # so that `array @ handle` comes here too
    _student: Stepper
    _is_being_listed: bool

    def __init__(self, student: Stepper, number: int, path: tuple[tuple[str, Any], ...]) -> None:
        super().__init__(number, path)
        vars(self).update(_student=student, _is_being_listed=False)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if self._student.is_method(self, name):
            return _Method(self._student, self._number, (*self._path, ("getattr", name)))
        return self._student.step("getattr", (self, name), {})

    def __setattr__(self, name: str, value: Any) -> None:
        self._student.step("setattr", (self, name, value), {})

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._student.step("call", (self, *arguments), keywords)

    def __iter__(self) -> Any:
        iterator = self._student.step("iter", (self,), {})
        vars(self).update(_is_being_listed=True)

        def items() -> Any:
            vars(self).update(_is_being_listed=False)
            while (item := next(iterator, _END)) is not _END:
                yield item

        return items()

    def __len__(self) -> Any:
        # list() asks for a length between iter() and next(), which the check did not mean to test.
        if self._is_being_listed or not self._student.has_length(self):
            raise TypeError("the reference's object has no len()")
        return self._student.step("len", (self,), {})


class _Method(Handle):
    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        owner, name = Remote(self._number, self._path[:-1]), self._path[-1][1]
        return self._student.step("method", (owner, name, *arguments), keywords)


_END = object()


def _forwarding(operation: str, is_reflected: bool = False) -> Callable[..., Any]:
    def method(self: Handle, *others: Any) -> Any:
        return self._student.step(
            operation, (*others, self) if is_reflected else (self, *others), {}
        )

    return method


for _name in {*BINARY, *COMPARISONS, *UNARY, *ON_ITEMS, *BUILT_IN} - {"iter", "len"}:
    setattr(Handle, f"__{_name}__", _forwarding(_name))
for _name in BINARY:
    setattr(Handle, f"__r{_name}__", _forwarding(_name, is_reflected=True))
