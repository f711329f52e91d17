"""The site's own signing key, and the public keys of platforms."""

import asyncio
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import aiohttp
from joserfc.errors import JoseError
from joserfc.jwk import KeySet, RSAKey
from yarl import URL

from polygrade.model.errors import PolygradeError
from polygrade.platforms.lti.errors import ServiceFailure
from polygrade.platforms.lti.transport import call
from polygrade.system.files import flush_to_disk, write_atomically

ALGORITHM = "RS256"
FRESH_SECONDS = 3600
# Anyone can name an unknown key, and must not make the site hammer the platform.
PAUSE_SECONDS = 5


def own_key(path: Path) -> RSAKey:
    """Made at the first use, readable by its owner alone."""
    if not path.exists():
        write_atomically(path, RSAKey.generate_key(2048).as_pem(private=True), mode=0o600)
        flush_to_disk(path, path.parent)
    try:
        key = RSAKey.import_key(path.read_bytes(), {"alg": ALGORITHM, "use": "sig"})
    except (ValueError, JoseError):
        raise PolygradeError(
            f"{path} is not a private key. Restore it, or delete it to have a new one made."
        ) from None
    key.ensure_kid()
    return key


def public_keys(key: RSAKey) -> dict[str, Any]:
    return dict(KeySet([key]).as_dict(private=False))


class PlatformKeys:
    """Key sets by URL, fetched again when they are old or lack the key that a launch names."""

    def __init__(self, client: aiohttp.ClientSession) -> None:
        self._client = client
        self._fetched: dict[str, tuple[float, KeySet]] = {}
        self._tried: dict[str, float] = {}
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._failures: dict[str, ServiceFailure] = {}

    async def holding(self, url: str, key_id: str | None) -> KeySet:
        if (keys := self._fresh(url)) and key_id in (None, *(key.kid for key in keys)):
            return keys
        asked = time.monotonic()
        async with self._turns[url]:
            # One fetch serves all who waited for it.
            if (tried := self._tried.get(url)) is None or tried < asked:
                if tried is not None:
                    await asyncio.sleep(tried + PAUSE_SECONDS - time.monotonic())
                await self._fetch(url)
        if url in self._failures:
            raise ServiceFailure(str(self._failures[url]))
        return self._fetched[url][1]

    def _fresh(self, url: str) -> KeySet | None:
        when, keys = self._fetched.get(url, (0, None))
        return keys if time.monotonic() - when < FRESH_SECONDS else None

    async def _fetch(self, url: str) -> None:
        try:
            listed: Any = (await call(self._client, URL(url))).read_as(dict)
            self._fetched[url] = time.monotonic(), KeySet.import_key_set(listed)
            self._failures.pop(url, None)
        except ServiceFailure as failure:
            self._failures[url] = failure
        except (JoseError, LookupError, TypeError, ValueError, AttributeError):
            self._failures[url] = ServiceFailure(f"{url} does not hold a set of public keys.")
        self._tried[url] = time.monotonic()
