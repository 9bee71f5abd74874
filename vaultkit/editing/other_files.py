"""Names for the files that are no notes: attachments, canvases and bases."""

from vaultkit.errors import VaultError
from vaultkit.index.kinds import DOCUMENT_ENDINGS, ending_of
from vaultkit.notes.names import legal_name


def file_name(title: str, ending: str) -> str:
    """A legal name with that ending, which `title` may have already."""
    title, given = title.strip(), ending_of(title.strip())
    if given == ending.lower():
        title = title[: len(title) - len(ending)]
    elif given in (*DOCUMENT_ENDINGS, ".md"):
        raise VaultError("usage", f"A rename cannot change what kind of file it is. Leave out {given}.")
    return legal_name(title) + ending
