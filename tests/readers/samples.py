"""Documents made with the libraries that people make them with."""

import io
import zipfile

import docx
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import cidfonts, pdfmetrics
from reportlab.pdfgen.canvas import Canvas


def pdf(*pages, password=None, title=None):
    """A page that is None is a picture, as a scanner makes."""
    pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("STSong-Light"))
    file = io.BytesIO()
    lock = None if password is None else StandardEncryption(password, "owner")
    canvas = Canvas(file, encrypt=lock)
    if title:
        canvas.setTitle(title)
    for text in pages:
        if text is None:
            canvas.drawImage(ImageReader(Image.new("L", (40, 40))), 50, 500)
        for row, line in enumerate((text or "").splitlines()):
            canvas.setFont("Helvetica" if line.isascii() else "STSong-Light", 11)
            canvas.drawString(50, 780 - 14 * row, line)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def word(*blocks):
    """A block is a paragraph, a (level, heading) pair, or a table's list of rows."""
    document = docx.Document()
    for block in blocks:
        if isinstance(block, str):
            document.add_paragraph(block)
        elif isinstance(block, tuple):
            document.add_heading(block[1], block[0])
        else:
            table = document.add_table(0, len(block[0]))
            for row in block:
                for cell, text in zip(table.add_row().cells, row, strict=True):
                    cell.text = text
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def archive_bomb():
    file = io.BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("word/document.xml", "w") as member,
    ):
        for _ in range(210):
            member.write(bytes(1 << 20))
    return file.getvalue()
