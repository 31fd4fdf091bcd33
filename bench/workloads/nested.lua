local function with_raise(member)
  local pay = {base = member.pay.base, bonus = member.pay.bonus}
  if member.review.score >= 4 then pay.base = pay.base + 2500 end
  return {name = member.name, skills = member.skills, pay = pay}
end

local function summary(dept)
  local people = {}
  for _, team in ipairs(dept.teams) do
    for _, member in ipairs(team.members) do
      if member.address.country ~= "US" then people[#people + 1] = with_raise(member) end
    end
  end

  local payroll, seen, skills = 0, {}, 0
  for _, p in ipairs(people) do
    payroll = payroll + p.pay.base + p.pay.bonus
    for _, skill in ipairs(p.skills) do
      if not seen[skill] then seen[skill], skills = true, skills + 1 end
    end
  end
  return {name = dept.name, payroll = payroll, skills = skills}
end

local payroll, largest = 0, nil
for _, dept in ipairs(data.departments) do
  local s = summary(dept)
  payroll = payroll + s.payroll
  if not largest or s.payroll > largest.payroll then largest = s end
end
return {payroll = payroll, largest = largest}
