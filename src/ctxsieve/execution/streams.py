"""What a program has written to its two streams, and the text that this makes."""

import io

from ctxsieve.text import plain
from ctxsieve.text.capture import BLOCK, Capture
from ctxsieve.text.encoding import UTF8, NotText

STDOUT, STDERR = 1, 2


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

    def unfinished(self) -> bytes:
        """What interleaving holds back from `text`, such as a prompt or a progress bar."""
        lines = (data.decode(self.encoding, "replace") for data in self._unfinished.values())
        return b"".join(plain.from_string(line, output=True) + b"\n" for line in lines if line)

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
