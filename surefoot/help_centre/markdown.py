"""Markdown and MDX, with the front matter and the markup that site generators add."""

import json
import re
import tomllib
from functools import cache, reduce
from html import escape
from typing import Any

import yaml
from markdown_it import MarkdownIt
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from surefoot.help_centre.pages import Page, from_fragment

_FRONT_MATTER = re.compile(
    r"\s*(?P<fence>---|\+\+\+|;;;)(?P<kind>toml|json|yaml)?[ \t]*\n(?P<fields>.*?)"
    r"^[ \t]*(?:(?P=fence)|\.\.\.)[ \t]*$",
    re.S | re.M,
)
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_PRIVATE = "comment|hidden|internal|private|draft"
_IF = r"\{%-? *(?:if|unless|for|case)\b"
_END_IF = r"(?:\{%-? *end(?:if|unless|for|case) *-?%\}|\Z)"
_CONDITION = reduce(lambda inner, _: rf"{_IF}(?>{inner}|(?s:.))*?{_END_IF}", range(6), "(?!)")
"""A Liquid condition or loop, with any that are nested in it."""
# Each piece of markup that CommonMark lacks. They are matched in one pass, so that markup within
# code stays as it is, and code within a comment goes with the comment.
_MARKUP = {
    "code": r"^[ \t>]*(?:[-*] |\d+\. )?(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})(?!mdx-code-block)"
    r"(?s:.*?)(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)|(?P<ticks>`+)[^`\n].*?(?P=ticks)|\\[{<]",
    "raw": r"\{%-? *raw *-?%\}(?P<verbatim>(?s:.*?))\{%-? *endraw *-?%\}",
    "listing": r"\{[{%]<? *highlight\b.*?\}\}?(?P<source>(?s:.*?))"
    r"\{[{%]<? *(?:/|end)highlight.*?\}+",
    "unseen": r"<!--(?s:.*?)(?:-->|\Z)|\{\{?-? */\*(?s:.*?)\*/ *-?\}\}?|\{# (?s:.*?)#\}|"
    rf"\{{%-? *(?P<liquid>{_PRIVATE})\b(?s:.*?)(?:\{{%-? *end(?P=liquid) *-?%\}}|\Z)|"
    rf"\{{\{{[<%] *(?P<hugo>{_PRIVATE})\b(?s:.*?)(?:\{{\{{[<%] */ *(?P=hugo) *[>%]\}}\}}|\Z)|"
    r"\{--(?s:.*?)--\}|^import +(?:[\w*, ]|\{[^{}]*\})*['\"]\S+['\"](?:;.*|[ \t]*$)|"
    r"^```mdx-code-block\n[^`]*^```|"
    r"^export +(?:const|function|default)\b.*(?:\n.+)*|^\[TOC\]$|\{:[^{}\n]*\}|"
    r"\{ ?[#.][a-zA-Z][^{}\n]*\}|(?<=\))\{ *\w+=[^{}\n]*\}",
    "icon": r":(?:material|octicons|fontawesome)-(?P<picture>[\w-]+):",
    "unknown": rf"{_CONDITION}|^[ \t]*-+8<-+.*",
    "tag": r"\{%-? *(?P<liquid_tag>[^%]*(?:%(?!\})[^%]*)*?)-?%\}|"
    r"\{\{[<%] *(?P<hugo_tag>[^{}]*?)[>%]\}\}",
    "variable": r"\{\{-? *(?P<name>(?:site|page|config|space|vars|\$frontmatter)\.[^{}]*|"
    r"['\"][^{}]*\| *\w+_url *)\}\}",
    "component": r"<(?P<jsx_tag>/?[A-Z][a-z][\w.]*"
    rf"(?:\s(?:\"[^\"]*\"|'[^']*'|{_BRACES}|[^<>{{}}\"'])*)?/?)>",
    "style": r"\bstyle=\{\{(?P<rules>[^{}]*)\}\}|\bclassName=",
    "callout": r"^(?P<indent>[ \t]*)(?::{3,}|/{3,}) *(?P<sort>[\w-]*)(?P<caption>.*)",
    "tab": r"^(?P<margin>[ \t]*)===[!+]* +\"(?P<label>.*)\"[ \t]*$",
    "alert": r"(?<=> )\[!(?P<level>\w+)\][+-]?",
    "expression": _BRACES,
}
_PATTERN = re.compile("|".join(f"(?P<{kind}>{form})" for kind, form in _MARKUP.items()), re.M)
_ATTRIBUTE = re.compile(r"""(?:([\w-]+)=\{?)?(?:"([^"]*)"|'([^']*)')""")
_LABELS = ("title", "label", "summary", "question", "header", "tabName", "name", "text", "caption")
_AS_HTML = {"stepper": "ol", "steps": "ol", "step": "li", "accordion": "details"}
_AS_HTML |= dict.fromkeys(("details", "expand", "expandable"), "details")
_GAP = "[…]"


