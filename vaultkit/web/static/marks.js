// What sets a note apart, as badges. The note panel and the search results show the same ones.

import { badge, verdictBadge } from "./evidence.js";
import { day } from "./wording.js";

const BAD_STATUSES = ["refuted", "cancelled"];

export function marks(note, isHidden) {
  const { layer, status, valid, valid_from: from, valid_to: to, forked_with: rivals, check } = note;
  return [
    isHidden && badge("private", "hidden from agents"),
    layer !== "warm" && badge("plain", layer),
    status && badge(BAD_STATUSES.includes(status) ? "bad" : "plain", status),
    from && badge("plain", `since ${day(from)}`),
    to && badge("plain", `until ${day(to)}`),
    !valid && badge("bad", "not true at this time"),
    note.under_review && badge("bad", "under review"),
    rivals?.length > 0 && badge("bad", `fork: ${rivals.join(", ")} replaced the same note`),
    note.from_cloud && badge("plain", "from a cloud"),
    check && verdictBadge(check),
  ];
}
