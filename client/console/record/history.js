// A record's versions, each as what it changed.
import { recordHref } from "../app/address.js";
import { showChange } from "../ui/differences.js";
import { h } from "../ui/dom.js";
import { capital, dateTime, sentence } from "../ui/format.js";
import { button, code, muted } from "../ui/parts.js";

const AT_ONCE = 20;

/**
 * @param {View} view
 * @param {string} id
 * @param {Change} change
 */
function entry({ domain, model, params }, id, change) {
  const {
    version,
    action = "write",
    by,
    caller,
    other_record: other,
    reason,
    commit_time,
  } = change;
  const what = action === "write" ? sentence(change.kind, "CHANGE_KIND_") : capital(action);
  return h(
    "li",
    { "aria-current": params.get("version") === version && "true" },
    h(
      "header",
      {},
      h(
        "a",
        { class: "version", href: recordHref(domain, id, { version }), title: "View this version" },
        `v${version}`,
      ),
      h(
        "span",
        {},
        h("strong", {}, what),
        by && [" by ", h("bdi", {}, by)],
        caller && caller !== by && muted(` (token ${caller})`),
        other && [", with ", h("a", { href: recordHref(domain, other) }, code(other))],
      ),
      h("time", { datetime: commit_time }, dateTime(commit_time)),
    ),
    reason && h("q", {}, reason),
    showChange(change, model),
  );
}

/**
 * @param {View} view
 * @param {string} id
 * @param {Change[]} changes Oldest first.
 */
export function historyList(view, id, changes) {
  const unshown = changes.toReversed();
  const list = h("ol", { class: "history" });
  const showMore = () => {
    list.append(...unshown.splice(0, AT_ONCE).map((change) => entry(view, id, change)));
    more.hidden = unshown.length === 0;
  };
  const more = button("Show earlier versions", showMore, { kind: "small" });
  showMore();
  return [list, more];
}
