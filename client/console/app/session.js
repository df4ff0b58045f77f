// Who is at the console, and what they may do. The hub enforces it; this only hides what would fail.
import { rpc } from "../api/hub.js";

const ROLES = ["ROLE_READER", "ROLE_SOURCE", "ROLE_STEWARD", "ROLE_ADMIN"];
const NAME = "ingot.name";

/** @type {Caller} */
export let caller = {};

/** @returns {Promise<boolean>} Whether the hub can be used without signing in first. */
export async function identify() {
  caller = await rpc("AccessService/GetCaller", {});
  return !caller.needs_token || Boolean(caller.name);
}

/** @param {string} domain */
export function grantIn(domain) {
  const grants = caller.grants ?? [];
  return (
    grants.find((each) => each.domain === domain) ?? grants.find((each) => each.domain === "*")
  );
}

/**
 * @param {"SOURCE" | "STEWARD" | "ADMIN"} role
 * @param {string} domain
 */
export function hasRole(role, domain) {
  return ROLES.indexOf(grantIn(domain)?.role ?? "") >= ROLES.indexOf(`ROLE_${role}`);
}

/**
 * An admin of a domain that does not exist yet may make it.
 * @param {DomainSummary[]} existing
 */
export function mayAddDomain(existing) {
  return (caller.grants ?? []).some(
    ({ domain, role }) => role === "ROLE_ADMIN" && existing.every((d) => d.model.domain !== domain),
  );
}

/** The name that decisions go under: the token's, or the one typed where the hub needs none. */
export const actor = () => caller.name ?? localStorage.getItem(NAME) ?? "";

/** @param {string} name */
export const setActor = (name) => localStorage.setItem(NAME, name.trim());
