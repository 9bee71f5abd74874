import base64

from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from tests.by_hand import refused, save
from tests.surfaces import served

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def names_to(**values):
    return DictionaryObject(
        {NameObject(f"/{key}"): NameObject(v) if isinstance(v, str) else v for key, v in values.items()}
    )


def test_at_reads_the_text_of_a_pdf(vault):
    writer = PdfWriter()
    page = writer.add_blank_page(200, 200)
    font = names_to(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
    page[NameObject("/Resources")] = names_to(Font=names_to(F1=font))
    drawing = ContentStream(None, writer)
    drawing.set_data(b"BT /F1 12 Tf 20 100 Td (High water at six) Tj ET")
    page.replace_contents(drawing)
    writer.write(vault.root / "Tides.pdf")
    assert vault.at("Tides.pdf").body == "High water at six"
    save(vault, "Torn.pdf", b"%PDF-1.4 and no more")
    with refused(vault, "format", "cannot be read as a PDF"):
        vault.at("Torn.pdf")


def test_an_image_reaches_an_mcp_client_as_an_image(vault):
    save(vault, "Photos/dot.png", base64.b64decode(PIXEL))
    with served(vault) as client:
        parts = client.call_tool("at", {"name": "dot.png"}).content
    assert [(part.mime_type, part.data) for part in parts if part.type == "image"] == [("image/png", PIXEL)]
