def break_lines(words, width):
    lines, line, used = [], [], 0
    for word in words:
        if used + len(line) + len(word) > width:
            lines.append(line)
            line, used = [], 0
        line.append(word)
        used += len(word)
    return lines + [line]

def justify(words, width):
    gaps, spaces = len(words) - 1, width
    for word in words:
        spaces -= len(word)
    padded = [word + " " * (spaces // gaps + (1 if i < spaces % gaps else 0)) for i, word in enumerate(words[:-1])]
    return "".join(padded) + words[-1]

def main(data):
    out = []
    for paragraph in data["text"].split("\n\n"):
        lines = break_lines(paragraph.split(), data["width"])
        out.extend([justify(line, data["width"]) for line in lines[:-1]])
        out.append(" ".join(lines[-1]))
    return {"lines": len(out), "length": len("\n".join(out)), "first": out[:2]}
