"""One request to a workshop room."""

import json
from typing import Any

TIMEOUT_SECONDS = 5.0


class Away(Exception):
    """The room cannot be reached just now."""


class Refused(Exception):
    """The room said no. The message says why."""


class Unseated(Refused):
    """The room does not know the sender, or the address leads to no room."""


def post(address: str, key: str, action: str, fields: dict[str, object]) -> dict[str, Any]:
    # Importing urllib takes longer than a self-check, and most notebooks never need it.
    from http.client import HTTPException, InvalidURL
    from urllib.error import HTTPError
    from urllib.request import Request, urlopen

    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {key}"}
    malformed = Unseated(f"No workshop answers at {address}. Copy the line from the welcome page.")
    try:
        request = Request(f"{address}/{action}", json.dumps(fields).encode(), headers)
    except ValueError:
        raise malformed from None
    try:
        try:
            with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
                return dict(json.load(response)["room"])
        except HTTPError as error:
            with error:
                refusal = json.load(error)
            if error.code in (408, 429) or error.code >= 500:
                raise Away(refusal["refusal"]) from None
            raise (Unseated if "unseated" in refusal else Refused)(refusal["refusal"]) from None
    except InvalidURL:
        raise malformed from None
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise Away(f"{address} does not answer ({cause}).") from None
    except (ValueError, LookupError, TypeError):
        # A proxy answers like this while the room behind it is down.
        raise Away(f"No workshop answers at {address}.") from None
