"""Small PDFs, written out in full."""

import zlib


def pdf(*pages, trailer=b""):
    """A page is its lines of text, or as bytes its drawing commands."""
    font = b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
    kids = b" ".join(b"%d 0 R" % (3 + 2 * number) for number in range(len(pages)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Kids[%b]/Count %d>>" % (kids, len(pages))]
    for page in pages:
        stream = zlib.compress(page if isinstance(page, bytes) else _drawing(page), 1)
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources%b/Contents %d 0 R>>"
            % (font, len(objects) + 2)
        )
        objects.append(b"<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream" % (len(stream), stream))
    data, table = bytearray(b"%PDF-1.4\n%\0\xff\n"), b"0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%b\nendobj\n" % (number, each)
    size = len(objects) + 1
    end = b"xref\n0 %d\n%btrailer\n<</Size %d/Root 1 0 R%b>>\nstartxref\n%d\n%%%%EOF\n"
    return bytes(data) + end % (size, table, size, trailer, len(data))


def locked_pdf():
    keys = b"/O<%b>/U<%b>" % (b"ab" * 32, b"cd" * 32)
    return pdf("Locked away", trailer=b"/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4%b>>" % keys)


def _drawing(text):
    lines = (b"<%b> Tj T*" % line.encode("cp1252").hex().encode() for line in text.splitlines())
    return b"BT /F 10 Tf 12 TL 20 780 Td %b ET" % b" ".join(lines)
