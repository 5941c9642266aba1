"""The text of a PDF. Only a page worker imports this, and only when it meets one."""

import re
from contextlib import closing

import pypdfium2

from wakewhen.content.text import BREAK
from wakewhen.model.errors import CheckFailed

_LIGATURES = dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", ["ff", "fi", "fl", "ffi", "ffl", "st", "st"], strict=True))
_LINE_END_HYPHENS = {"\x02": "", "\ufffe": ""}
"""PDFium gives these for a hyphen that only splits a word between lines."""
_PAGE_NUMBER = re.compile(r"(?i)(?:page |- )?(\d+)(?: ?(?:of|/) ?\d+| -)?")


def pdf_text(data: bytes) -> str:
    """Return the raw text, without page numbers, ligatures or line-end hyphens. Raises CheckFailed if there is none."""
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            lines = [line for number, page in enumerate(pdf, 1) for line in _lines(page, number)]
    except pypdfium2.PdfiumError as error:
        locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
        problem = "needs a password" if locked else "is damaged or incomplete"
        raise CheckFailed("unreadable", f"The PDF {problem}, so its text cannot be read.") from None
    if not lines:
        raise CheckFailed("unreadable", "The PDF has no text: it may be a scan. Watch the page that links to it.")
    return BREAK.join(lines)


def _lines(page: pypdfium2.PdfPage, number: int) -> list[str]:
    """Return the page's lines, without its number if that is the first or the last of them."""
    with closing(page), closing(page.get_textpage()) as text:
        raw: str = text.get_text_range()
    for character, letters in (_LIGATURES | _LINE_END_HYPHENS).items():
        raw = raw.replace(character, letters)
    lines = list(filter(None, map(str.strip, raw.splitlines())))
    for edge in (-1, 0):
        if len(lines) > 1 and (found := _PAGE_NUMBER.fullmatch(lines[edge])) and found[1] == str(number):
            del lines[edge]
            break
    return lines
