"""One input, as bytes or as text: a file or a pipe, gzipped or not."""

import codecs
import io
import os
import re
import shutil
import sys
import tempfile
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Self, cast

from isal import igzip, isal_zlib

from newsdedup.errors import NewsdedupError

HEAD = 200_000
"""How many bytes are looked at to tell the encoding, the format and the header."""
UNDECODED = "\udfff"
"""Stands in decoded text before each byte that was no character, so that only its row is refused."""
BAD_GZIP = cast("tuple[type[Exception], ...]", (EOFError, isal_zlib.error, igzip.BadGzipFile))
PAGE_NAME = re.compile(r"[^.].*\.[sx]?html?(\.gz)?", re.I)

# One-byte encodings are left out: they accept any bytes, so a damaged file would pass as one of them.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5")


def _mark(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(f"{UNDECODED}\\x{byte:02x}" for byte in error.object[error.start : error.end]), error.end


codecs.register_error("newsdedup.mark", _mark)


class Source:
    """It can be read again and again: a pipe is first copied to a temporary file."""

    def __init__(self, path: str | os.PathLike[str], encoding: str | None = None) -> None:
        self.path, self._encoding = Path(path), encoding
        self.name = "standard input" if path == "-" else os.fsencode(path).decode(errors="replace")
        self._files = ExitStack()
        self._spool: IO[bytes] | None = None
        self._file: IO[bytes] | None = None
        self.is_folder = path != "-" and self.path.is_dir()
        self._is_standard_input = path == "-"
        if self._is_standard_input:
            self._spool = self._copy(sys.stdin.buffer)
        elif not self.path.exists():
            raise NewsdedupError(f"{self.name}: no such file or folder")
        elif not self.is_folder and not self.path.is_file():
            with self.path.open("rb") as pipe:
                self._spool = self._copy(pipe)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._files.close()

    @cached_property
    def size(self) -> int:
        return max(1, (os.fstat(self._spool.fileno()) if self._spool else self.path.stat()).st_size)

    @property
    def progress(self) -> float:
        return self._file.tell() / self.size if self._file else 0.0

    def includes(self, path: Path) -> bool:
        """Whether writing to `path` would replace this input, or one of its pages."""
        if not path.is_file():
            return False
        if self.is_folder:
            return bool(PAGE_NAME.fullmatch(path.name)) and path.resolve().is_relative_to(self.path.resolve())
        if self._is_standard_input:
            with suppress(OSError):
                return os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
        return self._spool is None and path.samefile(self.path)

    def open(self) -> IO[bytes]:
        """The bytes from their start, unzipped. Close one before opening the next."""
        self._file = (
            os.fdopen(os.dup(self._spool.fileno()), "rb") if self._spool else self.path.open("rb", 2**16)
        )
        self._file.seek(0)
        zipped = self._file.read(2) == b"\x1f\x8b"
        self._file.seek(0)
        if not zipped:
            return self._file
        unzipped = igzip.IGzipFile(fileobj=self._file)  # type: ignore[no-untyped-call]
        unzipped.myfileobj = self._file  # type: ignore[assignment]  # so that it closes both
        return io.BufferedReader(unzipped, 2**18)

    def open_seekable(self) -> IO[bytes]:
        if (stream := self.open()) is self._file:
            return stream
        with stream:
            return self._copy(stream)

    def open_text(self) -> IO[str]:
        """The text, without a byte-order mark, and with its line ends as they are."""
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        text = io.TextIOWrapper(self.open(), encoding, "newsdedup.mark", newline="")
        text._CHUNK_SIZE = 2**16  # type: ignore[attr-defined]
        if encoding != "utf-8-sig" and self.head.decode(encoding, "ignore").startswith("\ufeff"):
            text.read(1)
        return text

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(HEAD)

    @cached_property
    def head_text(self) -> str:
        return self.head.decode(self.encoding, "replace").lstrip("\ufeff")

    @cached_property
    def encoding(self) -> str:
        if self._encoding:
            return self._encoding
        import chardet

        found = chardet.detect(self.head, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
        return codecs.lookup(found["encoding"] or "utf-8").name

    def undecodable(self, text: str) -> tuple[bytes, str]:
        """For text that holds UNDECODED: what to show of it, and why it is refused."""
        cause = f"the text is not valid {self.encoding.removesuffix('-sig').upper()}"
        return text.replace(UNDECODED, "").encode(), f"{cause} (if the file has another, give --encoding)"

    def _copy(self, stream: IO[bytes]) -> IO[bytes]:
        copy = self._files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        return cast("IO[bytes]", copy)
