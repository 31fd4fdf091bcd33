local function search(links, start)
  local queue, seen = {{start, 0}}, {[start] = true}
  local head, tail, hops, farthest = 1, 1, 0, 0
  while head <= tail do
    local node, depth = queue[head][1], queue[head][2]
    head, hops = head + 1, hops + depth
    if depth > farthest then farthest = depth end
    for _, n in ipairs(links[node]) do
      if not seen[n] then
        seen[n], tail = true, tail + 1
        queue[tail] = {n, depth + 1}
      end
    end
  end
  return {reached = tail, hops = hops, farthest = farthest}
end

return search(data.links, data.start)
