"""What a program has written to its two streams, and the text that this makes."""

import re

from ctxsieve.text import plain
from ctxsieve.text.capture import Capture, chunks_of, text_of
from ctxsieve.text.long import BLOCK, LongText
from ctxsieve.text.secrets.private import recent_opening

STDOUT, STDERR = 1, 2

# In the middle of a line, the tag is more likely what a macOS log prints in place of a value.
_OPENS_PRIVATE = re.compile(rb"(?im)^[ \t]*<private>|<private>[ \t]*$")
_HELD_BACK = b"[The rest waits for </private>, or for the job's end.]\n"


class Streams:
    """The streams are kept apart, until a job is left running and they are interleaved."""

    def __init__(self) -> None:
        self.size = 0
        self.has_stderr = False
        self._captures = {STDOUT: Capture(), STDERR: Capture()}
        self._unfinished = {STDOUT: bytearray(), STDERR: bytearray()}
        """Each stream is still writing this line."""

    def write(self, stream: int, data: bytes) -> None:
        self.size += len(data)
        self.has_stderr |= stream == STDERR
        line = self._unfinished[stream]
        if cut := data.rfind(b"\n") + 1 or (len(data) if len(line) > BLOCK else 0):
            self._unfinished[stream] = bytearray(data[cut:])
            self._captures[stream].write(bytes(line) + data[:cut])
        else:
            line += data

    def interleave(self) -> None:
        """From now on lines are kept in the order of their arrival, so each keeps its number."""
        stdout, stderr = self._captures.values()
        if stderr is not stdout:
            self._captures[STDERR] = stdout
            for chunk in chunks_of(*stderr.parts()):
                stdout.write(chunk)

    def discard(self) -> None:
        """Drop what there is, and interleave what comes."""
        self._captures = dict.fromkeys(self._captures, Capture())
        self._unfinished = {STDOUT: bytearray(), STDERR: bytearray()}

    def text(self) -> tuple[bytes | LongText, int | None]:
        """Returns all that a finished program wrote, and where stdout ends if stderr follows it."""
        stdout, stderr = self._captures.values()
        for stream, line in self._unfinished.items():
            is_last = stdout is not stderr and (stream == STDERR or not self.has_stderr)
            self._captures[stream].write(bytes(line + b"\n" if line and not is_last else line))
            line.clear()
        if stderr is stdout or not self.has_stderr:
            return text_of(*stdout.parts()), None
        start, end = stdout.parts()
        return text_of(start, end, b"[stderr]\n", *stderr.parts()), len(start) + len(end)

    def so_far(self) -> tuple[bytes | LongText, int]:
        """Returns the text of a program that goes on, and how many of its lines are final.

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
