-- Runs one workload on Lua 5.4 or LuaJIT. It reads the source's length, the source, and the data as a line of JSON.
-- Each further line is a number of runs, which it answers with their CPU time and the last result.

local escapes = {b = "\b", f = "\f", n = "\n", r = "\r", t = "\t"}

-- Returns the string whose opening quote is at i, and the place after it.
local function decode_string(text, i)
  local parts = {}
  while true do
    local stop = text:find('["\\]', i + 1)
    parts[#parts + 1] = text:sub(i + 1, stop - 1)
    if text:sub(stop, stop) == '"' then return table.concat(parts), stop + 1 end
    local escape = text:sub(stop + 1, stop + 1)
    if escape == "u" then
      parts[#parts + 1] = string.char(tonumber(text:sub(stop + 2, stop + 5), 16))
      i = stop + 5
    else
      parts[#parts + 1] = escapes[escape] or escape
      i = stop + 1
    end
  end
end

-- Reads compact JSON. The data cannot come as Lua source, since LuaJIT allows a chunk only 65,536 constants.
local function decode(text, i)
  local first = text:sub(i, i)
  if first == '"' then return decode_string(text, i) end
  if first ~= "[" and first ~= "{" then
    local word, after = text:match("^([^,%]}]+)()", i)
    if word == "true" or word == "false" then return word == "true", after end
    return tonumber(word), after
  end
  local items = {}
  if text:find("^[%]}]", i + 1) then return items, i + 2 end
  repeat
    local key = #items + 1
    if first == "{" then key, i = decode_string(text, i + 1) end
    items[key], i = decode(text, i + 1)
  until text:sub(i, i) ~= ","
  return items, i + 1
end

local function escape(character) return ("\\u%04x"):format(character:byte()) end

local function encode(x)
  if type(x) == "number" then return ("%.17g"):format(x) end
  if type(x) == "string" then return '"' .. x:gsub('[%c"\\]', escape) .. '"' end
  if type(x) == "nil" then return "null" end
  if type(x) ~= "table" then return tostring(x) end
  local parts = {}
  if #x > 0 then
    for i, item in ipairs(x) do parts[i] = encode(item) end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key, item in pairs(x) do parts[#parts + 1] = encode(tostring(key)) .. ":" .. encode(item) end
  return "{" .. table.concat(parts, ",") .. "}"
end

local length = tonumber(io.read())
local workload = assert(load(io.read(length), "=workload"))
data = decode(io.read(), 1)
collectgarbage()

for line in io.lines() do
  local result
  local start = os.clock()
  for _ = 1, tonumber(line) do result = workload() end
  local seconds = os.clock() - start
  io.write(encode({seconds = seconds, result = result}), "\n")
  io.flush()
end
