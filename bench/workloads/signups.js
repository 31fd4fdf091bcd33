function typeOk(kind, value) {
  if (kind === "email") return typeof value === "string" && /^[^@ ]+@[^@ ]+\.[a-z]+$/.test(value);
  return typeof value === kind;
}

function problem(rule, value) {
  if (value === undefined) return rule.required ? "is missing" : null;
  if (!typeOk(rule.type, value)) return `is not a valid ${rule.type}`;
  if (rule.shortest && value.length < rule.shortest) return "is too short";
  if ("min" in rule && (value < rule.min || value > rule.max)) return "is out of range";
  if (rule.options && !rule.options.includes(value)) return "is not allowed";
  return null;
}

function main(data) {
  const invalid = [], counts = {};
  for (const form of data.forms) {
    const errors = [];
    for (const rule of data.schema) {
      const message = problem(rule, form[rule.field]);
      if (message) errors.push(`${rule.field} ${message}`);
    }
    if (errors.length) invalid.push({id: form.id, errors});
    for (const e of errors) counts[e] = (counts[e] || 0) + 1;
  }
  const {id, errors} = invalid[invalid.length - 1];
  return {valid: data.forms.length - invalid.length, errors: counts, last: `#${id}: ${errors.join("; ")}`};
}
