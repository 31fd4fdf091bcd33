local precedence = {["+"] = 1, ["-"] = 1, ["*"] = 2}

local function tokenize(s)
  local tokens = {}
  for word, symbol in s:gmatch("(%w*)([-+*()]?)") do
    if word ~= "" then tokens[#tokens + 1] = word end
    if symbol ~= "" then tokens[#tokens + 1] = symbol end
  end
  return tokens
end

local parse_expr

local function parse_atom(tokens, i)
  local token = tokens[i]
  if token == "(" then
    local node, after = parse_expr(tokens, i + 1, 1)
    return node, after + 1
  elseif token:match("^%d+$") then
    return {num = tonumber(token)}, i + 1
  end
  return {name = token}, i + 1
end

function parse_expr(tokens, start, min_prec)
  local left, i = parse_atom(tokens, start)
  while tokens[i] and (precedence[tokens[i]] or 0) >= min_prec do
    local op = tokens[i]
    local right, after = parse_expr(tokens, i + 1, precedence[op] + 1)
    left = {op = op, left = left, right = right}
    i = after
  end
  return left, i
end

local function evaluate(node, env)
  if node.num then return node.num end
  if node.name then return env[node.name] end
  local a, b = evaluate(node.left, env), evaluate(node.right, env)
  if node.op == "+" then return a + b elseif node.op == "-" then return a - b end
  return a * b
end

local sum, negative, largest = 0, 0, -math.huge
for _, formula in ipairs(data.formulas) do
  local value = evaluate(parse_expr(tokenize(formula), 1, 1), data.vars)
  sum = sum + value
  if value < 0 then negative = negative + 1 end
  largest = math.max(largest, value)
end
return {sum = sum, negative = negative, largest = largest}
