"""A program that prints a workbook as JSON lines: each sheet's name, and then its rows.

It runs apart from EvoEmo, since a small workbook can name a range that takes all memory, and the reader then aborts.
"""

import json
import sys

from python_calamine import CalamineWorkbook

MOST_MEMORY = 800_000_000


def _plain(cell: object) -> object:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() and abs(cell) < 1e15 else cell
    return cell if isinstance(cell, int | str) and not isinstance(cell, bool) else str(cell)


def main() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    with open(sys.argv[1], "rb") as file:  # noqa: PTH123
        workbook = CalamineWorkbook.from_filelike(file)
    for name in workbook.sheet_names:
        print(json.dumps(name))
        if (sheet := workbook.get_sheet_by_name(name)).end:
            for row in sheet.iter_rows():
                print(json.dumps([*map(_plain, row)], separators=(",", ":")))


if __name__ == "__main__":
    main()
