const precedence = {"+": 1, "-": 1, "*": 2};

function parse(formula) {
  const tokens = formula.match(/\w+|[-+*()]/g);
  let i = 0;
  function atom() {
    const token = tokens[i++];
    if (token === "(") {
      const node = expr(1);
      i++;
      return node;
    }
    return /^\d+$/.test(token) ? {num: Number(token)} : {name: token};
  }
  function expr(minPrec) {
    let left = atom();
    while ((precedence[tokens[i]] || 0) >= minPrec) {
      const op = tokens[i++];
      left = {op, left, right: expr(precedence[op] + 1)};
    }
    return left;
  }
  return expr(1);
}

function evaluate(node, env) {
  if ("num" in node) return node.num;
  if (node.name) return env[node.name];
  const a = evaluate(node.left, env), b = evaluate(node.right, env);
  switch (node.op) {
    case "+": return a + b;
    case "-": return a - b;
    case "*": return a * b;
  }
}

function main(data) {
  const values = data.formulas.map(f => evaluate(parse(f), data.vars));
  return {sum: values.reduce((a, b) => a + b, 0), negative: values.filter(v => v < 0).length, largest: Math.max(...values)};
}
