"""The text of PDFs: extracted once for each blob, in another process, and kept in the catalog."""
