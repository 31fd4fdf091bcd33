PRECEDENCE = {"+": 1, "-": 1, "*": 2}

def tokenize(s):
    for symbol in ["+", "-", "*", "(", ")"]:
        s = s.replace(symbol, " " + symbol + " ")
    return s.split()

def parse_atom(tokens, i):
    token = tokens[i]
    if token == "(":
        node, after = parse_expr(tokens, i + 1, 1)
        return node, after + 1
    if token.isdigit():
        return {"num": int(token)}, i + 1
    return {"name": token}, i + 1

def parse_expr(tokens, start, min_prec):
    left, i = parse_atom(tokens, start)
    while i < len(tokens) and PRECEDENCE.get(tokens[i], 0) >= min_prec:
        op = tokens[i]
        right, i = parse_expr(tokens, i + 1, PRECEDENCE[op] + 1)
        left = {"op": op, "left": left, "right": right}
    return left, i

def evaluate(node, env):
    if "num" in node:
        return node["num"]
    if "name" in node:
        return env[node["name"]]
    a, b = evaluate(node["left"], env), evaluate(node["right"], env)
    if node["op"] == "+":
        return a + b
    return a - b if node["op"] == "-" else a * b

def main(data):
    values = [evaluate(parse_expr(tokenize(f), 0, 1)[0], data["vars"]) for f in data["formulas"]]
    total = 0
    for v in values:
        total += v
    return {"sum": total, "negative": len([v for v in values if v < 0]), "largest": max(values)}
