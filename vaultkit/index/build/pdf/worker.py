"""A program that reads PDFs from its input. It ends itself when a file takes too much time or memory."""

import os
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, BinaryIO

import msgspec

from vaultkit.index.build.pdf.extract import Extract
from vaultkit.notes.note import Problem

SECONDS = 30  # of processor time, so that a busy machine fails no file
MEMORY_BYTES = 512 * 2**20
MOST_CHARACTERS = 20_000_000
_STAMP = 100  # characters that a scan may bear as text, such as a page number or the name of an app
_MOST_NAMED = 10
_TOO_SLOW, _TOO_MUCH_MEMORY = 10, 11  # exit codes
# PDFium marks a hyphen at the end of a line with U+0002 or U+FFFE. Without it, the word is whole.
_NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def send(pipe: BinaryIO, value: object) -> None:
    data = msgspec.msgpack.encode(value)
    pipe.write(len(data).to_bytes(4))
    pipe.write(data)
    pipe.flush()


def receive(pipe: BinaryIO) -> bytes:
    return pipe.read(int.from_bytes(pipe.read(4)))


def problem_of(exit_code: int) -> Problem:
    if exit_code == _TOO_SLOW:
        return Problem(
            "too_large", f"took over {SECONDS} s to read; split it, or retry with `vaultkit reindex`"
        )
    if exit_code == _TOO_MUCH_MEMORY:
        return Problem("too_large", f"took over {MEMORY_BYTES >> 20} MB of memory to read; split it")
    return Problem("broken", "cannot be read as a PDF: it stopped the reader; retry with `vaultkit reindex`")


def _extract(data: bytes) -> Extract:
    import pypdfium2 as pdfium

    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            return Extract(problem=Problem("password", "is locked with a password; save a copy without it"))
        return Extract(problem=Problem("broken", "cannot be read as a PDF; replace it with a sound copy"))
    pages, damaged, scans, room = list[str](), list[int](), list[int](), MOST_CHARACTERS
    with closing(document):
        for number in range(1, len(document) + 1):
            try:
                with closing(document[number - 1]) as page:
                    text = _NOT_TEXT.sub("", page.get_textpage().get_text_range()).strip()
                    if _is_picture(page, text):
                        scans.append(number)
                pages.append(text)
            except pdfium.PdfiumError:
                pages.append("")
                damaged.append(number)
            if (room := room - len(pages[-1])) < 0:
                detail = (
                    f"has over {MOST_CHARACTERS:,} characters, so it is read only up to page {number - 1}"
                )
                return Extract(pages[:-1], Problem("too_large", detail), damaged + scans)
    if damaged:
        detail = f"cannot be read as a PDF on {len(damaged)} of its pages, the first being page {damaged[0]}"
        return Extract(pages if any(pages) else [], Problem("broken", detail), damaged + scans)
    if not any(pages):
        return Extract(
            problem=Problem("scanned", "has no text, as a scan has none; add it with an OCR program")
        )
    if scans:
        named = ", ".join(map(str, scans[:_MOST_NAMED]))
        named += f" and {len(scans) - _MOST_NAMED} more" if scans[_MOST_NAMED:] else ""
        where = f"page{'s' if scans[1:] else ''} {named}"
        detail = (
            f"has a picture, such as a scan, in place of text on {where}; an OCR program can add its words"
        )
        return Extract(pages, Problem("scanned", detail), scans)
    return Extract(pages)


def _is_picture(page: Any, text: str) -> bool:
    """Whether it shows something but has no text, or is mostly images and has next to none."""
    from pypdfium2.raw import FPDF_PAGEOBJ_FORM, FPDF_PAGEOBJ_IMAGE, FPDF_PAGEOBJ_TEXT

    if len(text) > _STAMP:
        return False
    if not text:
        return any(each.type != FPDF_PAGEOBJ_TEXT for each in page.get_objects(max_depth=1))
    # A program that stamps a scan may wrap it in a form, and only the outermost has the page's units.
    boxes = [
        each.get_bounds()
        for each in page.get_objects([FPDF_PAGEOBJ_IMAGE, FPDF_PAGEOBJ_FORM], max_depth=1)
        if each.type == FPDF_PAGEOBJ_IMAGE or any(page.get_objects([FPDF_PAGEOBJ_IMAGE], form=each))
    ]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > page.get_width() * page.get_height() / 2)


@contextmanager
def _within_limits() -> Iterator[None]:
    """A thread watches, since only Linux enforces a limit on a process's memory."""
    import psutil

    process, done = psutil.Process(), threading.Event()
    deadline, most = time.process_time() + SECONDS, process.memory_info().rss + MEMORY_BYTES

    def watch() -> None:
        while not done.wait(0.02):
            if time.process_time() > deadline:
                os._exit(_TOO_SLOW)
            if process.memory_info().rss > most:
                os._exit(_TOO_MUCH_MEMORY)

    threading.Thread(target=watch, daemon=True).start()
    yield
    done.set()


if __name__ == "__main__":
    while pdf := receive(sys.stdin.buffer):
        with _within_limits():
            extract = _extract(msgspec.msgpack.decode(pdf, type=bytes))
        send(sys.stdout.buffer, extract)
