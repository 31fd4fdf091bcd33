def add_result(table, team, scored, conceded):
    if team not in table:
        table[team] = {"team": team, "points": 0, "scored": 0, "conceded": 0, "form": []}
    row = table[team]
    letter, points = ("W", 3) if scored > conceded else ("D", 1) if scored == conceded else ("L", 0)
    row["points"] += points
    row["scored"] += scored
    row["conceded"] += conceded
    row["form"].append(letter)

def longest_streak(form):
    best, run = 0, 0
    for letter in form:
        run = run + 1 if letter == "W" else 0
        if run > best:
            best = run
    return best

def main(data):
    table = {}
    for match in data["matches"]:
        h, a = [int(goals) for goals in match["score"].split("-")]
        add_result(table, match["home"], h, a)
        add_result(table, match["away"], a, h)
    rows = sorted(table.values(), key = lambda r: (-r["points"], r["conceded"] - r["scored"], r["team"]))
    return {
        "top": ["%d. %s %d %s" % (i + 1, r["team"], r["points"], "".join(r["form"][-5:])) for i, r in enumerate(rows[:3])],
        "streak": max([longest_streak(r["form"]) for r in rows]),
    }
