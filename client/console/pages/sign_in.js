// Asks for a token, where the hub needs one.
import { setToken } from "../api/hub.js";
import { form, h } from "../ui/dom.js";
import { logo } from "../ui/icons.js";
import { button, code, labelled, notice } from "../ui/parts.js";

/**
 * @param {() => unknown} start Tries the token.
 * @param {string} [problem]
 */
export function signInPage(start, problem) {
  document.title = "Sign in · Ingot";
  const token = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*" });
  const submit = () => {
    setToken(token.value.trim());
    start();
  };
  return h(
    "main",
    { class: "sign-in" },
    form(
      { class: "card stack" },
      submit,
      logo(),
      h("h1", {}, "Sign in to Ingot"),
      problem && notice("bad", problem),
      labelled("Token", token),
      button("Sign in", "submit", { kind: "primary" }),
      h(
        "p",
        { class: "about" },
        "An administrator makes one with ",
        code("ingot token create"),
        ". It is kept until this tab closes.",
      ),
    ),
  );
}
