// One action on many quarantine entries: those that are ticked, or all that the filter finds.
import { hasCode } from "../api/hub.js";
import { decide } from "../ui/decide.js";
import { fill, h } from "../ui/dom.js";
import { counted, grouped, number } from "../ui/format.js";
import { button, checkbox, labelled, notice, row } from "../ui/parts.js";
import { toast } from "../ui/states.js";
import { resubmitWord } from "./entry.js";

const ABOUT = {
  RESUBMIT: "Each write is sent again, under today's model. Those that still have a problem stay.",
  LINK: "Each entity joins its one candidate. Those with several stay.",
  CREATE: "Each entity gets a record of its own, which no rule joins to those that it matches.",
  REJECT: "The writes are thrown away. This cannot be undone.",
};

/** @param {Int64 | number | undefined} count */
const entries = (count) => counted(count, "entry", "entries");

/**
 * @param {View} view
 * @param {Int64[]} numbers
 * @param {object} request
 */
async function resolveEach(view, numbers, request) {
  let remaining = 0;
  for (const number of numbers) {
    try {
      if (
        (await view.write("QueueService/ResolveQuarantine", { number, ...request })).result?.problem
      )
        ++remaining;
    } catch (error) {
      if (hasCode(error, "FAILED_PRECONDITION")) ++remaining;
      else if (!hasCode(error, "NOT_FOUND")) throw error;
    }
  }
  return { resolved: String(numbers.length - remaining), remaining: String(remaining) };
}

/**
 * The same fix for every entry, in the field that the filter names.
 * @param {string} path
 */
function sharedFix(path) {
  const value = h("input", { placeholder: "Keep each entry's own" });
  const leaveOut = checkbox(`Leave out ${path}`);
  const [name, member] = path.split(".");
  const read = () => {
    if (leaveOut.input.checked) return { remove: [path] };
    const text = { text: value.value };
    return value.value
      ? { set: { [name]: member ? { group: { fields: { [member]: text } } } : text } }
      : {};
  };
  return {
    node: h("div", { class: "row bottom" }, labelled(`Set ${path} to`, value), leaveOut.node),
    read,
  };
}

/**
 * @param {View} view
 * @param {QuarantineFilter} filter
 * @param {number} count How many entries it finds.
 * @param {HTMLElement} list Holds a checkbox for each that is shown.
 */
export function bulkActions(view, filter, count, list) {
  const ticked = () =>
    [...list.querySelectorAll("input")]
      .filter((box) => box.name === "entry" && box.checked)
      .map((box) => box.value);

  /**
   * @param {keyof typeof ABOUT} action
   * @param {string} verb
   */
  function act(action, verb) {
    const numbers = ticked();
    const fix = action === "RESUBMIT" && filter.field ? sharedFix(filter.field) : undefined;
    decide(view, {
      title: `${verb} ${entries(numbers.length || count)}`,
      ...{ about: ABOUT[action], confirm: verb, danger: action === "REJECT", inputs: fix?.node },
      send(decision) {
        const request = {
          resolution: { ...fix?.read(), action: `QUARANTINE_ACTION_${action}` },
          decision,
        };
        if (numbers.length > 0) return resolveEach(view, numbers, request);
        return view.write("QueueService/BulkResolveQuarantine", { filter, ...request });
      },
      preview: ({ resolved, remaining }) =>
        notice(
          number(remaining) > 0 ? "warn" : "",
          `${entries(resolved)} would be closed, and ${grouped(remaining)} would stay.`,
        ),
      done({ resolved }) {
        toast(`Closed ${entries(resolved)}`);
        view.reload();
      },
    });
  }

  const bar = row();
  const draw = () => {
    const scope = ticked().length ? `${ticked().length} selected` : `all ${grouped(count)}`;
    /**
     * @param {keyof typeof ABOUT} action
     * @param {string} verb
     */
    const offer = (action, verb) =>
      button(`${verb} ${scope}`, () => act(action, verb), {
        kind: action === "REJECT" ? "danger" : "",
      });
    fill(
      bar,
      offer("RESUBMIT", resubmitWord(filter.cause)),
      filter.cause === "CAUSE_POSSIBLE_DUPLICATE" && offer("LINK", "Link"),
      ["CAUSE_POSSIBLE_DUPLICATE", "CAUSE_MULTIPLE_MATCHES"].includes(filter.cause) &&
        offer("CREATE", "Create records for"),
      offer("REJECT", "Reject"),
    );
  };
  list.addEventListener(
    "input",
    ({ target }) => target instanceof HTMLInputElement && target.name === "entry" && draw(),
  );
  draw();
  return bar;
}
