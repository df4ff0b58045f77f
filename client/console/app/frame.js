// What stays around every page: the domains, the navigation and who is signed in.
import { fill, h } from "../ui/dom.js";
import { compact, sentence } from "../ui/format.js";
import { icon, logo } from "../ui/icons.js";
import { button } from "../ui/parts.js";
import { NEW_DOMAIN, href } from "./address.js";
import { actor, caller, grantIn, hasRole, mayAddDomain, setActor } from "./session.js";
import { switchTheme } from "./theme.js";

/**
 * @param {string} address
 * @param {boolean} current
 * @param {Content[]} content
 */
const navLink = (address, current, ...content) =>
  h("a", { href: address, "aria-current": current && "page" }, content);

/**
 * @param {DomainSummary} summary
 * @param {string} current
 */
function pageLinks({ model: { domain }, reviews, quarantined }, current) {
  /**
   * @param {string} page
   * @param {import("../ui/icons.js").IconName} picture
   * @param {string} label
   * @param {Int64} [waiting]
   */
  const link = (page, picture, label, waiting) =>
    navLink(
      href(page ? [domain, page] : [domain]),
      page === current,
      icon(picture),
      label,
      waiting && h("span", { class: "count" }, compact(waiting)),
    );
  return [
    link("", "chart", "Overview"),
    link("records", "search", "Records"),
    link("review", "merge", "Review", reviews),
    link("quarantine", "alert", "Quarantine", quarantined),
    hasRole("SOURCE", domain) && link("load", "upload", "Load a file"),
  ];
}

export class Frame {
  main = h("main", { tabindex: "-1" });
  #pages = h("nav", { class: "pages", "aria-label": "Pages" });
  #domains = h("nav", { class: "domains", "aria-label": "Domains" });
  #role = h("small");
  #domain = "";

  /** @param {() => void} signOut */
  constructor(signOut) {
    const name = h("input", {
      value: actor(),
      placeholder: "Your name",
      "aria-label": "Your name, for the history",
      maxlength: "40",
      oninput: (event) => setActor(event.target.value),
    });
    const person = h(
      "div",
      { class: "person" },
      caller.name ? h("div", {}, h("strong", {}, caller.name), this.#role) : name,
      button("", switchTheme, { icon: "contrast", kind: "quiet", label: "Switch light and dark" }),
      caller.name && button("", signOut, { icon: "exit", kind: "quiet", label: "Sign out" }),
    );
    const brand = h("a", { class: "brand", href: href([]) }, logo(), "Ingot");
    this.nodes = [
      button("Skip to the content", () => this.main.focus(), { kind: "skip" }),
      h("aside", { class: "sidebar" }, brand, this.#pages, this.#domains, person),
      this.main,
    ];
  }

  /**
   * @param {DomainSummary[]} domains
   * @param {string} current A domain, if any.
   * @param {string} page
   */
  navigate(domains, current, page) {
    const summary = domains.find(({ model }) => model.domain === current);
    this.#domain = summary ? current : "";
    this.#role.textContent = sentence(grantIn(current)?.role ?? "", "ROLE_");
    fill(this.#pages, summary && pageLinks(summary, page));
    fill(
      this.#domains,
      h("h2", {}, "Domains"),
      domains.map(({ model: { domain }, records }) =>
        navLink(
          href([domain]),
          domain === current,
          icon("layers"),
          h("span", { class: "clip" }, domain),
          h("small", {}, compact(records)),
        ),
      ),
      mayAddDomain(domains) &&
        navLink(href([NEW_DOMAIN]), current === NEW_DOMAIN || !current, icon("plus"), "New domain"),
    );
  }

  /** @param {Content} page */
  show(page) {
    const inUse = this.main.querySelector(":focus")?.ariaLabel;
    fill(this.main, page);
    this.main.ariaBusy = null;
    const heading = this.main.querySelector("h1")?.textContent;
    document.title = [...new Set([heading, this.#domain, "Ingot"])].filter(Boolean).join(" · ");
    scrollTo(0, 0);
    // A control that has had its own page drawn anew keeps the keyboard.
    const same = inUse && this.main.querySelector(`[aria-label="${CSS.escape(inUse)}"]`);
    const first = same || this.main.querySelector("[autofocus]");
    (first instanceof HTMLElement ? first : this.main).focus({ preventScroll: true });
  }
}
