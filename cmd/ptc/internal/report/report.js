const steps = all(".step");
const search = one("#search");
const chips = all(".chip");
const shown = () => steps.filter(step => !step.hidden);
const summaries = list => list.map(step => step.firstElementChild);
const pressed = chip => chip.getAttribute("aria-pressed") === "true";

// Marks are painted over the text, so the page itself is never rewritten. Past this many they only slow typing.
const maxMarks = 1000;
let openedBySearch = [];
let marks = [], current = 0, tally = "";

// A page may hold many megabytes, so each step's text is gathered once.
const texts = new Map();
const textOf = step => texts.get(step) ?? texts.set(step, step.textContent).get(step);

// matches returns the ranges of a step's text that hold the pattern. One may span several colored tokens.
function matches(step, pattern, room) {
  const walker = document.createTreeWalker(step, NodeFilter.SHOW_TEXT);
  let node = walker.nextNode(), start = 0;
  const seek = offset => {
    for (; start + node.length <= offset; node = walker.nextNode()) start += node.length;
    return offset - start;
  };
  const ranges = [];
  for (const match of textOf(step).matchAll(pattern)) {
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
  const firsts = [];
  marks = [];
  for (const step of steps) {
    const is = name => step.classList.contains(name);
    step.hidden = kinds.length > 0 && !kinds.some(is) || on.includes("failed") && !is("failed") ||
      pattern !== "" && textOf(step).search(pattern) < 0;
    if (step.hidden || !pattern || marks.length >= maxMarks) continue;
    const ranges = matches(step, pattern, maxMarks - marks.length);
    marks.push(...ranges);
    firsts.push(ranges[0].startContainer);
  }
  openedBySearch = firsts.flatMap(unfold);
  CSS.highlights?.set("found", new Highlight(...marks));
  tally = pattern || on.length ? `${shown().length} of ${steps.length} steps` : "";
  const unsearched = pattern ? all(".step .cut").length : 0;
  if (unsearched) tally += `; the end of ${unsearched} long ${unsearched > 1 ? "payloads" : "payload"} is not in this page, and was not searched`;
  goTo(0);
}

// hiddenInGist reports whether a match lies in the part of a step's one line that does not fit.
function hiddenInGist(range) {
  const gist = range.startContainer.parentElement.closest(".gist");
  return gist !== null && range.getBoundingClientRect().right > gist.getBoundingClientRect().right;
}

// goTo scrolls to the match at an index, or to the nearest in that direction that can be seen.
function goTo(index, direction = 1) {
  CSS.highlights?.delete("current");
  one("#count").value = tally;
  if (marks.length === 0) return;
  const wrap = i => (i + marks.length) % marks.length;
  current = wrap(index);
  for (let tried = 1; tried < marks.length && hiddenInGist(marks[current]); tried++) current = wrap(current + direction);
  const range = marks[current];
  openedBySearch.push(...unfold(range.startContainer));
  const pre = range.startContainer.parentElement.closest("pre");
  if (pre) pre.scrollTop += range.getBoundingClientRect().top - pre.getBoundingClientRect().top - pre.clientHeight / 2;
  const {top, bottom} = range.getBoundingClientRect();
  if (top < one(".controls").getBoundingClientRect().bottom || top < 0 || bottom > innerHeight) scrollBy(0, top - innerHeight / 2);
  CSS.highlights?.set("current", new Highlight(range));
  one("#count").value = `Match ${current + 1} of ${marks.length}${marks.length >= maxMarks ? " or more" : ""}, in ${tally}`;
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
  const direction = event.shiftKey ? -1 : 1;
  if (marks.length > 0) goTo(current + direction, direction);
  else move(summaries(shown()), true);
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
