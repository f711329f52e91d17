"""Time each request that an opener makes to one server, by the route that answers it."""

import re
import statistics
import time
import urllib.request
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

from aiohttp import web

from benchmarks.marks import Invalid
from benchmarks.table import Row

_SLOWEST_SHOWN = 4


class RequestTimes(urllib.request.BaseHandler):
    """A time runs until the reply's headers come. A redirect's two halves are timed apart."""

    handler_order = 0

    def __init__(self, url: str, routes: Iterable[web.AbstractRouteDef]) -> None:
        self._url, self._began = url, 0.0
        self._routes = [f"{r.method} {r.path}" for r in routes if isinstance(r, web.RouteDef)]
        self.seconds: dict[str, list[float]] = defaultdict(list)

    def http_request(self, request: urllib.request.Request) -> urllib.request.Request:
        self._began = time.perf_counter()
        return request

    def http_response(self, request: urllib.request.Request, response: Any) -> Any:
        seconds = time.perf_counter() - self._began
        if request.full_url.startswith(self._url):
            asked = f"{request.get_method()} {urlsplit(request.full_url).path}"
            fits = (r for r in self._routes if re.fullmatch(re.sub(r"{\w+}", "[^/]+", r), asked))
            route = next(fits)
            if response.status >= 400:
                raise Invalid(f"{route} was answered with {response.read()[-2000:]!r}")
            self.seconds[route].append(seconds)
        return response

    def rows(self, title: str, students: int) -> Iterator[Row]:
        """Each route counts with its slowest call, which is usually its first."""
        if untimed := [route for route in self._routes if route not in self.seconds]:
            raise Invalid(f"the benchmark does not ask for {', '.join(untimed)}")
        slowest = {route: max(times) for route, times in self.seconds.items()}
        median = statistics.median(slowest.values())
        yield Row(f"{title}: the median of {len(slowest)} requests", students, f"{median:.3f}")
        for route in sorted(slowest, key=slowest.__getitem__, reverse=True)[:_SLOWEST_SHOWN]:
            yield Row(f"{title}: `{route}`", students, f"{slowest[route]:.3f}")
