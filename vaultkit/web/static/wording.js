// Dates and counts as the page writes them. Times are in the vault's zone, as on the command line.

import { state } from "./state.js";

export const seconds = (time) => (typeof time === "string" ? Date.parse(time) / 1000 : time);

const written = (time, options) =>
  new Date(seconds(time) * 1000).toLocaleString(undefined, { timeZone: state.vault.zone, ...options });

export const day = (time) => written(time, { dateStyle: "medium" });

export const minute = (time) => written(time, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });

export const counted = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export const spoken = (identifier) => identifier.replaceAll("_", " ");

export const nameOf = (path) => path.split("/").at(-1).replace(/\.md$/i, "");
