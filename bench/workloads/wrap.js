function breakLines(words, width) {
  const lines = [];
  let line = [], used = 0;
  for (const word of words) {
    if (used + line.length + word.length > width) {
      lines.push(line);
      line = [];
      used = 0;
    }
    line.push(word);
    used += word.length;
  }
  lines.push(line);
  return lines;
}

function justify(words, width) {
  const gaps = words.length - 1;
  const spaces = width - words.reduce((sum, word) => sum + word.length, 0);
  return words.map((word, i) => i < gaps ? word + " ".repeat(Math.floor(spaces / gaps) + (i < spaces % gaps ? 1 : 0)) : word).join("");
}

function main(data) {
  const out = data.text.split("\n\n").flatMap(paragraph => {
    const lines = breakLines(paragraph.split(/\s+/), data.width);
    return lines.map((line, i) => i < lines.length - 1 ? justify(line, data.width) : line.join(" "));
  });
  return {lines: out.length, length: out.join("\n").length, first: out.slice(0, 2)};
}
