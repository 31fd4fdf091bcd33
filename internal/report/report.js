const steps = all(".step");
const search = one("#search");
const chips = all(".chip");
const shown = () => steps.filter(step => !step.hidden);
const summaries = list => list.map(step => step.firstElementChild);
const pressed = chip => chip.getAttribute("aria-pressed") === "true";

// Marks are painted over the text, so the page itself is never rewritten. Past this many they only slow typing.
const maxMarks = 1000;
let openedBySearch = [];

// matches returns the ranges of a step's text that hold the pattern. One may span several colored tokens.
function matches(step, pattern, room) {
  const walker = document.createTreeWalker(step, NodeFilter.SHOW_TEXT);
  let node = walker.nextNode(), start = 0;
  const seek = offset => {
    for (; start + node.length <= offset; node = walker.nextNode()) start += node.length;
    return offset - start;
  };
  const ranges = [];
  for (const match of step.textContent.matchAll(pattern)) {
    if (ranges.length >= room) break;
    const range = new Range(), from = seek(match.index);
    range.setStart(node, from);
    const to = seek(match.index + match[0].length - 1) + 1;
    range.setEnd(node, to);
    ranges.push(range);
  }
  return ranges;
}

// unfold opens what hides a node, and returns what it opened.
function unfold(node) {
  const opened = [];
  for (let inner = node; inner.parentElement; inner = inner.parentElement) {
    const outer = inner.parentElement;
    if (outer.matches("details:not([open])") && inner.tagName !== "SUMMARY") opened.push(outer);
  }
  for (const details of opened) details.open = true;
  return opened;
}

function filter() {
  for (const details of openedBySearch) details.open = false;
  const on = chips.filter(pressed).map(chip => chip.value);
  const kinds = on.filter(value => value !== "failed");
  const pattern = search.value && new RegExp(search.value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  const marks = [], firsts = [];
  for (const step of steps) {
    const is = name => step.classList.contains(name);
    step.hidden = kinds.length > 0 && !kinds.some(is) || on.includes("failed") && !is("failed") ||
      pattern !== "" && step.textContent.search(pattern) < 0;
    if (step.hidden || !pattern || marks.length >= maxMarks) continue;
    const ranges = matches(step, pattern, maxMarks - marks.length);
    marks.push(...ranges);
    firsts.push(ranges[0].startContainer);
  }
  openedBySearch = firsts.flatMap(unfold);
  CSS.highlights?.set("found", new Highlight(...marks));
  one("#count").value = pattern || on.length ? `${shown().length} of ${steps.length} steps` : "";
}

function clearFilters() {
  search.value = "";
  for (const chip of chips) chip.setAttribute("aria-pressed", false);
  filter();
}

function setOpen(open) {
  openedBySearch = [];
  for (const step of shown()) step.open = open;
}

// reveal shows what a link points at, whatever hid it.
function reveal(id) {
  const target = document.getElementById(id);
  if (!target?.matches("details")) return;
  if (target.hidden) clearFilters();
  unfold(target);
  target.open = true;
  target.scrollIntoView();
  target.firstElementChild.focus();
}

function nextFailure() {
  const failures = summaries(shown().filter(step => step.matches(".failed, .unfinished")));
  const next = move(failures, true) ?? failures[0];
  if (next) reveal(next.parentElement.id);
}

for (const chip of chips) chip.onclick = () => {
  chip.setAttribute("aria-pressed", !pressed(chip));
  filter();
};
search.oninput = filter;
search.onkeydown = event => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  move(summaries(shown()), true);
};
one("#expand").onclick = () => setOpen(true);
one("#collapse").onclick = () => setOpen(false);
addEventListener("keydown", event => {
  if (event.key !== "Escape") return;
  clearFilters();
  search.blur();
});
addEventListener("click", event => {
  const address = event.target.closest("a")?.getAttribute("href");
  if (address?.startsWith("#")) setTimeout(reveal, 0, address.slice(1)); // after the browser's own jump
});
addEventListener("hashchange", () => reveal(location.hash.slice(1)));
Object.assign(keys, {
  "/": () => search.focus(),
  j: () => move(summaries(shown()), true),
  k: () => move(summaries(shown()), false),
  f: nextFailure,
  e: () => setOpen(true),
  c: () => setOpen(false),
});
reveal(location.hash.slice(1));
