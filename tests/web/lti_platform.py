"""A course platform on loopback. The LTI in it is the package lti1p3platform's, not ours.

    with running_platform() as platform:
        platform.connect(site)                             # from site_samples.running_site
        page.goto(platform.launch_url("synthetic-01", LEARNER, "Level 1"))
        platform.click(site.stranger(), "Teacher A", INSTRUCTOR, "Level 1")  # with no browser
        platform.grades("Level 1")                        # {"synthetic-01": 85.0}, out of 100
        platform.set_grade("Level 1", "synthetic-01", 90)  # as a teacher would
        platform.failure = 503                            # until it is None again

It answers at `localhost`, so to a browser a site at 127.0.0.1 is another site.
"""

import contextlib
import functools
import html
import json
import re
import secrets
import threading
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from jwcrypto.jwk import JWK
from lti1p3platform.exceptions import LineItemNotFoundException
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.response import generate_next_link
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"
LEARNER = [f"{VOCABULARY}membership#Learner"]
INSTRUCTOR = [f"{VOCABULARY}membership#Instructor"]
ASSISTANT = [*INSTRUCTOR, f"{VOCABULARY}membership/Instructor#TeachingAssistant"]
COURSE = "course-1"
OUT_OF = 100
PAGE_SIZE = 2
SUBMIT = "<script>document.forms[0].submit()</script>"


@functools.cache
def key_pair(number):
    key = JWK.generate(kty="RSA", size=2048)
    return key.get_op_key("sign"), key.export_to_pem().decode()


class _Registration(Registration):
    """The private key is kept loaded: the package would parse it twice for each signature."""

    def get_kid(self):
        return self.get_jwks()[0]["kid"]


@dataclass(frozen=True)
class Click:
    user: str
    roles: list
    link: str
    course: str
    has_column: bool
    claims: dict


@dataclass
class Platform(LTI1P3PlatformConfAbstract):
    url: str
    failure: int | None = None  # the status of every answer of the grade service
    refused: set = field(default_factory=set)  # users whose scores get a 422
    locked: set = field(default_factory=set)  # users whose scores are accepted and not shown
    filters_by_user: bool = True
    on_score: object = None  # called before a score is answered
    scores: list = field(default_factory=list)  # every score that was accepted
    requests: list = field(default_factory=list)  # every path that was asked for
    clicks: dict = field(default_factory=dict)
    columns: dict = field(default_factory=lambda: defaultdict(dict))
    made_columns: list = field(default_factory=list)

    def __post_init__(self):
        super().__init__()

    def init_platform_config(self):
        self._registration = _Registration().set_iss(self.url).set_client_id("polygrade-client")
        self._registration.set_deployment_id("deployment-1")
        self.use_key(0)

    def get_registration_by_params(self):
        return self._registration

    def use_key(self, number):
        private, public = key_pair(number)
        self._registration.set_platform_private_key(private).set_platform_public_key(public)

    def add_tool(self, site_url):
        """What an administrator does on the platform."""
        base = site_url.rstrip("/")
        self._registration.set_oidc_login_url(f"{base}/lti/login")
        self._registration.set_launch_url(f"{base}/lti/launch")
        self._registration.set_tool_key_set_url(f"{base}/lti/keys").set_tool_key_set(None)

    @property
    def registration_form(self):
        """What the instructor types on the site."""
        return {
            "issuer": self.url,
            "client_id": self._registration.get_client_id(),
            "deployments": self._registration.get_deployment_id(),
            "login_url": f"{self.url}/authorize",
            "token_url": f"{self.url}/token",
            "keys_url": f"{self.url}/keys",
        }

    def connect(self, site, course=COURSE):
        """Register both ways and connect `course`, as an administrator and the instructor do."""
        self.add_tool(site.url)
        instructor = site.instructor()
        assert instructor.post("/platform/register", **self.registration_form).status == 200
        asked = self.click(instructor, "Teacher A", INSTRUCTOR, "Set-up", course).text
        key = re.search(rf'id {course},.*?name="connect" value="(\w+)"', asked, re.DOTALL)[1]
        assert instructor.post("/platform/courses", connect=key).status == 200

    def click(self, visitor, *who_and_where, **options):
        """Launch in a Visitor's own tab, and return the site's last reply."""
        reply = visitor.get(self.launch_url(*who_and_where, **options))
        while SUBMIT in reply.text:
            reply = submit(visitor, reply)
        return reply

    def launch_url(
        self, user, roles, link, course=COURSE, framed=False, has_column=True, claims=None
    ):
        """Opening it is a click on the link titled `link`. `claims` replace the launch's own.

        The registrar's id for `user` is `user`, so they are the roster's student of that id.
        """
        hint = secrets.token_hex(8)
        self.clicks[hint] = Click(user, roles, link, course, has_column, claims or {})
        return f"{self.url}/{'frame' if framed else 'click'}/{hint}"

    def grades(self, link, course=COURSE):
        column = self.columns[f"{course}:{link}"]
        return {subject.removeprefix("sub-"): grade for subject, grade in dict(column).items()}

    def set_grade(self, link, user, grade, course=COURSE):
        self.columns[f"{course}:{link}"][f"sub-{user}"] = grade

    def column_url(self, column):
        return f"{self.url}/columns/{quote(column, safe='')}?type_id=1"

    def answer(self, query):
        """The fields that the browser is to post to the tool, with `launch_url`."""
        return _Launch(_Request({"get_data": query}), self).lti_launch()


