def parse_line(line):
    m = re.search(r"([A-Z]+) /([a-z]+)/\d+ (\d{3}) (\d+)ms", line)
    if not m:
        return None
    _, method, resource, status, ms = m
    return {"endpoint": method + " " + resource, "status": int(status), "ms": int(ms)}

def main(data):
    requests = [r for r in [parse_line(line) for line in data["lines"]] if r]
    ms, failures = 0, {}
    for r in requests:
        ms += r["ms"]
        if r["status"] >= 500:
            failures[r["endpoint"]] = failures.get(r["endpoint"], 0) + 1
    return {"requests": len(requests), "ms": ms, "worst": max(failures.items(), key = lambda e: e[1])}
