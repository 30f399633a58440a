"""Draws a grid for a notebook: clues in black, entries in blue, mistakes in red, and the solution in green."""

from xml.etree.ElementTree import Element, SubElement, tostring

CELL = 32
SIDE = 9 * CELL
CLUE, ENTRY, MISTAKE, SOLVED = "#111827", "#2563eb", "#e11e2d", "#00875a"


def svg(digits: str, givens: str | None, solution: str | None, caption: str) -> str:
    width, height = SIDE + 4, SIDE + 28
    size = {"width": str(width), "height": str(height)}
    picture = Element("svg", size, xmlns="http://www.w3.org/2000/svg", viewBox=f"-2 -2 {width} {height}")
    picture.set("font-family", "sans-serif")
    SubElement(picture, "rect", size, x="-2", y="-2", fill="white")
    for line in range(10):
        path, weight = f"M0 {line * CELL}H{SIDE}M{line * CELL} 0V{SIDE}", "0.5" if line % 3 else "2"
        SubElement(picture, "path", {"stroke-width": weight}, d=path, stroke=CLUE)
    for index, (digit, given, correct) in enumerate(zip(digits, givens or "0" * 81, solution or digits, strict=True)):
        shown = correct if digit == "0" else digit
        colour = CLUE if given != "0" else SOLVED if digit == "0" else ENTRY if digit == correct else MISTAKE
        if shown != "0":
            place = {"x": str(index % 9 * CELL + CELL // 2), "y": str(index // 9 * CELL + 23)}
            SubElement(picture, "text", place | {"font-size": "20", "text-anchor": "middle"}, fill=colour).text = shown
    printable = "".join(letter if letter.isprintable() else "?" for letter in caption)
    SubElement(picture, "text", {"font-size": "12"}, x="0", y=str(SIDE + 18), fill=CLUE).text = printable
    return tostring(picture, encoding="unicode")
