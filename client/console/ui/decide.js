// The dialog of every decision: it shows what a dry run gives, and only then lets it be made.
import { hasCode } from "../api/hub.js";
import { titleOf } from "../api/model.js";
import { actor } from "../app/session.js";
import { showChange } from "./differences.js";
import { fill, form, h } from "./dom.js";
import { button, notice } from "./parts.js";
import { messageOf, skeleton } from "./states.js";

const TYPING_MILLISECONDS = 250;

/**
 * @template Result
 * @typedef {object} Plan
 * @property {string} title
 * @property {Content} about
 * @property {string} confirm The text of its button.
 * @property {boolean} [danger]
 * @property {Content} [inputs] A change in them is previewed anew.
 * @property {HubRecord[]} [records] As they were seen. If one has changed since, nothing is decided.
 * @property {() => string | false} [lacks] Says what is still to be filled in.
 * @property {(decision: Decision) => Promise<Result>} send
 * @property {(result: Result, records: HubRecord[]) => Content} preview
 * @property {(result: Result) => void} done
 */

/**
 * @param {View} view
 * @param {string} title
 * @param {Content[]} content
 */
export function openDialog(view, title, ...content) {
  /** @type {() => void} */
  const close = () => dialog.close();
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: (event) => event.target.remove() },
    h("h2", {}, title),
    content,
    button("", close, { icon: "close", kind: "quiet close", label: "Close" }),
  );
  view.signal.addEventListener("abort", close);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * @param {View} view
 * @param {HubRecord} seen
 * @returns {Promise<{now: HubRecord, changes: Content}>}
 */
async function changesSince(view, seen) {
  const { record: now } = await view.read("HubService/GetRecord", { ref: seen.id });
  const title = h("bdi", {}, titleOf(seen, view.model));
  if (now.id !== seen.id)
    return { now, changes: h("p", {}, title, " was merged into another record.") };
  if (now.version === seen.version) return { now, changes: null };
  const versions = { earlier: { version: seen.version }, later: { version: now.version } };
  const { change } = await view.read("QueryService/DiffRecord", { ref: seen.id, ...versions });
  const heading = h("p", {}, title, ` went from version ${seen.version} to ${now.version}.`);
  return { now, changes: [heading, showChange(change, view.model)] };
}

/**
 * @template Result
 * @param {View} view
 * @param {Plan<Result>} plan
 */
export function decide(view, plan) {
  let records = plan.records ?? [];
  let latest = 0; // Counts previews, so that a slow one cannot stand for later inputs.
  let timer = 0;
  const preview = h("div", { class: "preview", "aria-live": "polite" }, skeleton());
  const reason = h("input", {
    placeholder: "Reason, for the history (optional)",
    "aria-label": "Reason",
  });
  const confirm = button(plan.confirm, "submit", {
    kind: plan.danger ? "primary danger" : "primary",
  });

  /** @param {boolean} dry_run */
  const send = (dry_run) =>
    plan.send({
      ...{ actor: actor(), reason: reason.value, dry_run },
      ...{ expected_version: records[0]?.version, expected_other_version: records[1]?.version },
    });

  /** @param {unknown} error */
  async function explainFailure(error) {
    const retry = button("Try again", () => refresh(0), { kind: "small" });
    const failure = notice("bad", messageOf(error), !hasCode(error, "INVALID_ARGUMENT") && retry);
    if (!hasCode(error, "ABORTED")) return failure;
    const found = await Promise.all(records.map((seen) => changesSince(view, seen))).catch(
      () => null,
    );
    if (!found) return failure;
    const accept = () => {
      records = found.map(({ now }) => now);
      dialog.addEventListener("close", () => view.signal.aborted || decided || view.reload());
      refresh(0);
    };
    const heading = h("strong", {}, "Someone else changed this meanwhile. Nothing was saved.");
    const goOn = button("Preview on the new version", accept);
    return notice(
      "warn",
      h(
        "div",
        { class: "stack" },
        heading,
        found.map(({ changes }) => changes),
        goOn,
      ),
    );
  }

  /** @param {() => Promise<[shown: Content, ready: boolean] | void>} work */
  async function step(work) {
    const mine = ++latest;
    confirm.disabled = true;
    preview.ariaBusy = "true";
    const outcome = await work().catch(async (error) => [await explainFailure(error), false]);
    if (mine !== latest || !outcome) return;
    fill(preview, /** @type {Content} */ (outcome[0]));
    confirm.disabled = !outcome[1];
    preview.ariaBusy = null;
    preview.querySelector(".notice.warn")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} delay */
  function refresh(delay) {
    clearTimeout(timer);
    step(async () => {
      await new Promise((resolve) => (timer = setTimeout(resolve, delay)));
      const lacking = plan.lacks?.();
      if (lacking) return [h("p", { class: "hint" }, lacking), false];
      return [plan.preview(await send(true), records), true];
    });
  }

  let decided = false;
  const submit = () =>
    step(async () => {
      const result = await send(false);
      decided = true;
      dialog.close();
      if (!view.signal.aborted) plan.done(result);
    });
  const inputs =
    plan.inputs && h("div", { oninput: () => refresh(TYPING_MILLISECONDS) }, plan.inputs);
  const dialog = openDialog(
    view,
    plan.title,
    h("p", { class: "about" }, plan.about),
    form(
      {},
      submit,
      h("div", { class: "body" }, inputs, h("div", {}, h("h3", {}, "Preview"), preview)),
      h(
        "footer",
        {},
        reason,
        button("Cancel", () => dialog.close()),
        confirm,
      ),
    ),
  );
  refresh(0);
}
