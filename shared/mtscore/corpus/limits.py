"""The largest input that is accepted."""

from mtscore.errors import InputError

LONGEST_SEGMENT = 200_000
"""In characters. An hour of speech, transcribed as one line, has about 55,000."""
MOST_SYSTEMS = 1000
"""In one table."""


def too_long(where: str) -> InputError:
    return InputError(
        f"{where} is longer than {LONGEST_SEGMENT:,} characters. Put each sentence or paragraph on a line of its own."
    )
