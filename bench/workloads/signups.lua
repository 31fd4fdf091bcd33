local function type_ok(kind, value)
  if kind == "email" then return type(value) == "string" and value:match("^[^@ ]+@[^@ ]+%.[a-z]+$") end
  return type(value) == kind
end

local function contains(list, value)
  for _, item in ipairs(list) do
    if item == value then return true end
  end
  return false
end

local function problem(rule, value)
  if value == nil then return rule.required and "is missing" end
  if not type_ok(rule.type, value) then return "is not a valid " .. rule.type end
  if rule.shortest and #value < rule.shortest then return "is too short" end
  if rule.min and (value < rule.min or value > rule.max) then return "is out of range" end
  if rule.options and not contains(rule.options, value) then return "is not allowed" end
end

local invalid, counts = {}, {}
for _, form in ipairs(data.forms) do
  local errors = {}
  for _, rule in ipairs(data.schema) do
    local message = problem(rule, form[rule.field])
    if message then errors[#errors + 1] = rule.field .. " " .. message end
  end
  if #errors > 0 then invalid[#invalid + 1] = {id = form.id, errors = errors} end
  for _, e in ipairs(errors) do counts[e] = (counts[e] or 0) + 1 end
end
local last = invalid[#invalid]
return {valid = #data.forms - #invalid, errors = counts, last = "#" .. last.id .. ": " .. table.concat(last.errors, "; ")}
