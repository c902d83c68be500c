"""Writing lists as people's programs do, and reading them back."""

import io
import zipfile

import xlsxwriter

from chalicelib.imports.choices import Choices
from chalicelib.imports.lists import read_list
from chalicelib.platforms.links import Link

ONE, TWO = "UC" + "a" * 22, "UC" + "b" * 22


class Read:
    def __init__(self, content, platform=None, **choices):
        data = content.encode() if isinstance(content, str) else content
        self.list, self.layout = read_list(data, Choices(platform, **choices))
        cells = [(entry.line, each) for entry in self.list.entries for each in entry.accounts]
        self.lines = [(line, each.reference) for line, each in cells if isinstance(each, Link)]
        self.accounts = [reference for _, reference in self.lines]
        self.reasons = [(line, each.reason) for line, each in cells if not isinstance(each, Link)]
        self.bad = [line for line, _ in self.reasons]
        self.told = "\n".join(self.layout.describe())


def workbook(**sheets):
    """Each sheet is its rows, or a function that fills it. A pair is a link and its text."""
    file = io.BytesIO()
    options = {"strings_to_urls": False, "default_date_format": "dd/mm/yyyy", "in_memory": True}
    with xlsxwriter.Workbook(file, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, cells in enumerate(rows(sheet) or () if callable(rows) else rows):
                for place, cell in enumerate(cells):
                    if isinstance(cell, tuple):
                        sheet.write_url(number, place, cell[0], string=cell[1])
                    else:
                        sheet.write(number, place, cell)
    return file.getvalue()


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()
