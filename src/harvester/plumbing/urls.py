"""URLs: read and resolved as a browser does, with their credentials kept apart."""

from __future__ import annotations

import re
from base64 import b64encode
from dataclasses import dataclass, field, replace
from urllib.parse import unquote_to_bytes

from ada_url import URL, join_url, normalize_url

from harvester.errors import InvalidURLError

_WEB = ("http://", "https://")
_WHOLE_URL = re.compile(r"\s*https?://\S+\s*", re.IGNORECASE)
# Most addresses are written just as a browser would write them, and need no parser.
_PLAIN = re.compile(r"https?://(?:(?!xn--)[a-z\d-]++\.)++[a-z]++(?:/(?!\.)[\w.,~-]*+)++", re.ASCII)
# A password with a bare "/" or "#" makes a web address invalid, so there the cut is generous.
_CREDENTIALS = re.compile(r"^\s*(?:((?:https?|socks5h?):/+).*|(\w+://)?[^/]*)@", re.I | re.DOTALL)
# Only names that never identify a page. `ref`, `source` or `cid` do on some sites.
_TRACKING = (
    r"(?i)(utm_\w+|mtm_\w+|pk_(campaign|kwd|source|medium|content)|ns_(mchannel|source|campaign"
    r"|linkname|fee)|at_(medium|campaign|custom\d|format|link_\w+|ptr_\w+|bbc_team)|wt[._]\w+"
    r"|(fb|g|d|ms|y|tt|tw)clid|[gw]braid|gad_source|srsltid|igshid|mc_[ce]id|mkt_tok|_ga|_gl"
    r"|_hs(enc|mi)|ref_src|cmpid|ocid|ncid|smid|xtor|guccounter|guce_\w+|phpsessid|jsessionid)"
    r"(=|$)"
)


@dataclass(frozen=True, slots=True)
class Url:
    """A valid http(s) URL. Its `str` has no credentials, so it is safe to show."""

    scheme: str
    host: str  # with the port, unless that is the scheme's own
    hostname: str
    target: str  # the path and query
    fragment: str
    authorization: str | None = field(repr=False)

    @classmethod
    def parse(cls, text: str | Url, base: Url | None = None) -> Url:
        if isinstance(text, Url):
            return text
        text = str(text)  # It may be the URL type of httpx, yarl or pydantic.
        try:
            url = URL(text, str(base) if base else None)
        except ValueError:
            url = None
        if url is None or url.protocol not in ("http:", "https:"):
            raise InvalidURLError(_CREDENTIALS.sub(r"\1\2", text), "not a valid http(s) URL")
        authorization = None
        if url.username or url.password:
            pair = unquote_to_bytes(f"{url.username}:{url.password}")
            authorization = f"Basic {b64encode(pair).decode()}"
        return cls(
            scheme=url.protocol[:-1],
            host=url.host,
            hostname=url.hostname.strip("[]"),
            target=url.pathname + url.search,
            fragment=url.hash,
            authorization=authorization,
        )

    @property
    def site(self) -> str:
        return f"{self.scheme}://{self.host}"

    @property
    def resource(self) -> str:
        """What the server is asked for: the URL without its fragment."""
        return self.site + self.target

    def at(self, target: str) -> Url:
        """Another path of the same site, with the same credentials."""
        return replace(self, target=target, fragment="")

    def shares_credentials_with(self, other: Url) -> bool:
        """Whether `other` is on this host and port, over a connection that is no less secure."""
        return other.host == self.host and other.scheme in (self.scheme, "https")

    def __str__(self) -> str:
        return self.resource + self.fragment


def is_url(text: str) -> bool:
    """Whether the whole of `text` is one http(s) URL, well formed or not."""
    return _WHOLE_URL.fullmatch(text) is not None


def redact(url: str) -> str:
    """`url` without its user name and password."""
    if "@" not in url:
        return url
    try:
        parsed = Url.parse(url)
    except InvalidURLError as error:
        return error.url
    return str(parsed) if parsed.authorization else url


def absolute(href: str | None, base: str | None, schemes: tuple[str, ...] = _WEB) -> str | None:
    """Resolve `href` as a browser would; `None` if it cannot be, or has another scheme."""
    if not href or not (href := href.strip()):
        return None
    url = href
    if base and href[0] == "/" and href[1:2] != "/":
        url = "/".join(base.split("/", 3)[:3]) + href
    if "?" not in url and url.startswith(schemes) and _PLAIN.fullmatch(url):
        return url
    try:
        if base:
            url = join_url(base, href)
        else:
            url = normalize_url(f"https:{href}" if href.startswith("//") else href)
    except ValueError:
        return None
    return url if url.startswith(schemes) else None


def clean(url: str, base: str | None = None) -> str | None:
    """An absolute http(s) URL without credentials, tracking parameters or anchor, or None.

    Stores are keyed on the result, so a change needs a way to find what they hold already.
    """
    try:
        parsed = URL(url, base)
    except ValueError:
        return None
    if parsed.protocol not in ("http:", "https:"):
        return None
    pairs = parsed.search[1:].split("&")
    parsed.search = "&".join(pair for pair in pairs if pair and not re.match(_TRACKING, pair))
    if not parsed.hash.startswith(("#!", "#/")):  # those are routes of pages drawn by script
        parsed.hash = ""
    return re.sub(r"(?i);jsessionid=[^/?#&]*", "", key_text(parsed.href), count=1)


def key_text(url: str) -> str:
    """What a store hashes of a URL, so that a new password keeps its key. It must never change.

    To show a URL, use `redact`: this also cuts into any URL in the path or query.
    """
    return re.sub(r"(?<=://)[^/?#\s]*@", "", url)
