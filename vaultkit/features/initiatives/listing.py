"""The list of initiatives."""

from vaultkit.core.view import View
from vaultkit.declare.declaration import verb
from vaultkit.index.read.commits import recorded_at
from vaultkit.index.read.initiatives import initiative_names
from vaultkit.index.read.page import Page
from vaultkit.index.read.where import EVERYTHING
from vaultkit.results import Item, Listing, counted


class Initiative(Item, frozen=True, kw_only=True):
    name: str
    path: str | None  # of its hub
    notes: int
    open_tasks: int
    last_activity: str | None

    def _text(self) -> str:
        tasks = [counted(self.open_tasks, "open task")] if self.open_tasks else []
        active = [f"last active {self.last_activity[:10]}"] if self.last_activity else []
        return " · ".join((self.name, counted(self.notes, "note"), *tasks, *active))


@verb(cost="moderate")
def initiatives(view: View, page: Page) -> Listing[Initiative]:
    """Each initiative, with its counts and last activity."""
    names = initiative_names(view)
    items = [_described(view.but(initiative=name), name) for name in page.cut(names)]
    return Listing(items=items, total=len(names), offset=page.offset)


def _described(view: View, name: str) -> Initiative:
    hub = view.hub(name)
    latest = view.but(valid_at=None).notes(EVERYTHING, Page(1), "recent")
    return Initiative(
        name=name,
        path=hub.path if hub else None,
        notes=view.count()[0],
        open_tasks=view.open_todos(),
        last_activity=view.time(recorded_at(view, latest[0].first)) if latest else None,
    )
