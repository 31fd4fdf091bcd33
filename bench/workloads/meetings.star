DAY_START, DAY_END = 540, 1020

def first_gap(busy, minutes):
    t = DAY_START
    for start, end in sorted(busy, key = lambda slot: slot[0]):
        if t + minutes > DAY_END or t + minutes <= start:
            break
        t = max(t, end)
    return t if t + minutes <= DAY_END else None

def pad(n):
    return ("0%d" % n)[-2:]

def main(data):
    calendars = {}
    for e in data["events"]:
        calendars.setdefault(e["who"], []).append((e["start"], e["end"]))
    booked, refused = [], 0
    for r in data["requests"]:
        t = first_gap([slot for who in r["people"] for slot in calendars.get(who, [])], r["minutes"])
        if t == None:
            refused += 1
            continue
        for who in r["people"]:
            calendars.setdefault(who, []).append((t, t + r["minutes"]))
        booked.append("%d at %s:%s" % (r["id"], pad(t // 60), pad(t % 60)))
    return {"booked": len(booked), "refused": refused, "last": booked[-3:]}
