"""Writing .xlsx and .ods files."""

import io
from datetime import date

from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P
from openpyxl import Workbook


def xlsx(sheets, hidden=(), cells={}):  # noqa: B006
    """From rows by sheet name. `cells`, by address, go into the first sheet."""
    workbook = Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    for address, value in cells.items():
        workbook.worksheets[0][address] = value
    workbook.save(content := io.BytesIO())
    return content.getvalue()


def ods(sheets, repeat=1):
    """Each sheet's last row stands for `repeat` rows."""
    document = OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        document.spreadsheet.addElement(table := Table(name=name))
        for row in rows:
            table.addElement(line := TableRow(numberrowsrepeated=repeat if row is rows[-1] else 1))
            for value in row or [None]:
                line.addElement(_cell(value))
    document.write(content := io.BytesIO())
    return content.getvalue()


def _cell(value):
    if value is None:
        return TableCell()
    if isinstance(value, bool):
        return TableCell(valuetype="boolean", booleanvalue=str(value).lower())
    if isinstance(value, date):
        return TableCell(valuetype="date", datevalue=value.isoformat())
    if not isinstance(value, str):
        return TableCell(valuetype="float", value=value)
    cell = TableCell(valuetype="string")
    for line in value.split("\n"):
        cell.addElement(P(text=line))
    return cell
