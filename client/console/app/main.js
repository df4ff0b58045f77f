// Starts the console, and draws the page that the address names.
import { hasCode, rpc, tokenEvents } from "../api/hub.js";
import { newDomainPage } from "../files/new_domain.js";
import { loadPage } from "../files/load.js";
import { overviewPage } from "../pages/overview.js";
import { searchPage } from "../pages/search.js";
import { signInPage } from "../pages/sign_in.js";
import { quarantinePage } from "../queues/quarantine.js";
import { reviewPage } from "../queues/review.js";
import { recordPage } from "../record/page.js";
import { fill, h, onKeys } from "../ui/dom.js";
import { emptyState, errorState } from "../ui/states.js";
import { NEW_DOMAIN, currentAddress, go, href } from "./address.js";
import { Frame } from "./frame.js";
import { hasRole, identify, mayAddDomain } from "./session.js";
import { startTheme } from "./theme.js";

/** @type {Map<string, (view: View) => Content>} */
const PAGES = new Map([
  ["", overviewPage],
  ["records", (view) => (view.ref ? recordPage : searchPage)(view)],
  ["review", reviewPage],
  ["quarantine", quarantinePage],
  ["load", (view) => (hasRole("SOURCE", view.domain) ? loadPage(view) : missing("page"))],
]);

/** @type {Frame | undefined} Unset while nobody is signed in. */
let frame;
let visit = new AbortController();

/** @param {string} what */
function missing(what) {
  const home = h("a", { class: "button", href: href([]) }, "Go to the start");
  return emptyState("search", `No such ${what}`, "It does not exist, or is not open to you.", home);
}

/** @param {AbortSignal} signal */
const listDomains = async (signal) =>
  (await rpc("HubService/ListModels", {}, signal)).domains ?? [];

/**
 * @param {Frame} frame
 * @param {AbortSignal} signal
 * @returns {Promise<Content>}
 */
async function makePage(frame, signal) {
  const domains = await listDomains(signal);
  if (!currentAddress().domain && domains.length > 0) {
    history.replaceState(null, "", href([domains[0].model.domain]));
  }
  const { domain, page, ref, params } = currentAddress();
  frame.navigate(domains, domain, page);
  const relist = async () => {
    const now = await listDomains(signal).catch(() => undefined); // The next page will tell.
    if (now) frame.navigate(now, domain, page);
    return now;
  };
  if (!domain || domain === NEW_DOMAIN) {
    if (mayAddDomain(domains)) return newDomainPage(domains.length === 0, signal, relist);
    return emptyState("layers", "No domain here", "An administrator can add one.");
  }
  const summary = domains.find((each) => each.model.domain === domain);
  if (!summary) return missing("domain");
  /** @type {View} */
  const view = {
    ...{ domain, model: summary.model, summary, domains, ref, params, signal },
    read: (name, request) => rpc(name, { domain, ...request }, signal),
    write: (name, request) => rpc(name, { domain, ...request }),
    reload: drawPage,
    async recount() {
      view.summary = (await relist())?.find((each) => each.model.domain === domain) ?? view.summary;
    },
  };
  return PAGES.get(page)?.(view) ?? missing("page");
}

async function drawPage() {
  visit.abort();
  const shown = frame;
  if (!shown) return;
  const { signal } = (visit = new AbortController());
  shown.main.ariaBusy = "true";
  const page = await makePage(shown, signal).catch((error) => errorState(error, drawPage));
  if (!signal.aborted) shown.show(page);
}

/** @param {string} [notice] */
function signOut(notice) {
  visit.abort();
  frame = undefined;
  sessionStorage.clear();
  fill(document.body, signInPage(start, notice));
  document.querySelector("input")?.focus();
}

async function start() {
  try {
    if (!(await identify())) return signOut();
    frame = new Frame(() => signOut());
    fill(document.body, frame.nodes);
    drawPage();
  } catch (error) {
    if (hasCode(error, "UNAUTHENTICATED")) signOut("The hub does not know that token.");
    else fill(document.body, errorState(error, start));
  }
}

function focusSearch() {
  const search = document.querySelector("main input[type=search]");
  const { domain } = currentAddress();
  if (search instanceof HTMLInputElement) search.select();
  else if (frame && domain && domain !== NEW_DOMAIN) go(href([domain, "records"]));
}

startTheme();
addEventListener("hashchange", drawPage);
tokenEvents.addEventListener("refused", () => frame && signOut("The hub needs a valid token."));
onKeys({ "/": focusSearch });
start();
