local function parse_line(line)
  local method, resource, status, ms = line:match("([A-Z]+) /([a-z]+)/%d+ (%d%d%d) (%d+)ms")
  if method then
    return {endpoint = method .. " " .. resource, status = tonumber(status), ms = tonumber(ms)}
  end
end

local requests = {}
for _, line in ipairs(data.lines) do
  local r = parse_line(line)
  if r then requests[#requests + 1] = r end
end

local ms, failures = 0, {}
for _, r in ipairs(requests) do
  ms = ms + r.ms
  if r.status >= 500 then failures[r.endpoint] = (failures[r.endpoint] or 0) + 1 end
end

local worst
for endpoint, n in pairs(failures) do
  if not worst or n > worst[2] then worst = {endpoint, n} end
end
return {requests = #requests, ms = ms, worst = worst}
