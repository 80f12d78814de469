"""From unpacked bytes to UTF-8 text. Workbooks and browser tracks become tab-separated lines."""

import io

from segcompare.core.options import ReadOptions
from segcompare.errors import FOR_ONE_SIDE, InputError, flag
from segcompare.io.source import Content
from segcompare.io.tracks import BIG_FORMATS, WIG, big_as_text, wig_as_text
from segcompare.units import first_few


def as_text(content: Content, options: ReadOptions | None = None) -> bytes:
    """With plain line ends. A side file has no `options`."""
    data, file = content.data, content.file
    if data.startswith(b"PK\x03\x04"):
        data = _workbook(data, file, options)
    elif options and options.sheet:
        raise InputError(f"{file}: {flag('--sheet')} is given, but this is no workbook; {FOR_ONE_SIDE}")
    elif data.startswith(BIG_FORMATS):
        data = big_as_text(data, file)
    elif not data.isascii():
        from ftfy import guess_bytes

        try:
            data = guess_bytes(data)[0].removeprefix("\ufeff").encode()
        except UnicodeError:
            raise InputError(f"{file}: the text is cut short or damaged; save it again as UTF-8") from None
    if b"\0" in data:
        raise InputError(f"{file}: not a text file; give UTF-8 text (plain, gzip or zip), xlsx, bigBed or bigWig")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return wig_as_text(data, file) if WIG.match(data) else data


def _workbook(data: bytes, file: str, options: ReadOptions | None) -> bytes:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names}
    except CalamineError as error:
        raise InputError(f"{file}: the workbook is damaged ({error}); save it again") from error
    if options and options.sheet:
        if options.sheet not in sheets:
            raise InputError(
                f"{file}: has the sheets {first_few(list(sheets), 12)}, but not {options.sheet} ({flag('--sheet')})"
            )
        name = options.sheet
    else:
        filled = [name for name, sheet in sheets.items() if sheet.width > 0]
        tables = [name for name in filled if sheets[name].width > 1] or filled or list(sheets)[:1]
        if len(tables) != 1:
            advice = f"choose one with {flag('--sheet')}" if options else "save the one to read on its own"
            raise InputError(f"{file}: has the sheets {first_few(tables, 12)}; {advice}")
        name = tables[0]
    return "\n".join("\t".join(map(_cell_text, row)) for row in sheets[name].to_python(skip_empty_area=False)).encode()


def _cell_text(value: object) -> str:
    return " ".join(value.split()) if isinstance(value, str) else str(value).removesuffix(".0")
