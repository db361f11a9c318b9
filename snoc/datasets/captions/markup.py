"""The text of a description that was written for a web page."""

import re
from html.parser import HTMLParser

from snoc.datasets.captions.record import Malformed

MAX_HTML_CHARACTERS = 50_000  # On broken markup, the parser's time grows with the square of this.

_BLOCKS = {
    *("p", "div", "br", "hr", "img", "ul", "ol", "li", "dl", "dt", "dd", "table", "tr", "td", "th"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "section", "figure", "figcaption", "pre"),
}
_INLINE = {"a", "b", "i", "u", "em", "strong", "span", "font", "small", "sub", "sup", "mark"}
_UNSEEN = {"script", "style"}
# Plain captions have angle brackets too, as in "<unk>", "<PERSON>" and "I <3 NY".
_SIGN_OF_HTML = re.compile(
    rf"</?(?:{'|'.join(_BLOCKS)})(?:\s[^<>]*+|/)?>|</(?:{'|'.join(_INLINE | _UNSEEN)})>"
    r"|&(?:[a-z][a-z0-9]{1,30}|#[0-9]{1,7}|#x[0-9a-f]{1,6});",
    re.IGNORECASE,
)


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._is_seen = True

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._is_seen = tag not in _UNSEEN
        self._part_words(tag)

    def handle_endtag(self, tag: str) -> None:
        self._is_seen = True
        self._part_words(tag)

    def handle_data(self, data: str) -> None:
        if self._is_seen:
            self.pieces.append(data)

    def _part_words(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.pieces.append(" ")


def without_html(value: object, where: str) -> object:
    """A caption, or each of a list, as a browser shows it. Anything else stays as it is."""
    if isinstance(value, list):
        return [_shown(item, where) for item in value]
    return _shown(value, where)


def _shown(text: object, where: str) -> object:
    if not isinstance(text, str) or not _SIGN_OF_HTML.search(text):
        return text
    if len(text) > MAX_HTML_CHARACTERS:
        raise Malformed(
            f"{where}: the caption has {len(text):,} characters of HTML, and the limit is "
            f"{MAX_HTML_CHARACTERS:,}. Shorten or remove it."
        )
    parser = _Text()
    try:
        # The space keeps the parser from holding back a last word such as "AT&T".
        parser.feed(text.replace("\\n", " ") + " ")  # WooCommerce spells line breaks out.
        parser.close()
    except (AssertionError, ValueError) as error:  # how it refuses "<![x]>" and an endless "&#1"
        raise Malformed(f"{where}: the caption's HTML is broken ({error}). Mend it.") from None
    return "".join(parser.pieces)
