// Loading, empty and failed: how any part of a page looks when it has nothing else to show.
import { hasCode } from "../api/hub.js";
import { fill, h } from "./dom.js";
import { capital } from "./format.js";
import { icon } from "./icons.js";
import { button, notice } from "./parts.js";

const TOAST_MILLISECONDS = 6000;

/** @param {unknown} error */
export const messageOf = (error) => capital(error instanceof Error ? error.message : String(error));

/**
 * @param {import("./icons.js").IconName} picture
 * @param {string} title
 * @param {Content} [about]
 * @param {Content} [action]
 */
export const emptyState = (picture, title, about, action) =>
  h(
    "div",
    { class: "state" },
    icon(picture),
    h("h3", {}, title),
    about && h("p", {}, about),
    action,
  );

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function errorState(error, retry) {
  if (hasCode(error, "NOT_FOUND")) return emptyState("search", "Not found", messageOf(error));
  if (hasCode(error, "INVALID_ARGUMENT")) return notice("bad", messageOf(error));
  const state = emptyState(
    "alert",
    "That did not work",
    messageOf(error),
    button("Try again", retry),
  );
  state.role = "alert";
  return state;
}

export const skeleton = () => h("div", { class: "skeleton" }, h("i"), h("i"), h("i"));

/** @param {string} why What takes the time. It shows only if the wait goes on. */
export const waiting = (why) => [h("p", { class: "hint waiting" }, why), skeleton()];

/**
 * A part that is there at once, and is filled when its content comes. Content may ask for the
 * keyboard with `autofocus`.
 * @param {() => Promise<Content>} make
 * @param {Content} [meanwhile]
 */
export function later(make, meanwhile = skeleton()) {
  const part = h("div", { class: "part" });
  async function attempt() {
    part.ariaBusy = "true";
    fill(part, meanwhile);
    try {
      fill(part, await make());
      const first = part.querySelector("[autofocus]");
      if (first instanceof HTMLElement) first.focus();
    } catch (error) {
      if (error instanceof DOMException && error.name === "AbortError") return;
      fill(part, errorState(error, attempt));
    }
    part.ariaBusy = null;
  }
  attempt();
  return part;
}

/**
 * Runs one thing at a time, with its part marked busy and any failure shown.
 * @param {HTMLElement} part
 * @param {HTMLElement} report Where a failure goes.
 * @param {() => Promise<unknown>} work
 */
export async function whileBusy(part, report, work) {
  if (part.ariaBusy) return;
  part.ariaBusy = "true";
  fill(report);
  await work().catch((error) => fill(report, notice("bad", messageOf(error))));
  part.ariaBusy = null;
}

/** @param {string} text Says for a moment what has been done. */
export function toast(text) {
  document.querySelector(".toast")?.remove();
  const shown = h("div", { class: "toast", role: "status" }, icon("check"), text);
  document.body.append(shown);
  setTimeout(() => shown.remove(), TOAST_MILLISECONDS);
}
