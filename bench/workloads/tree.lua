local function total_size(node)
  local children, total = node.children, 0
  if not children then return node.size end
  for i = 1, #children do total = total + total_size(children[i]) end
  return total
end

local function height(node)
  local children, tallest = node.children, 0
  if not children then return 1 end
  for i = 1, #children do
    local h = height(children[i])
    if h > tallest then tallest = h end
  end
  return tallest + 1
end

local function prune(node, limit)
  local children = node.children
  if not children then return node.size >= limit and node or nil end
  local kept = {}
  for i = 1, #children do
    local child = prune(children[i], limit)
    if child then kept[#kept + 1] = child end
  end
  return #kept > 0 and {name = node.name, children = kept} or nil
end

local function paths(prefix, node, out)
  local path, children = prefix .. "/" .. node.name, node.children
  if not children then
    out[#out + 1] = path
  else
    for i = 1, #children do paths(path, children[i], out) end
  end
  return out
end

local large = paths("", prune(data.root, 80000), {})
return {size = total_size(data.root), height = height(data.root), large = #large, last = large[#large]}
