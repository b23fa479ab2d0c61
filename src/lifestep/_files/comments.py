"""Comments as the formats with `#` lines spell them. Plaintext's words stand for RLE's tags."""

import re

MOST_COMMENTS = 100_000
LONGEST_FOR_GOLLY = 2000  # it takes the rest of a very long line for cells

_WORDS = {"N": "Name: ", "O": "Author: "}


def from_hash_line(line: str) -> str:
    tag, text = re.findall(r"(?s)\s*#(?:([CcDNO])(?: |\s*$)| )?(.*)", line)[0]
    return f"{_WORDS.get(tag, '')}{text}".rstrip()


def to_hash_line(comment: str) -> str:
    """With a tag that no reader takes for a rule or a position, whatever the comment holds."""
    for tag, word in _WORDS.items():
        if comment.startswith(word):
            return f"#{tag} {comment.removeprefix(word)}\n"
    return f"#C {comment}".rstrip() + "\n"


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")