def front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The fields at the head of a file, in YAML, TOML or JSON, and the text after them."""
    try:
        if found := _FRONT_MATTER.match(text):
            source, rest = found["fields"].replace("\xa0", " "), text[found.end() :]
            is_toml = found["fence"] == "+++" or found["kind"] == "toml"
            # The base loader keeps values as they were written: a title of "No" is not `False`.
            fields = tomllib.loads(source) if is_toml else yaml.load(source, yaml.BaseLoader)
        elif re.match(r'\s*\{\s*"', text):
            fields, end = json.JSONDecoder().raw_decode(text := text.lstrip())
            rest = text[end:]
        elif re.match(r"\s*(---|\+\+\+)\s+\w+ *[:=]", text):
            raise ValueError("it has no closing line")
        else:
            return {}, text
    except (yaml.YAMLError, ValueError) as error:
        raise ValueError(f"its front matter can't be read: {error}") from error
    return (fields, rest) if isinstance(fields, dict) else ({}, rest if fields is None else text)


def from_markdown(text: str, *, is_mdx: bool) -> Page:
    fields, text = front_matter(text.replace("\xa0", " "))
    site = _SiteMarkup(text, fields, is_mdx)
    text = _PATTERN.sub(site.replace, text)
    page = from_fragment(_parser(has_indented_code=not site.has_components).render(text))
    return Page(page.body, fields, site.gaps)


def from_cell(text: str) -> Page:
    """An answer in an FAQ, which is HTML or else text whose line breaks are meant."""
    is_html = re.search(r"</\w+>|<(br|p|li)\b", text, re.I)
    return from_fragment(text if is_html else _plain_parser().render(text))


@cache
def _parser(*, has_indented_code: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.use(admon_plugin).use(deflist_plugin).use(footnote_plugin)
    return parser if has_indented_code else parser.disable("code")


@cache
def _plain_parser() -> MarkdownIt:
    return MarkdownIt("js-default", {"breaks": True})


class _SiteMarkup:
    """Rewrites a generator's markup as Markdown or HTML, and lists what only a build could fill."""

    def __init__(self, text: str, fields: dict[str, Any], is_mdx: bool) -> None:
        self._closed = set(re.findall(r"(?:[<%]-? */ *|%-? *end)([\w.-]+)", text.lower()))
        self._fields, self._is_mdx = fields, is_mdx
        self.has_components = is_mdx
        self.gaps: list[str] = []

    def replace(self, found: re.Match[str]) -> str:
        match found.lastgroup:
            case "unseen":
                return ""
            case "unknown":
                return self._gap(found[0])
            case "icon":
                return f"({found['picture']})"
            case "raw":
                return found["verbatim"]
            case "listing":
                return f"\n````\n{found['source'].strip()}\n````\n"
            case "tag" | "component":
                self.has_components |= found.lastgroup == "component"
                return self._tag(found)
            case "variable":
                return self._value(found["name"], found[0])
            case "expression" if self._is_mdx:
                return self._value(found[0][1:-1], found[0])
            case "style":
                rules = re.sub("['\"]", "", found["rules"] or "").replace(",", ";")
                return f'style="{rules}"' if rules else "class="
            case "callout":
                caption = re.sub(r"\{.*\}", "", found["caption"]).strip(" []|")
                label = caption or found["sort"].capitalize()
                return f"\n{found['indent']}{label}:\n" if label else ""
            case "tab":
                return f'{found["margin"]}!!! tab "{found["label"]}:"'
            case "alert":
                return f"{found['level'].capitalize()}:"
        return found[0]

    def _tag(self, found: re.Match[str]) -> str:
        """A Liquid tag, a shortcode or a component. What it wraps stays, under its label."""
        source = (found["liquid_tag"] or found["hugo_tag"] or found["jsx_tag"] or "").strip()
        first, _, rest = re.sub(r"\s+", " ", source).partition(" ")
        name = re.sub("^(/|end)", "", first := first.removesuffix("/")).lower()
        given = {key: double or single for key, double, single in _ATTRIBUTE.findall(rest)}
        label = escape(next(filter(None, map(given.get, (*_LABELS, ""))), ""))
        address = next(filter(None, map(given.get, ("url", "href", "to", "link"))), "")
        is_closing = name != first.lower()
        if name in ("ref", "relref", "link", "post_url") and not found["jsx_tag"]:
            return given.get("path") or rest.strip("\"' ")
        if name == "param":
            return self._value("page." + rest.strip("\"' "), found[0])
        if name == "link":
            return "</a>" if is_closing else f'<a href="{escape(address)}">'
        if re.fullmatch(_PRIVATE, name):
            return "</div>" if is_closing else "<div hidden>"
        before = found.string[found.string.rfind("\n", 0, found.start()) + 1 : found.start()]
        margin = "\n" + " " * len(before) if not before.strip() else ""
        if element := _AS_HTML.get(name):
            head = "summary" if element == "details" else "p"
            opening = f"<{element}>" + f"<{head}>{label}</{head}>" * bool(label)
            return f"{margin}{f'</{element}>' if is_closing else opening}{margin * 2}"
        if address and name != "content-ref":
            return f'{margin}<a href="{escape(address)}">{label or escape(address)}</a>{margin * 2}'
        is_alone = name not in self._closed
        if is_alone and name not in ("assign", "toc", "tocinline") and not label:
            return self._gap(found[0])
        if is_alone and name.startswith("include"):
            return self._gap(found[0])
        return f"{margin}{label}{':' * (not is_alone)} {margin * 2}" if label else margin

    def _value(self, expression: str, written: str) -> str:
        expression = expression.partition("|")[0].strip()
        if literal := re.fullmatch(r"""(["'`])([^"'`]*)\1|()([\d.]+)""", expression):
            return escape(literal[2] or literal[4] or "")
        owner, _, key = expression.partition(".")
        if owner.lower().lstrip("$") in ("page", "frontmatter") and key in self._fields:
            return escape(str(self._fields[key]))
        return "" if expression in ("site.baseurl", "site.url") else self._gap(written)

    def _gap(self, written: str) -> str:
        self.gaps.append(f"only the site's build can fill {' '.join(written.split())[:60]}")
        return _GAP
