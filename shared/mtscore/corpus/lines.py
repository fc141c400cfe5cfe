"""Reading a file of one segment per line, a block at a time."""

from collections.abc import Iterator

from mtscore.corpus.bad_lines import BadLineLog
from mtscore.corpus.limits import LONGEST_SEGMENT
from mtscore.corpus.streams import NOT_TEXT, InputFile


def read_lines(file: InputFile, bad: BadLineLog) -> Iterator[list[str]]:
    """A segment ends at LF or CRLF. A bad line that is not refused is given as an empty one."""
    count, unfinished, is_overlong = 0, "", False
    for piece in file.text():
        if is_overlong:  # The rest of such a line is never held.
            if (end := piece.find("\n")) < 0:
                continue
            piece, is_overlong = piece[end:], False
        text = unfinished + piece
        lines = (text.replace("\r\n", "\n") if "\r" in text else text).split("\n")
        if file.may_hold_nul and NOT_TEXT in text:
            for at, line in enumerate(lines):
                if NOT_TEXT in line and (at < len(lines) - 1 or len(line) > LONGEST_SEGMENT):
                    bad.undecodable(file, count + at + 1)
                    lines[at], is_overlong = "", at == len(lines) - 1
        # Only the first line can have begun in an earlier block, so only it can be over the limit.
        if len(lines[0].removesuffix("\r")) > LONGEST_SEGMENT:
            bad.too_long(file, count + 1)
            lines[0], is_overlong = "", len(lines) == 1
        unfinished = lines.pop()
        count += len(lines)
        yield lines
    if NOT_TEXT in unfinished:
        bad.undecodable(file, count + 1)
        yield [""]
    elif not count and unfinished.count("\r") > 1:  # Else a whole file from an old Mac would be one segment.
        yield unfinished.removesuffix("\r").split("\r")
    elif unfinished or is_overlong:
        yield [unfinished]
