const parseVersion = s => s.split(".").map(Number);
const compare = (a, b) => a[0] - b[0] || a[1] - b[1] || a[2] - b[2];

function allows(op, base, version) {
  const order = compare(version, base);
  switch (op) {
    case "^": return order >= 0 && version[0] === base[0];
    case "~": return order >= 0 && version[0] === base[0] && version[1] === base[1];
    case ">=": return order >= 0;
    default: return order === 0;
  }
}

function main(data) {
  const releases = {};
  for (const [name, versions] of Object.entries(data.registry)) {
    releases[name] = versions.map(parseVersion).sort((a, b) => compare(b, a));
  }
  const picked = [];
  for (const {name, range} of data.deps) {
    const [, op, text] = range.match(/^(\D*)(.+)$/);
    const base = parseVersion(text);
    const best = releases[name].find(version => allows(op, base, version));
    if (best) picked.push({pin: `${name}@${best.join(".")}`, behind: compare(best, releases[name][0]) !== 0});
  }
  return {
    unresolved: data.deps.length - picked.length,
    behind: picked.filter(p => p.behind).length,
    pins: new Set(picked.map(p => p.pin)).size,
    last: picked[picked.length - 1].pin,
  };
}
