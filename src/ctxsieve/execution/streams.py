"""What a program has written to its two streams, and the text that this makes."""

import re

from ctxsieve.text import plain
from ctxsieve.text.capture import Capture, chunks_of, text_of
from ctxsieve.text.long import BLOCK, LongText
from ctxsieve.text.secrets.private import recent_opening

STDOUT, STDERR = 1, 2

# Within a line it is more likely what macOS logs print in place of a value.
_OPENS_PRIVATE = re.compile(rb"(?im)^[ \t]*<private>|<private>[ \t]*$")
_HELD_BACK = b"[The rest waits for </private>, or for the job's end.]\n"


class Streams:
    """The streams are kept apart, until a job is left running and they are interleaved."""

    def __init__(self) -> None:
        self.size = 0
        self.has_stderr = False
        self._captures = {STDOUT: Capture(), STDERR: Capture()}
        self._unfinished: dict[int, bytes] = {}
        """Once they are interleaved, this holds the line that each stream is still writing."""

    def write(self, stream: int, data: bytes) -> None:
        self.size += len(data)
        self.has_stderr |= stream == STDERR
        if self._unfinished:
            self._write_whole_lines(stream, data)
        else:
            self._captures[stream].write(data)

    def interleave(self) -> None:
        """From now on lines are kept in the order of their arrival, so each keeps its number."""
        if not self._unfinished:
            stdout, stderr = self._captures.values()
            unfinished = {stream: each.take_back() for stream, each in self._captures.items()}
            self._captures[STDERR] = Capture()
            self._unfinished = {STDOUT: b"", STDERR: b""}
            for chunk in chunks_of(*stderr.parts()):
                stdout.write(chunk)
            for stream, data in unfinished.items():
                self._write_whole_lines(stream, data)

    def discard(self) -> None:
        """Drop what there is, and interleave what comes."""
        self._captures = {STDOUT: Capture(), STDERR: Capture()}
        self._unfinished = {STDOUT: b"", STDERR: b""}

    def text(self) -> tuple[bytes | LongText, int | None]:
        """Cleaned stdout and then stderr, and where the one ends if the other follows."""
        (start, end), stderr = (capture.parts() for capture in self._captures.values())
        if not any(stderr):
            return text_of(start, end), None
        if end and not end.endswith(b"\n"):
            end += b"\n"
        return text_of(start, end, b"[stderr]\n", *stderr), len(start) + len(end)

    def so_far(self) -> tuple[bytes | LongText, int]:
        """The text of a program that goes on, and how many of its lines are final.

        After those comes any line that is still being written, such as a prompt or a progress bar.
        """
        stored, lines = self._captures[STDOUT].parts()
        pending = (data.decode("utf-8", "replace") for data in self._unfinished.values() if data)
        text = lines + b"".join(plain.from_string(f"{each}\n", output=True) for each in pending)
        final = len(lines)
        # Masking has replaced each private passage that is complete.
        line_start = text.rfind(b"\n", 0, recent_opening(text)) + 1
        if opening := _OPENS_PRIVATE.search(text, line_start):
            final = text.rfind(b"\n", 0, opening.start()) + 1
            text = text[:final] + _HELD_BACK
        final_lines = sum(chunk.count(b"\n") for chunk in chunks_of(stored, lines[:final]))
        return text_of(stored, text), final_lines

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
        self._captures[STDOUT].write(data[:cut])
