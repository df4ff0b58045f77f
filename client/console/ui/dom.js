// Makes nodes. Nothing in the console is ever parsed as markup.

/**
 * Attributes, `on…` listeners, and `--…` properties for the style sheets. A false or missing
 * value leaves its attribute out.
 * @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Props
 */

/**
 * @param {Content} content
 * @returns {(Node | string)[]}
 */
const nodesOf = (content) =>
  Array.isArray(content) ? content.flatMap(nodesOf) : content ? [content] : [];

/**
 * @param {Element} element
 * @param {Content[]} content Takes the place of what it holds.
 */
export function fill(element, ...content) {
  element.replaceChildren(...nodesOf(content));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props} [props]
 * @param {Content[]} content
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, props = {}, ...content) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(props)) {
    if (value === undefined || value === false) continue;
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, content);
  return element;
}

/**
 * A form that is handled here, and never sent by the browser.
 * @param {Props} props
 * @param {() => unknown} onSubmit
 * @param {Content[]} content
 */
export function form(props, onSubmit, ...content) {
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit();
  };
  return h("form", { ...props, autocomplete: "off", onsubmit }, content);
}

/**
 * Single-key commands. They rest while someone types or a dialog is open, and a key that is held
 * down acts once.
 * @param {Record<string, () => unknown>} commands By key, in lower case.
 * @param {AbortSignal} [signal] Ends them.
 */
export function onKeys(commands, signal) {
  /** @param {KeyboardEvent} event */
  const listener = (event) => {
    const command = commands[event.key?.toLowerCase()];
    if (!command || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector("dialog[open], :is(input, select, textarea):focus")) return;
    event.preventDefault();
    command();
  };
  addEventListener("keydown", listener, { signal });
}
