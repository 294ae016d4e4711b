"""Writes the C source of `assets` (see assets.h). Usage: embed.py OUTPUT.c FILE..."""
import sys
from pathlib import Path

TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def main(output: Path, files: list[Path]) -> None:
    lines = ['#include "coordinator/web/assets.h"']
    rows = []
    for number, file in enumerate(files):
        values, kind = ",".join(map(str, file.read_bytes())), TYPES.get(file.suffix, "text/plain")
        lines.append(f"static const unsigned char text{number}[] = {{{values},0}};")
        rows.append(f'{{"/{file.name}", "{kind}; charset=utf-8", text{number}}},')
    output.write_text("\n".join([*lines, "const Asset assets[] = {", *rows, "{0}};", ""]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
