def parse_version(s):
    return [int(part) for part in s.split(".")]

def allows(op, base, version):
    if op == "^":
        return version >= base and version[0] == base[0]
    if op == "~":
        return version >= base and version[:2] == base[:2]
    if op == ">=":
        return version >= base
    return version == base

def main(data):
    releases = {name: sorted([parse_version(s) for s in versions], reverse = True) for name, versions in data["registry"].items()}
    pins, behind = [], 0
    for dep in data["deps"]:
        _, op, text = re.search(r"^(\D*)(.+)$", dep["range"])
        base, available = parse_version(text), releases[dep["name"]]
        for version in available:
            if allows(op, base, version):
                pins.append("%s@%d.%d.%d" % (dep["name"], version[0], version[1], version[2]))
                if version != available[0]:
                    behind += 1
                break
    return {"unresolved": len(data["deps"]) - len(pins), "behind": behind, "pins": len(set(pins)), "last": pins[-1]}
