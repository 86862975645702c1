"""What each list's address asks for: its filters, its order and its page."""

from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AwareDatetime, BaseModel, Field, StringConstraints, field_validator, model_validator

from firmloop.cases.labels import parse_labels
from firmloop.cases.people import checked_name
from firmloop.cases.sessions import Status
from firmloop.cases.state.requests import RequestKind
from firmloop.cases.views import Request
from firmloop.server.api_models import Place
from firmloop.server.inbox.context import PageContext

PAGE = 25
_Text = Annotated[str, StringConstraints(strip_whitespace=True)]
_Day = Annotated[date, Field(ge=date(1970, 1, 1), le=date(9000, 1, 1))]


class ListQuery(BaseModel):
    """Days are in UTC, and `until` is the last that counts."""

    paging: ClassVar[set[str]] = {"after"}

    search: _Text | None = None
    domain: str | None = None
    label: list[str] = []
    since: _Day | None = None
    until: _Day | None = None
    after: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_empty_fields(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in given.items() if not isinstance(value, str) or value.strip()}

    @field_validator("label")
    @classmethod
    def _without_empty_labels(cls, labels: list[str]) -> list[str]:
        return [label for label in labels if label.strip()]

    @property
    def this_page(self) -> dict[str, Any]:
        """The query of this page's address."""
        return self.model_dump(exclude_defaults=True)

    @property
    def first_page(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True, exclude=self.paging)

    def filters(self) -> dict[str, Any]:
        """Give the filters as a `Runtime` takes them."""
        given = self.model_dump(exclude={*self.paging, "sort", "label"})
        labels = parse_labels(self.label)
        return given | {"labels": labels or None, "until": self.until and self.until + timedelta(days=1)}


class WaitingQuery(ListQuery):
    paging: ClassVar[set[str]] = {"after", "expiry", "cost"}

    kind: RequestKind | None = None
    sort: Literal["urgent", "newest", "oldest", "cost"] = "urgent"
    expiry: AwareDatetime | None = None
    cost: Decimal | None = None

    def read(self, context: PageContext, limit: int = PAGE + 1) -> list[Request]:
        """By default, read the page, and one Request more if there is a next page."""
        last = Place(self.expiry, checked_name("A case id", self.after), self.cost) if self.after else None
        return context.runtime.inbox(context.actor, limit, after=last, sort=self.sort, **self.filters())


class CasesQuery(ListQuery):
    parent: str | None = None
    status: Status | Literal["overdue"] | None = None
    sort: Literal["newest", "oldest"] = "newest"

    def filters(self) -> dict[str, Any]:
        return super().filters() | ({"status": None, "overdue": True} if self.status == "overdue" else {})


class EffectsQuery(ListQuery):
    tool: _Text | None = None
    approved_by: _Text | None = None
    min_cost: Annotated[Decimal, Field(ge=0)] | None = None
    sort: Literal["newest", "oldest"] = "newest"
