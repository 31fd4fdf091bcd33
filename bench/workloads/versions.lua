local function parse_version(s)
  local major, minor, patch = s:match("(%d+)%.(%d+)%.(%d+)")
  return {tonumber(major), tonumber(minor), tonumber(patch)}
end

local function compare(a, b)
  for i = 1, 3 do
    if a[i] ~= b[i] then return a[i] - b[i] end
  end
  return 0
end

local function allows(op, base, version)
  local order = compare(version, base)
  if op == "^" then return order >= 0 and version[1] == base[1] end
  if op == "~" then return order >= 0 and version[1] == base[1] and version[2] == base[2] end
  if op == ">=" then return order >= 0 end
  return order == 0
end

local releases = {}
for name, versions in pairs(data.registry) do
  local parsed = {}
  for i, s in ipairs(versions) do parsed[i] = parse_version(s) end
  table.sort(parsed, function(a, b) return compare(a, b) > 0 end)
  releases[name] = parsed
end

local result, seen = {unresolved = 0, behind = 0, pins = 0}, {}
for _, dep in ipairs(data.deps) do
  local op, text = dep.range:match("^(%D*)(.+)$")
  local base, available = parse_version(text), releases[dep.name]
  local best
  for _, version in ipairs(available) do
    if allows(op, base, version) then
      best = version
      break
    end
  end
  if best then
    local pin = dep.name .. "@" .. table.concat(best, ".")
    if compare(best, available[1]) ~= 0 then result.behind = result.behind + 1 end
    if not seen[pin] then result.pins = result.pins + 1 end
    seen[pin] = true
    result.last = pin
  else
    result.unresolved = result.unresolved + 1
  end
end
return result
