FUNNEL = ["product", "cart", "checkout"]

def split_sessions(clicks):
    sessions = []
    for click in sorted(clicks, key = lambda c: c["at"]):
        if sessions and click["at"] - sessions[-1][-1]["at"] <= 1800:
            sessions[-1].append(click)
        else:
            sessions.append([click])
    return sessions

def funnel_depth(session):
    depth = 0
    for click in session:
        if depth < len(FUNNEL) and click["page"] == FUNNEL[depth]:
            depth += 1
    return depth

def main(data):
    by_user, moves = {}, {}
    for click in data["clicks"]:
        by_user.setdefault(click["user"], []).append(click)
    sessions = [s for clicks in by_user.values() for s in split_sessions(clicks)]
    depths = [funnel_depth(s) for s in sessions]
    for s in sessions:
        for a, b in zip(s, s[1:]):
            move = a["page"] + ">" + b["page"]
            moves[move] = moves.get(move, 0) + 1
    return {
        "sessions": len(sessions),
        "bounces": len([s for s in sessions if len(s) == 1]),
        "longest": max([s[-1]["at"] - s[0]["at"] for s in sessions]),
        "funnel": [len([d for d in depths if d >= step]) for step in [1, 2, 3]],
        "commonest": max(moves.values()),
    }
