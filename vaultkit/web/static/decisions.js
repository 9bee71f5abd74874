// What the queue's buttons do. Each names exactly the changes on its card, and reports the verb's own answer.
// Each gives the ids of the changes or proposals that it has settled.

import { call } from "./api.js";
import { el, toast } from "./dom.js";
import { counted, nameOf } from "./wording.js";

const MOST_LISTED = 12;

const spelt = (paths) => (paths.length === 1 ? nameOf(paths[0]) : counted(paths.length, "file"));

export async function accept(changes) {
  const ids = changes.flatMap(({ covers }) => covers);
  const { commit, accepted } = await call("accept", { changes: ids });
  const paths = [...new Set(changes.map(({ path }) => path))].filter((path) => accepted.includes(path));
  toast(
    commit
      ? `Accepted the changes to ${spelt(paths.length ? paths : accepted)}.`
      : "That was settled already.",
  );
  return ids;
}

// What the same writes did to other notes is first listed, unless the person has `chosenAlone`.
export async function undo(changes, { chosenAlone = false } = {}) {
  const own = changes.flatMap(({ covers }) => covers);
  const shown = changes.flatMap(({ path, old_path: oldPath }) => [path, oldPath]);
  const ids = await confirmed(own, shown, chosenAlone);
  if (!ids) return [];
  return (await reverse({ changes: ids })) ? ids : [];
}

async function confirmed(ids, shown, chosenAlone) {
  const { paths, kept, notices, renamed_from: vacated } = await call("undo", { changes: ids, dry_run: true });
  const what = spelt([...new Set(ids.map((id) => id.slice(id.indexOf(":") + 1)))]);
  if (kept.length && !chosenAlone) {
    const all = "Undo all of it";
    const choice = await ask(
      `Undo the changes to ${what}?`,
      [
        el("p", {}, "The same write also changed:"),
        listed(kept.map(({ path, change, accepted }) => [path, accepted ? `${change}, accepted` : change])),
        notices.filter((notice) => notice.endsWith(" is still not valid.")).map(stillNotValid),
      ],
      paths.length ? [all, `Undo only ${what}`] : [all],
    );
    if (!choice) return null;
    if (choice === all) {
      return confirmed(
        [...ids, ...kept.map(({ id }) => id)],
        [...shown, ...kept.map(({ path }) => path)],
        false,
      );
    }
  }
  // A note that was renamed since is the same note, under the path that it has now.
  const further = paths.filter((path) => !shown.includes(path) && !vacated.includes(path));
  if (!further.length || paths.length === 1) return ids;
  const list = [
    el("p", {}, "Names and links follow, so this also changes:"),
    listed(further.map((path) => [path])),
  ];
  return (await ask(`Undo the changes to ${what}?`, list, ["Undo"])) && ids;
}

const stillNotValid = (notice) => el("p.notice", {}, `Undone alone, ${notice}`);

async function reverse(args) {
  const { commit, notices } = await call("undo", args);
  const said = notices.map((notice) => notice.replace(/(?<![.?!])$/, ".")).join(" ");
  toast(
    commit ? said : `Nothing changed. ${said || "It is as it was already."}`,
    commit && el("button", { onclick: () => reverse({ commit }).then(afterRedo) }, "Take that back"),
  );
  return commit;
}

let afterRedo;
export const onTakenBack = (react) => (afterRedo = react);

export async function approve({ id, subject }) {
  const { commit } = await call("approve", { id, yes: true });
  toast(commit ? `Approved: ${subject}` : `Nothing changed, since the vault had this already: ${subject}`);
  return [id];
}

export async function reject({ id, subject }) {
  if (!(await ask("Reject this proposal?", el("p", {}, `${subject}. This cannot be undone.`), ["Reject"])))
    return [];
  await call("reject", { id });
  toast(`Rejected: ${subject}`);
  return [id];
}

function listed(entries) {
  return el(
    "ul",
    {},
    entries
      .slice(0, MOST_LISTED)
      .map(([path, mark]) => el("li", {}, path, mark && el("span.badge", {}, mark))),
    entries.length > MOST_LISTED &&
      el(
        "li",
        {},
        el(
          "details",
          {},
          el("summary", {}, `${entries.length - MOST_LISTED} more`),
          entries
            .slice(MOST_LISTED)
            .map(([path, mark]) => el("div", {}, path, mark && el("span.badge", {}, mark))),
        ),
      ),
  );
}

// Gives the choice, or "" for none. A stray Enter or the rest of a double click decides nothing.
function ask(title, content, choices) {
  const button = (label, value, more) =>
    el("button", { onclick: (event) => event.detail > 1 || dialog.close(value), ...more }, label);
  const dialog = el(
    "dialog.question",
    { "aria-label": title, onkeydown: (event) => event.stopPropagation() },
    el("h2", {}, title),
    content,
    el(
      "div.buttons",
      {},
      button("Cancel", "", { autofocus: "" }),
      choices.map((choice) => button(choice, choice)),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue);
    };
  });
}
