def with_raise(member):
    pay = {"base": member["pay"]["base"], "bonus": member["pay"]["bonus"]}
    if member["review"]["score"] >= 4:
        pay["base"] += 2500
    return {"name": member["name"], "skills": member["skills"], "pay": pay}

def summary(dept):
    people = [with_raise(m) for team in dept["teams"] for m in team["members"] if m["address"]["country"] != "US"]
    payroll = 0
    for p in people:
        payroll += p["pay"]["base"] + p["pay"]["bonus"]
    return {"name": dept["name"], "payroll": payroll, "skills": len(set([s for p in people for s in p["skills"]]))}

def main(data):
    summaries = [summary(dept) for dept in data["departments"]]
    payroll = 0
    for s in summaries:
        payroll += s["payroll"]
    return {"payroll": payroll, "largest": max(summaries, key = lambda s: s["payroll"])}
