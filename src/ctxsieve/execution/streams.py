"""What a program has written to its two streams, and the text that this makes."""

import io
import re

from ctxsieve.text import plain
from ctxsieve.text.capture import BLOCK, Capture
from ctxsieve.text.encoding import UTF8, NotText
from ctxsieve.text.secrets.private import recent_opening

STDOUT, STDERR = 1, 2

# Within a line it is more likely what macOS logs print in place of a value.
_OPENS_PRIVATE = re.compile(rb"(?im)^[ \t]*<private>|<private>[ \t]*$")
_HELD_BACK = b"[The rest waits for </private>, or for the job's end.]\n"


class Streams:
    def __init__(self) -> None:
        self.captures = {STDOUT: Capture(), STDERR: Capture()}
        self.size = 0
        self.has_stderr = False
        self.encoding = UTF8
        """Known once `text` has been called."""
        self._unfinished: dict[int, bytes] = {}
        """Once interleaved: each stream's line that is still being written."""

    @property
    def dropped(self) -> int:
        return sum(capture.dropped for capture in self.captures.values())

    def write(self, stream: int, data: bytes) -> None:
        if self._unfinished:
            self._write_whole_lines(stream, data)
        else:
            self.captures[stream].write(data)
        self.size += len(data)
        self.has_stderr |= stream == STDERR

    def interleave(self) -> None:
        """From now on lines are kept in the order of their arrival, so each keeps its number."""
        if not self._unfinished:
            separate = self.captures
            self.discard()
            for stream, capture in separate.items():
                for chunk in capture.chunks(release=True):
                    self._write_whole_lines(stream, chunk)

    def discard(self) -> None:
        """Drop what there is, and interleave what comes."""
        self.captures = {STDOUT: Capture(), STDERR: Capture()}
        self._unfinished = {STDOUT: b"", STDERR: b""}

    def text(self, *, release: bool) -> tuple[bytes, int | None]:
        """Cleaned stdout and then stderr, and where the one ends if the other follows.

        With `release`, this works once, but in half the memory.
        """
        whole, stdout_bytes = io.BytesIO(), None
        self._add_text(self.captures[STDOUT], whole, release)
        if self.captures[STDERR].size:
            whole.seek(max(0, whole.tell() - 1))
            whole.write(b"" if whole.read() in (b"", b"\n") else b"\n")
            stdout_bytes = whole.tell()
            whole.write(b"[stderr]\n")
            self._add_text(self.captures[STDERR], whole, release)
        return whole.getvalue(), stdout_bytes

    def so_far(self) -> tuple[bytes, int]:
        """The text of a program that goes on, and how many of its lines are final.

        After those comes any line that is still being written, such as a prompt or a progress bar.
        """
        lines, _ = self.text(release=False)
        pending = (data.decode(self.encoding, "replace") for data in self._unfinished.values())
        text = lines + b"".join(plain.from_string(f"{it}\n", output=True) for it in pending if it)
        # Masking has replaced each private passage that is complete.
        line_start = text.rfind(b"\n", 0, recent_opening(text)) + 1
        if opening := _OPENS_PRIVATE.search(text, line_start):
            cut = text.rfind(b"\n", 0, opening.start()) + 1
            return text[:cut] + _HELD_BACK, lines.count(b"\n", 0, cut)
        return text, lines.count(b"\n")

    def end_lines(self) -> None:
        """Once the program is over, the lines that it left unfinished are whole."""
        for stream, data in self._unfinished.items():
            if data:
                self._write_whole_lines(stream, b"\n")

    def _write_whole_lines(self, stream: int, data: bytes) -> None:
        data = self._unfinished[stream] + data
        is_endless = len(data) > BLOCK and b"\n" not in data
        cut = len(data) if is_endless else data.rfind(b"\n") + 1
        self._unfinished[stream] = data[cut:]
        self.captures[STDOUT].write(data[:cut])

    def _add_text(self, capture: Capture, whole: io.BytesIO, release: bool) -> None:
        try:
            if (encoding := plain.write_output(capture, whole, release=release)) != UTF8:
                self.encoding = encoding
        except NotText as error:
            whole.write(f"[{error}]\n".encode())
