"""An item of a JSON array or of a JSON feed."""

from wakewhen.conditions.items.item import ListItem
from wakewhen.content.json import jsondata, paths
from wakewhen.content.json.keys import key_text, link_field
from wakewhen.content.markup import resolve
from wakewhen.content.text import normalised
from wakewhen.model.values import Json

_TITLE_FIELDS = ("title", "name", "headline", "subject", "text", "summary", "content_text")
_DATE_FIELDS = (
    "date_published",
    "published",
    "published_at",
    "publishedAt",
    "pubDate",
    "created_at",
    "createdAt",
    "date",
)


class JsonItem(ListItem):
    def __init__(self, value: Json, feed_url: str | None = None) -> None:
        self._value, self._feed_url = value, feed_url
        self._fields = value if isinstance(value, dict) else {}

    @property
    def fields(self) -> dict[str, Json]:
        return self._fields

    @property
    def link(self) -> str | None:
        name = link_field(self._fields)
        return name and str(self._fields[name])

    def content(self) -> str:
        return jsondata.canonical(self._value).decode()

    def texts(self) -> list[str]:
        return [normalised(value) for value in jsondata.scalars(self._value) if isinstance(value, str)]

    def shown(self) -> Json:
        if self._feed_url is None or not self.fields:
            return self._value
        title = self._first(("title", "summary", "content_text")) or ""
        link = self._first(("url", "external_url"))
        url = resolve(self._feed_url, link) if link else None
        return {"text": "", "url": url, **self.fields} | {"text": normalised(title), "url": url}

    def title(self) -> str:
        return self._first(_TITLE_FIELDS) or jsondata.as_text(self._value)

    def named(self, key: str) -> str | None:
        found = paths.compiled(key).find(self._value)
        return key_text(found[0] if len(found) == 1 else found or None)

    def date(self) -> str | None:
        return self._first(_DATE_FIELDS)

    def _first(self, names: tuple[str, ...]) -> str | None:
        for name in names:
            if value := self._fields.get(name):
                return jsondata.as_text(value)
        return None
