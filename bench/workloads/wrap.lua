local function break_lines(paragraph, width)
  local lines, line, used = {}, {}, 0
  for word in paragraph:gmatch("%S+") do
    if used + #line + #word > width then
      lines[#lines + 1] = line
      line, used = {}, 0
    end
    line[#line + 1] = word
    used = used + #word
  end
  lines[#lines + 1] = line
  return lines
end

local function justify(words, width)
  local gaps, spaces, parts = #words - 1, width, {}
  for _, word in ipairs(words) do spaces = spaces - #word end
  for i, word in ipairs(words) do
    if i <= gaps then word = word .. string.rep(" ", math.floor(spaces / gaps) + (i <= spaces % gaps and 1 or 0)) end
    parts[i] = word
  end
  return table.concat(parts)
end

local out = {}
for paragraph in data.text:gmatch("[^\n]+") do
  local lines = break_lines(paragraph, data.width)
  for i = 1, #lines - 1 do out[#out + 1] = justify(lines[i], data.width) end
  out[#out + 1] = table.concat(lines[#lines], " ")
end
return {lines = #out, length = #table.concat(out, "\n"), first = {out[1], out[2]}}
