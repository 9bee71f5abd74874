"""Handoffs as a read of the present shows them: this branch's first, with what the code has done since."""

from msgspec.structs import replace

from vaultkit.canon import Distance, Progress
from vaultkit.core.call import Call
from vaultkit.core.view import View
from vaultkit.features.briefing.sections import as_handoff
from vaultkit.index.read.commits import recorded_at
from vaultkit.index.read.node import Node
from vaultkit.showing.entries import Entry

_MOST_FROM_ELSEWHERE = 2  # Branches that were merged long ago each leave one behind.


class BranchHandoffs:
    def __init__(self, call: Call, view: View) -> None:
        self._view, self._progress = view, Progress(call, view)

    def nearest_first(self, handoffs: list[Node]) -> list[Node]:
        """Within a project, another project's are left out."""
        distances = {
            node.path: self._progress.distance(self._view.note(node).properties) for node in handoffs
        }
        ordered = sorted(handoffs, key=lambda node: distances[node.path])
        near = [node for node in ordered if distances[node.path] < Distance.OTHER_BRANCH]
        others = [node for node in ordered if distances[node.path] == Distance.OTHER_BRANCH]
        return near + others[:_MOST_FROM_ELSEWHERE]

    def entry(self, node: Node) -> Entry:
        view, shown = self._view, as_handoff(self._view, node)
        written = node.valid_from or recorded_at(view, node.first) or view.moment
        account = self._progress.account(view.note(node).properties, written)
        return replace(shown, remark=" · ".join(filter(None, (shown.remark, account))))
