local stop_words = {the = true, a = true, of = true, ["and"] = true}

local function terms(text)
  local out = {}
  for word in text:lower():gmatch("[a-z]+") do
    if not stop_words[word] then out[#out + 1] = word end
  end
  return out
end

local index, sizes, term_count = {}, {}, 0
for _, doc in ipairs(data.docs) do
  local counts = {}
  for _, term in ipairs(terms(doc.text)) do counts[term] = (counts[term] or 0) + 1 end
  for term, n in pairs(counts) do
    if not index[term] then
      index[term] = {}
      term_count = term_count + 1
    end
    index[term][doc.id] = n
    sizes[term] = (sizes[term] or 0) + 1
  end
end

local function search(query)
  local scores, ids = {}, {}
  for _, term in ipairs(terms(query)) do
    local weight = math.floor(100 * #data.docs / ((sizes[term] or 0) + 1))
    for id, n in pairs(index[term] or {}) do scores[id] = (scores[id] or 0) + n * weight end
  end
  for id in pairs(scores) do ids[#ids + 1] = id end
  table.sort(ids, function(a, b)
    if scores[a] ~= scores[b] then return scores[a] > scores[b] end
    return a < b
  end)
  return ids
end

local hits, best = 0, {}
for _, query in ipairs(data.queries) do
  local ids = search(query)
  hits = hits + #ids
  best[#best + 1] = ids[1]
end
return {terms = term_count, hits = hits, best = best}
