import base64

from tests.by_hand import refused, save
from tests.pdfs import pdf
from tests.surfaces import served

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def test_at_reads_the_text_of_a_pdf(vault):
    save(vault, "Tides.pdf", pdf("High water at six"))
    assert vault.at("Tides.pdf").body == "High water at six"
    save(vault, "Torn.pdf", b"%PDF-1.4 and no more")
    with refused(vault, "format", "cannot be read as a PDF"):
        vault.at("Torn.pdf")


def test_an_image_reaches_an_mcp_client_as_an_image(vault):
    save(vault, "Photos/dot.png", base64.b64decode(PIXEL))
    with served(vault) as client:
        parts = client.call_tool("at", {"name": "dot.png"}).content
    assert [(part.mime_type, part.data) for part in parts if part.type == "image"] == [("image/png", PIXEL)]
