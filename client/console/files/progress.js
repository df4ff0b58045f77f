// A load as it goes, and what came of it.
import { loadFile } from "../api/hub.js";
import { href } from "../app/address.js";
import { fill, h } from "../ui/dom.js";
import { counted, grouped, sentence } from "../ui/format.js";
import { badge, card, notice, row, stack } from "../ui/parts.js";
import { messageOf } from "../ui/states.js";
import { inFormWords } from "./options.js";

/** @param {LoadProgress} progress */
export const outcomeBadges = ({ counts }) =>
  row(
    Object.entries(counts).map(([outcome, count]) =>
      badge(
        `${grouped(count)} ${sentence(outcome).toLowerCase()}`,
        outcome === "QUARANTINED" ? "bad" : "",
      ),
    ),
  );

/**
 * @param {HTMLElement} place Where it is shown.
 * @param {string} domain
 * @param {File} file
 * @param {Record<string, string>} options
 * @param {(say: (text: string) => void) => Promise<string>} [finish] A last step, and what it did.
 */
export async function runLoad(place, domain, file, options, finish) {
  const bar = h("progress", { "aria-label": "Progress" });
  const status = h("p", { role: "status" }, "Sending the file…");
  const details = h("div", { class: "stack" });
  fill(place, card(`Loading ${file.name}`, null, stack(bar, status, details)));
  const loading = new AbortController();
  addEventListener("beforeunload", (event) => event.preventDefault(), { signal: loading.signal });
  try {
    const last = await loadFile(domain, file, options, (progress) => {
      bar.value = progress.share;
      fill(status, `${counted(progress.entities, "row")} so far`);
      fill(details, outcomeBadges(progress));
    });
    const finished = (await finish?.((text) => fill(status, text))) ?? "";
    fill(status, `Loaded ${counted(last.entities, "row")}. ${finished}`);
    const open = h("a", { class: "button primary", href: href([domain]) }, `Open ${domain}`);
    details.append(
      row(
        open,
        last.counts.QUARANTINED > 0 &&
          h("a", { class: "button", href: href([domain, "quarantine"]) }, "See the quarantine"),
      ),
    );
    if (document.activeElement === document.body) open.focus();
  } catch (error) {
    bar.value ||= 0;
    const again = h("a", { href: href([domain, "load"]) }, "Load it again");
    details.append(
      notice(
        "bad",
        `${inFormWords(messageOf(error))}. The rows that went in stay, and are not doubled by another load.`,
        again,
      ),
    );
  } finally {
    loading.abort();
  }
}
