"""Finding the article in a web page: what a reader would see, collapsed parts included."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import tinycss2  # type: ignore[import-untyped]
from bs4 import BeautifulSoup, Tag
from soupsieve import SelectorSyntaxError

# Where Zendesk, Freshdesk, Intercom, Help Scout, Docusaurus and MkDocs put an article's text.
_BODIES = (
    ".article-body, [itemprop=articleBody], .fw-content--single-article, .article_body, "
    "#fullArticle, .theme-doc-markdown, .md-content__inner"
)
_NEVER_SHOWN = frozenset({
    "head", "title", "script", "style", "template", "noscript", "svg", "video", "audio",
    "del", "s", "strike", "nav", "dialog", "select", "textarea",
})  # fmt: skip
_MENU_ROLES = ("navigation", "banner", "contentinfo", "search", "dialog", "menu", "menubar")
_MENU_NAME = re.compile(
    r"(\w+[-_]+)*(breadcrumbs?|sidebar|navbar|sub-nav|toc|table-of-contents|pagination)([-_]\w+)?|"
    r"(site-|page-)?(nav|menu|footer)|site-header|skip-(link|navigation)|cookie-\w+|comments|"
    r"article-(votes|relatives|comments|author|meta|share|subscribe|more-questions|feedback)|"
    r"(related|recent)-articles|fw-feedback|intercom-reaction-picker|"
    r"headerlink|hash-link|linenos"
)
_PRIVATE_NAME = re.compile(r"(internal|staff|agents?|private)([-_](only|notes?))|internal|draft")
_HIDDEN_NAMES = frozenset({
    "hidden", "hide", "d-none", "is-hidden", "invisible", "sr-only", "visually-hidden",
    "visibility-hidden", "screen-reader-text", "footnote-backref",
})  # fmt: skip
_SHOWN_WHEN_WIDE = re.compile(r"\b(d-)?(sm|md|lg|xl)[-:](block|flex|inline|grid|table)")
_HIDING = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(opacity|font-size)\s*:\s*0(px)?\s*(;|!|$)", re.I
)
_STRUCK = re.compile("line-through|strikethrough", re.I)
_PANEL_NAME = re.compile(r"accordion|collaps|answer|tab-?(pane|content)|tabbed-block|spoiler")
_OPENER_NAME = re.compile(
    r"(question|toggler?|trigger|accordion|collapsible)([-_]+(title|header|heading|button))?(\s|$)"
)
_RAISED = re.compile(r"vertical-align\s*:\s*super|(^|[\s_-])(cents|superscript)(\s|$)")
_POINTERS = ("aria-controls", "data-target", "data-bs-target")


@dataclass
class Page:
    """An article of any format, once it is HTML."""

    body: Tag
    fields: dict[str, Any] = field(default_factory=dict)
    """What it says of itself, such as its title, its address and whether it is a draft."""
    gaps: list[str] = field(default_factory=list)
    """What a reader would get, and could not be read."""


def from_fragment(html: str) -> Page:
    """HTML that is all article."""
    soup = BeautifulSoup(f"<body>{html}", "lxml")
    _remove_unseen(soup, soup, is_page=False)
    return Page(soup)


def from_page(html: str) -> Page:
    """A whole page, with its menus around it."""
    soup = BeautifulSoup(html if "<" in html else f"<p>{html}", "lxml")
    fields = {}
    if canonical := soup.select_one("link[rel=canonical][href]"):
        fields["url"] = canonical["href"]
    if keywords := soup.select_one("meta[name=keywords][content]"):
        fields["keywords"] = keywords["content"]
    tab_title = soup.title.get_text() if soup.title else ""
    main = soup.select_one("main, [role=main]") or soup.body or soup
    bodies, articles = main.select(_BODIES), main.find_all("article")
    if len(bodies) == 1:
        body = bodies[0]
    else:
        body = articles[0] if len(articles) == 1 and articles[0].h1 else main
    _remove_unseen(soup, body, is_page=True)
    if not body.h1:
        heading = body.find_previous("h1")
        fields["title"] = heading.get_text() if heading else tab_title
    return Page(body, fields)


def opens_a_panel(tag: Tag) -> bool:
    """Whether a click on it shows the text that follows, as on a question of an FAQ."""
    marks = ("aria-expanded", "onclick", *_POINTERS)
    return any(map(tag.has_attr, marks)) or bool(_OPENER_NAME.search(" ".join(_names(tag))))


def _remove_unseen(soup: BeautifulSoup, body: Tag, *, is_page: bool) -> None:
    """Remove all that is out of a reader's sight. The body and what holds it always stay."""
    tags, holders = soup.find_all(), {id(tag) for tag in (body, *body.parents)}
    styled = _hidden_by_style_sheets(soup)
    opened = {
        target.lstrip("#")
        for tag in tags
        for pointer in _POINTERS
        for target in str(tag.get(pointer, "")).split()
    }
    _label_tabs(soup, tags)
    _hide_columns(soup)
    for tag in tags:
        if id(tag) in holders or tag.decomposed:
            continue
        names, style = _names(tag), f"{tag.get('style', '')};{styled.get(id(tag), '')}"
        is_hidden = (
            tag.has_attr("hidden")
            or _HIDING.search(style)
            or (_HIDDEN_NAMES.intersection(names) and not _SHOWN_WHEN_WIDE.search(" ".join(names)))
        )
        if (
            tag.name in _NEVER_SHOWN
            or _STRUCK.search(" ".join([style, *names]))
            or any(map(_PRIVATE_NAME.fullmatch, names))
            or (is_hidden and not (tag.get("id") in opened or _is_collapsed(tag)))
            or (is_page and _is_menu(tag))
        ):
            tag.clear(decompose=True)
            tag.name, tag.attrs = "td" if tag.name in ("td", "th") else "span", {}
        elif _RAISED.search(" ".join([style, *names])):
            tag.name = "sup"


