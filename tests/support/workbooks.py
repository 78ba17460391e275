"""Workbooks written and read by libraries that Quizwright does not use."""

from io import BytesIO

from openpyxl import Workbook
from python_calamine import CalamineWorkbook


def saved(rows, change=lambda sheet: None):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(content := BytesIO())
    return content.getvalue()


def rows_of(content):
    book = CalamineWorkbook.from_filelike(BytesIO(content))
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python(skip_empty_area=False)
