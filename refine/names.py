"""The one rule for labels that stand where a name should be but name nobody. Needs no numerical library."""

import re
import unicodedata

PLACEHOLDERS = frozenset(
    {
        *("unknown", "unknown person", "unknown people", "unknown face", "unknown faces", "unk"),
        *("unnamed", "unnamed person", "no name", "noname", "untitled", "anonymous", "n n"),
        *("unidentified", "unlabelled", "unlabeled", "untagged", "unassigned", "unconfirmed"),
        *("unsure", "not sure", "not known", "dont know", "don t know", "tbd"),
        *("other", "others", "stranger", "strangers", "bystander", "nobody", "no one", "someone", "somebody"),
        *("ignore", "ignored", "noise", "not a face", "face", "person"),
        *("n a", "none", "null", "undefined"),
        # digiKam and its peers translate their "Unknown" tag.
        *("unbekannt", "unbenannt", "inconnu", "inconnue", "desconocido", "desconocida", "desconhecido"),
        *("sconosciuto", "sconosciuta", "onbekend", "okänd", "ukjent", "ukendt", "tuntematon"),
        *("nieznany", "nieznane", "neznámý", "neznámé", "ismeretlen", "bilinmeyen"),
        *("неизвестно", "неизвестный", "невідомо", "不明", "未知", "알 수 없음"),
    }
)
"""In lower case, with a space for each run of punctuation."""

_MISSING_VALUE = re.compile(r"nan|NaN|NA|<NA>|NaT|-[0-9]+(?:[.,]0)?")
"""Matched in this letter case only, because Nan, Na and Nat are names."""


def is_no_name(text: str) -> bool:
    """Whether `text` is blank or a placeholder such as "Unknown", "N/A", "other", "?" or -1.

    Faces that share a placeholder are not one person. A numbered one ("Unknown 2", "person_7") does tell
    one person from another, so it is a name.
    """
    return not (key := words(text)) or key in PLACEHOLDERS or bool(_MISSING_VALUE.fullmatch(text.strip()))


def is_not_a_face(text: str) -> bool:
    """Whether `text` marks a false detection."""
    return words(text) == "not a face"


def words(text: str) -> str:
    """`text` in lower case, with a single space for each run of spaces and punctuation."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    kept = (" " if unicodedata.category(c)[0] in "PZC" or c in "<>" else c for c in folded)
    return " ".join("".join(kept).split())
