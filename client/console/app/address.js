// A page's whole state is in its address, after the #, so that every link can be shared.

/** No domain's name starts with `_`. */
export const NEW_DOMAIN = "_new";

/** @typedef {Record<string, string | undefined>} Params */

/**
 * @param {string[]} path The domain, the page, and a record.
 * @param {Params} [params] Empty ones are left out.
 */
export function href(path, params = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) if (value) query.set(name, value);
  return `#/${path.map(encodeURIComponent).join("/")}${String(query) && `?${query}`}`;
}

/**
 * @param {string} domain
 * @param {string} ref
 * @param {Params} [params]
 */
export const recordHref = (domain, ref, params) => href([domain, "records", ref], params);

/** Throws if the address has a bad escape. */
export function currentAddress() {
  const [path, ...query] = location.hash.slice(2).split("?");
  const [domain = "", page = "", ref = ""] = path.split("/").map(decodeURIComponent);
  return { domain, page, ref, params: new URLSearchParams(query.join("?")) };
}

/** @param {string} address Its page is drawn anew even if it is the current one. */
export function go(address) {
  if (location.hash === address) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = address;
}
