// Every request to the hub. Only its public HTTP interface is used.

const TOKEN = "ingot.token";

/** Fires `refused` when the hub turns the token down. */
export const tokenEvents = new EventTarget();

export class HubError extends Error {
  /** @param {{code: string, message: string}} error A gRPC status by its name, and its text. */
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/**
 * @param {unknown} error
 * @param {string} code
 */
export const hasCode = (error, code) => error instanceof HubError && error.code === code;

/** @param {string} token Kept until the tab closes. */
export const setToken = (token) => sessionStorage.setItem(TOKEN, token);

/**
 * @param {string} path
 * @param {{body?: string | File, signal?: AbortSignal}} request
 */
async function send(path, { body, signal }) {
  const headers = new Headers();
  const token = sessionStorage.getItem(TOKEN);
  if (token) headers.set("Authorization", `Bearer ${token}`);
  if (body) {
    headers.set("Content-Type", `application/${body instanceof File ? "octet-stream" : "json"}`);
  }
  const method = body ? "POST" : "GET";
  const response = await fetch(`v1/${path}`, { method, headers, body, signal }).catch((error) => {
    if (signal?.aborted) throw error;
    throw new HubError({ code: "UNAVAILABLE", message: "the hub does not answer" });
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  if (response.status === 401) tokenEvents.dispatchEvent(new Event("refused"));
  throw new HubError(answer.error ?? { code: "UNKNOWN", message: `HTTP ${response.status}` });
}

/**
 * @template {keyof Responses} Name
 * @param {Name} name
 * @param {object} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Responses[Name]>}
 */
export async function rpc(name, request, signal) {
  return (await send(`rpc/${name}`, { body: JSON.stringify(request), signal })).json();
}

/**
 * @param {View} view
 * @param {string} id A record's.
 * @returns {Promise<Change[]>} Oldest first.
 */
export async function versionsOf({ domain, signal }, id) {
  const response = await send(`domains/${domain}/records/${id}/versions`, { signal });
  return (await response.json()).changes ?? [];
}

/**
 * @param {string} path
 * @param {File} file
 * @param {Record<string, string>} options
 * @param {AbortSignal} [signal]
 */
function upload(path, file, options, signal) {
  const mebibytes = 64;
  if (file.size > mebibytes * 2 ** 20) {
    const message = `${file.name} is over ${mebibytes} MiB; \`ingot load\` takes files of any size`;
    throw new HubError({ code: "LIMIT_EXCEEDED", message });
  }
  const given = Object.entries({ name: file.name, ...options }).filter(([, value]) => value);
  return send(`${path}?${new URLSearchParams(given)}`, { body: file, signal });
}

/**
 * @param {File} file
 * @param {Record<string, string>} options
 * @param {AbortSignal} signal
 * @returns {Promise<FilePreview>}
 */
export async function previewFile(file, options, signal) {
  return (await upload("previews", file, options, signal)).json();
}

/**
 * @param {string} domain
 * @param {File} file
 * @param {Record<string, string>} options
 * @param {(progress: LoadProgress) => void} onProgress
 * @returns {Promise<LoadProgress>} The last, once all of the file is in.
 */
export async function loadFile(domain, file, options, onProgress) {
  const response = await upload(`domains/${domain}/files`, file, options);
  const body = /** @type {NonNullable<Response["body"]>} */ (response.body);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  /** @type {LoadProgress | undefined} */
  let last;
  let unfinished = "";
  for (;;) {
    const { value } = await reader.read().catch(() => ({ value: undefined }));
    if (value === undefined) break;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines.map((text) => JSON.parse(text))) {
      if (line.error) throw new HubError(line.error);
      onProgress((last = line));
    }
  }
  if (last?.done) return last;
  throw new HubError({
    code: "UNAVAILABLE",
    message: "the hub stopped before the end of the file",
  });
}