def submit(visitor, reply):
    """Post the form of one of the platform's pages, as its script would."""
    action = html.unescape(re.search(r'action="(.*?)"', reply.text)[1])
    fields = re.findall(r'name="(.*?)" value="(.*?)"', reply.text)
    body = urlencode({name: html.unescape(value) for name, value in fields}).encode()
    return visitor.send(action, body, {"Sec-Fetch-Dest": "document", "Accept": "text/html"})


class _Request(Request):
    def build_metadata(self, request):
        return request


class _Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def prepare_launch(self, preflight_response):
        platform = self._platform_config
        assert preflight_response["redirect_uri"] == self._registration.get_launch_url()
        click = platform.clicks[preflight_response["lti_message_hint"]]
        column = f"{click.course}:{click.link}"
        self.set_user_data(f"sub-{click.user}", click.roles)
        self.set_launch_context_claim(click.course, context_title=f"Regression ({click.course})")
        self.set_resource_link_claim(column, title=click.link)
        own_column = platform.column_url(column) if click.has_column else None
        self.set_ags(f"{platform.url}/columns", own_column)
        self.set_extra_claims(
            {
                f"{LTI}tool_platform": {"guid": "trial", "product_family_code": "canvas"},
                f"{LTI}lis": {"person_sourcedid": click.user},
            }
            | click.claims
        )

    def render_launch_form(self, launch_data):
        return launch_data


class _Gradebook(AssignmentsGradesService):
    def update_score(self, line_item_id, score):
        platform = self.platform_config
        assert self.request.headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json"
        assert datetime.fromisoformat(score["timestamp"]).tzinfo
        platform.scores.append(score)
        if platform.on_score:
            platform.on_score()
        if score["userId"].removeprefix("sub-") not in platform.locked:
            given = score.get("scoreGiven")
            grade = None if given is None else round(given / score["scoreMaximum"] * OUT_OF, 2)
            platform.columns[line_item_id][score["userId"]] = grade
        return UpdateScoreStatus.SUCCESS

    def get_results(self, line_item_id, page=1, user_id=None, type_id=None):
        platform = self.platform_config
        rows = [
            {"userId": subject, "resultScore": grade, "resultMaximum": OUT_OF}
            for subject, grade in dict(platform.columns[line_item_id]).items()
            if user_id in (None, subject) or not platform.filters_by_user
        ]
        end = page * PAGE_SIZE
        return {"content": rows[end - PAGE_SIZE : end], "has_next": end < len(rows)}

    def find_lineitems(self, resource_link_id=None):
        made = self.platform_config.made_columns
        found = [item for item in made if item["resourceLinkId"] == resource_link_id]
        return {"content": found, "has_next": False}

    def create_lineitem(self, creation_data):
        platform = self.platform_config
        item = creation_data | {"id": platform.column_url(creation_data["resourceLinkId"])}
        platform.made_columns.append(item)
        return item

    def find_lineitem(self, _):
        raise LineItemNotFoundException

    update_lineitem = delete_lineitem = find_lineitem


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        platform, url = self.server.platform, urlsplit(self.path)
        platform.requests.append(url.path)
        query = dict(parse_qsl(url.query))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        match url.path.strip("/").split("/"):
            case ["frame", hint]:
                self.reply(f'<iframe src="/click/{hint}" width="98%" height="500"></iframe>')
            case ["click", hint]:
                login = _Login(None, platform)
                login.set_lti_message_hint(hint)
                address = urlsplit(login.initiate_login(platform.clicks[hint].user))
                self.post_on(address._replace(query="").geturl(), dict(parse_qsl(address.query)))
            case ["authorize"]:
                fields = platform.answer(query)
                self.post_on(fields.pop("launch_url"), fields)
            case ["keys"]:
                self.reply(platform.get_jwks())
            case ["token"]:
                self.reply(platform.get_access_token(dict(parse_qsl(body))))
            case ["columns", *rest]:
                self.serve_grades(rest, query, json.loads(body) if body else None)
            case _:
                self.reply("", 404)

    do_POST = do_GET

    def serve_grades(self, path, query, body):
        platform = self.server.platform
        if platform.failure:
            return self.reply({"error": "down for maintenance"}, platform.failure)
        if body and body.get("userId", "").removeprefix("sub-") in platform.refused:
            return self.reply({"error": "user is not enrolled"}, 422)
        if "page" in query:
            query["page"] = int(query["page"])
        request = {"method": self.command, "headers": self.headers, "get_data": query, "json": body}
        columns = f"{platform.url}/columns"
        book = _Gradebook(_Request(request), platform, columns, "/".join([columns, *path[:1]]))
        if path:
            assert query["type_id"] == "1"
            act = {"results": book.handle_get_results, "scores": book.handle_update_score}[path[1]]
            response = book.handle_resp(act, line_item_id=unquote(path[0]))
        else:
            act = book.handle_create_lineitem if body else book.handle_get_lineitems
            response = book.handle_resp(act)
        result = response.result or {}
        link = {"Link": generate_next_link(result["next"])} if "next" in result else {}
        self.reply(result.get("content", result), response.code, link)

    def post_on(self, action, fields):
        inputs = "".join(
            f'<input type="hidden" name="{name}" value="{html.escape(value)}">'
            for name, value in fields.items()
        )
        form = f'<form method="post" action="{html.escape(action)}">{inputs}</form>'
        self.reply(form + SUBMIT)

    def reply(self, content, status=200, headers=None):
        is_page = isinstance(content, str)
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        with contextlib.suppress(ConnectionError):  # the site has stopped
            self.end_headers()
            self.wfile.write((content if is_page else json.dumps(content)).encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def running_platform():
    with serving(_Handler) as server:
        server.platform = Platform(f"http://localhost:{server.server_port}")
        yield server.platform
