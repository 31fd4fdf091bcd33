const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const root = document.documentElement;

// Without a script a page still reads; only its controls are hidden.
root.classList.add("live");

// Storage may be refused, as it is to a file in some browsers.
try { root.dataset.theme = localStorage.getItem("ptc-theme") ?? ""; } catch {}

const systemDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => root.dataset.theme ? root.dataset.theme === "dark" : systemDark.matches;
const labelTheme = () => one("#theme").textContent = isDark() ? "Light theme" : "Dark theme";

function toggleTheme() {
  root.dataset.theme = isDark() ? "light" : "dark";
  try { localStorage.setItem("ptc-theme", root.dataset.theme); } catch {}
  labelTheme();
}
one("#theme").onclick = toggleTheme;
systemDark.onchange = labelTheme;
labelTheme();

const localTime = new Intl.DateTimeFormat(undefined, {dateStyle: "medium", timeStyle: "medium"});
for (const time of all("time")) {
  time.title = time.textContent;
  time.textContent = localTime.format(new Date(time.dateTime));
}

// Each page adds its own single-key shortcuts.
const keys = {t: toggleTheme};
addEventListener("keydown", event => {
  const typing = event.target.matches?.("textarea, select, input:not([type=checkbox])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
});

// move focuses the item after or before the one that has, or holds, the focus.
function move(items, forward) {
  const here = document.activeElement;
  const side = forward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const beyond = item => here === document.body || here.compareDocumentPosition(item) & side;
  const next = forward ? items.find(beyond) : items.findLast(beyond);
  next?.focus();
  return next;
}
