"""cloud add, cloud list and cloud remove."""

from typing import Annotated

from vaultkit.declare.declaration import command
from vaultkit.features.team.cloud import Cloud
from vaultkit.features.team.known_clouds import Clouds
from vaultkit.features.team.remote import without_password
from vaultkit.results import Item, Listing, Report, counted


class KnownCloud(Item, frozen=True, kw_only=True):
    name: str
    url: str
    notes: int
    fetched_at: str | None

    def _cells(self) -> dict[str, str]:
        notes = counted(self.notes, "note")
        return {"cloud": self.name, "url": self.url, "notes": notes, "fetched": self.fetched_at or ""}


@command(for_people=True, writes=True, reaches_out=True)
def cloud_add(
    clouds: Clouds,
    name: Annotated[str, "What to call it on this machine"],
    url: Annotated[str, "An SSH or HTTPS URL, or a path"],
) -> Listing[KnownCloud]:
    """Join a team's git repository. An empty one becomes a cloud. No note is shared by this."""
    next_step = (
        "Next: `vaultkit cloud_recall` lists the team's notes. To share your own, run "
        "`vaultkit policy team --initiative NAME`, then `vaultkit share NOTE`."
    )
    return Listing(items=[_known(clouds.add(name, url))], total=1, notices=(next_step,))


@command()
def cloud_list(clouds: Clouds) -> Listing[KnownCloud]:
    """The clouds that this vault knows on this machine, as of their last fetch."""
    items = [_known(cloud) for cloud in clouds.all()]
    return Listing(items=items, total=len(items))


@command(for_people=True, writes=True)
def cloud_remove(clouds: Clouds, name: str) -> Report:
    """Forget a cloud on this machine. What was shared stays in it, and what was pulled stays here."""
    clouds.remove(name)
    return Report(notices=(f'Removed the cloud "{name}" from this machine. What was shared stays in it.',))


def _known(cloud: Cloud) -> KnownCloud:
    state = cloud.state
    with cloud.mirror.view(hide=True) as team:
        return KnownCloud(
            name=cloud.name,
            url=without_password(state.url),
            notes=sum(team.count()),
            fetched_at=team.time(state.fetched_at),
        )
