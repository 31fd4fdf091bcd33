// The list.
if (one("#search")) Object.assign(keys, {
  "/": () => one("#search").focus(),
  j: () => move(all(".run"), true),
  k: () => move(all(".run"), false),
});

// The REPL. Its form works without any of this.
const source = one("#source");
if (source) {
  const earlier = all("section.form").map(form => JSON.parse(form.dataset.source));
  let at = earlier.length, draft = "";

  source.onkeydown = event => {
    if (event.isComposing || event.shiftKey) return;
    const before = source.value.slice(0, source.selectionStart), after = source.value.slice(source.selectionEnd);
    const step = event.key === "ArrowUp" && !before.includes("\n") ? -1 : event.key === "ArrowDown" && !after.includes("\n") ? 1 : 0;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey || isClosed(source.value))) {
      event.preventDefault();
      source.form.requestSubmit();
    } else if (step && at + step >= 0 && at + step <= earlier.length) {
      event.preventDefault();
      if (at === earlier.length) draft = source.value;
      at += step;
      source.value = earlier[at] ?? draft;
    }
  };
  for (const example of all(".examples button")) example.onclick = () => {
    source.value = example.textContent;
    source.focus();
  };
  source.focus();
}

// isClosed reports whether every bracket and string in text has its end.
function isClosed(text) {
  const bare = text.replace(/\\.|;.*|"(?:[^"\\]|\\[^])*"/g, "");
  return !bare.includes('"') && bare.split(/[([{]/).length <= bare.split(/[)\]}]/).length;
}
