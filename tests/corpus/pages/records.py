"""What the check found for each page, kept in the report folder, and the sheets of those that differ."""

import json
import textwrap

import numpy as np
from PIL import Image, ImageDraw

from tests.web.controlled import SIZE

VERSION = 1
COLUMNS, ROWS = 4, 6
CAPTION_HEIGHT = 64
LETTERS_IN_A_LINE = 92


class Records:
    """One small file for each world, so that workers need no lock and a run that is stopped loses nothing."""

    def __init__(self, report):
        self.folder = report / "pages"

    def _path(self, name, suffix):
        return self.folder / "worlds" / f"{name}{suffix}"

    def outcome_of(self, name):
        path = self._path(name, ".json")
        return json.loads(path.read_text())["outcome"] if path.exists() else None

    def all(self):
        found = [json.loads(path.read_text()) for path in self.folder.glob("worlds/**/*.json")]
        return sorted(found, key=lambda record: (record["outcome"], record["name"]))

    def store(self, name, finding, seconds):
        path = self._path(name, ".json")
        path.parent.mkdir(parents=True, exist_ok=True)
        record = {**vars(finding), "version": VERSION, "name": name, "seconds": round(seconds, 1)}
        pictures = record.pop("pictures")
        self._path(name, ".png").unlink(missing_ok=True)
        if pictures:
            Image.fromarray(np.hstack(pictures).astype(np.uint8)).save(self._path(name, ".png"))
        path.write_text(json.dumps(record))

    def write_sheets(self, records):
        """Each pair has the page on the left and `render` on the right."""
        for old in self.folder.glob("sheet-*.png"):
            old.unlink()
        cell_width, cell_height = 2 * SIZE[0] + 8, SIZE[1] + CAPTION_HEIGHT
        for first in range(0, len(records), COLUMNS * ROWS):
            on_sheet = records[first : first + COLUMNS * ROWS]
            rows = -(-len(on_sheet) // COLUMNS)
            sheet = Image.new("RGB", (COLUMNS * cell_width, rows * cell_height), "#ddd")
            for index, record in enumerate(on_sheet):
                left, top = index % COLUMNS * cell_width, index // COLUMNS * cell_height
                if (pair := self._path(record["name"], ".png")).exists():
                    sheet.paste(Image.open(pair), (left, top))
                finding = textwrap.wrap(f"{record['outcome']}, {record['detail']}", LETTERS_IN_A_LINE)
                caption = "\n".join([record["name"][-LETTERS_IN_A_LINE:], *finding[:3]])
                ImageDraw.Draw(sheet).text((left, top + SIZE[1] + 2), ascii_only(caption), fill="black")
            sheet.save(self.folder / f"sheet-{first // (COLUMNS * ROWS) + 1:02}.png")


def ascii_only(text):
    return text.encode("ascii", "replace").decode()
