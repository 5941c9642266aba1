"""What every kind of list item offers to `new_items`."""

from abc import ABC, abstractmethod

from wakewhen.conditions.items import links
from wakewhen.content.json.keys import key_text
from wakewhen.model.values import Json


class ListItem(ABC):
    @property
    @abstractmethod
    def fields(self) -> dict[str, Json]:
        """The values among which an id is looked for."""

    @property
    @abstractmethod
    def link(self) -> str | None: ...

    @abstractmethod
    def content(self) -> str:
        """Return the item's whole content, which is its key if it has no id or link."""

    @abstractmethod
    def texts(self) -> list[str]:
        """Return what `contains` and `regex` search."""

    @abstractmethod
    def shown(self) -> Json:
        """Return the item as an event shows it."""

    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def named(self, key: str) -> str | None:
        """Return the value that the condition's `key` names, if the item has one."""

    def field(self, name: str) -> str:
        """Return one of `fields` as text, or "" if it is missing or cannot be a key."""
        value = self.fields.get(name)
        return value if isinstance(value, str) else key_text(value) or ""

    def date(self) -> str | None:
        """Return when it was published, as written."""
        return None

    def body(self) -> str:
        """Return the content without the id and the link, where those can be left out."""
        return self.content()

    def fingerprint(self) -> str:
        """Return text that identifies the item when its key is shared or has changed."""
        link, date = self.link, self.date()
        return f"{links.without_tokens(link or '')}\n{self.title() + date if link and date else self.body()}"

    def in_format_1(self) -> "ListItem":
        """Return the item as format 1 read it."""
        return self