def _names(tag: Tag) -> list[str]:
    return [name.lower() for name in tag.get_attribute_list("class") if name]


def _hidden_by_style_sheets(soup: BeautifulSoup) -> dict[int, str]:
    """The rules that hide or strike, by each tag's `id()`. Those under `@media` may not apply."""
    styled = {}
    for sheet in soup.find_all("style", media=lambda media: media != "print"):
        for rule in tinycss2.parse_stylesheet(sheet.string or ""):
            style = tinycss2.serialize(rule.content) if rule.type == "qualified-rule" else ""
            if _HIDING.search(style) or _STRUCK.search(style):
                with suppress(SelectorSyntaxError, NotImplementedError):
                    found = soup.select(tinycss2.serialize(rule.prelude))
                    styled.update({id(tag): style for tag in found})
    return styled


def _is_collapsed(tag: Tag) -> bool:
    if tag.get("hidden") == "until-found" or tag.get("role") == "tabpanel":
        return True
    if _PANEL_NAME.search(" ".join(_names(tag))):
        return True
    before = tag.find_previous_sibling()
    if before is None or before.find(["p", "div", "li"]):  # A whole item, and not its question.
        return False
    opener = before.button if before.name.startswith("h") and before.button else before
    return opener.name == "dt" or opens_a_panel(opener)


def _is_menu(tag: Tag) -> bool:
    if tag.get("role") in _MENU_ROLES or tag.name == "footer":
        return True
    # A heading's id is made from its words, so it says nothing of its purpose.
    names = [*_names(tag), str(tag.get("id", "")) * (tag.name in ("div", "ul"))]
    if any(map(_MENU_NAME.fullmatch, names)):
        return not (tag.h1 and tag.p)
    if tag.name == "form":  # Some frameworks wrap the whole page in one.
        return not tag.find(["h1", "h2", "h3"])
    if tag.name == "header":
        has_title = tag.h1 and not tag.h1.find_next("h1")  # Else that one is the site's name.
        return not (has_title or tag.find_parent(["main", "article", "section"]))
    if tag.name == "aside":  # Within an article it is a callout, unless it is mostly links.
        linked = sum(len(link.get_text(strip=True)) for link in tag.find_all("a"))
        is_inside = tag.find_parent(["main", "article"])
        return not is_inside or 2 * linked > len(tag.get_text(strip=True))
    return False


def _hide_columns(soup: BeautifulSoup) -> None:
    """GitBook hides a whole column by a mark on its header."""
    for header in soup.find_all("th", {"data-hidden": True}):
        column, table = len(header.find_previous_siblings()), header.find_parent("table")
        for row in table.find_all("tr") if table else ():
            for cell in row.find_all(["td", "th"])[column : column + 1]:
                cell["hidden"] = ""


def _label_tabs(soup: BeautifulSoup, tags: list[Tag]) -> None:
    """Move each tab's name to the head of its panel."""
    tabs = [
        tag
        for tag in tags
        if tag.get("role") == "tab" or (tag.parent and "tabbed-labels" in _names(tag.parent))
    ]
    panels = [tag for tag in tags if tag.get("role") == "tabpanel" or "tabbed-block" in _names(tag)]
    if len(tabs) == len(panels):
        for tab, panel in zip(tabs, panels, strict=True):
            panel.insert(0, soup.new_tag("p", string=f"{tab.get_text().strip()}:"))
            tab.clear()
