"""Text of the kinds that break tokenizers and bit-parallel kernels."""

import random

from hypothesis import strategies as st

_AWKWARD = [
    *"aAbs019 .,-'\"&;<>()!\t\n\r\x00\x1c\x85\xa0\u2003\u2028\u3000",
    *"ΣσİßéЖ\u0301\u0323\u1100\u1161\u212b٣½€—…“。，我们のカ\u2a6d\u2a6e\U00020000\U0001f600",
    *["'s", "'s ", "&amp;", "&quot;", "&QUOT;", "&lt;", "&amp;gt;", "<skipped>", "-\n", "\n-", "...", "3.14", "1,0"],
]
any_line = st.lists(st.sampled_from(_AWKWARD) | st.characters(), max_size=24).map("".join)
awkward_line = st.lists(st.sampled_from(_AWKWARD), max_size=24).map("".join)
lines = any_line | awkward_line


@st.composite
def unicode_corpora(draw):
    segments, references = draw(st.integers(1, 3)), draw(st.integers(1, 3))
    column = st.lists(lines, min_size=segments, max_size=segments)
    return draw(column), [draw(column) for _ in range(references)]


def edited(tokens, vocabulary, chance):
    """A copy with blocks moved, dropped, repeated and replaced, as a translation differs from its reference."""
    tokens = list(tokens)
    for _ in range(chance.choice([0, 1, 3, 8, 20])):
        start = chance.randint(0, len(tokens))
        end = start + chance.choice([1, 1, 2, 5, 12, 30])
        block, tokens[start:end] = tokens[start:end], []
        target = chance.randint(0, len(tokens))
        tokens[target:target] = chance.choice([block, block, [], block * 2, chance.choices(vocabulary, k=len(block))])
    return tokens


@st.composite
def long_corpora(draw, lengths=(1, 5, 26, 58, 59, 60, 63, 64, 65, 118, 119, 127, 128, 129, 193), references=3):
    """One segment whose lengths lie around the edges of 64-bit words."""
    chance = random.Random(draw(st.integers(0, 1 << 32)))
    vocabulary = [f"w{number}" for number in range(chance.choice([1, 2, 6, 40, 1000]))]
    base = chance.choices(vocabulary, k=draw(st.sampled_from(lengths)))
    others = [edited(base, vocabulary, chance) for _ in range(draw(st.integers(1, references)))]
    texts = [[" ".join(tokens)] for tokens in [base, *others]]
    chance.shuffle(texts)
    return texts[0], texts[1:]
