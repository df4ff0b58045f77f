// Light or dark: as the system has it, until someone chooses.
const THEME = "ingot.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function applyTheme() {
  const system = systemIsDark.matches ? "dark" : "light";
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? system;
}

export function startTheme() {
  applyTheme();
  systemIsDark.addEventListener("change", applyTheme);
}

export function switchTheme() {
  localStorage.setItem(THEME, document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  applyTheme();
}
