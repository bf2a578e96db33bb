"""Recognising scanned prints and film, whose times say when they were digitised."""

import re

_SCANNER = re.compile(
    r"""scan(?!dinav)|silverfast|photomyne|naps2|twain|xsane|image\ capture|pakon|plustek|opticfilm|reflecta
    |microtek|mustek|\bumax|imacon|flextight|noritsu|frontier|wolverine|pacific\ ?image|primefilm|xerox
    |brother|lexmark|taskalfa|ecosys|bizhub|officejet|deskjet|laserjet|hp\ envy|pixma|fastfoto|\blide\b
    |\bfi-\d{3}|\bsp-?(?:500|[1-3][05]00)\b|\bls-\d{2,4}\b|\bmp?[gx]?\d{3,4}\ series
    |epson.*(?:perfection|expression|workforce|stylus|\b(?:gt|ff|xp|et|wf|ds|es)-|\b[vl]\d{2,4}\b)""",
    re.I | re.X,
)


def names_scanner(*texts: str | None) -> bool:
    """Whether a make, a model or a program's name is that of a scanner or a photo lab."""
    return bool(_SCANNER.search(" ".join(filter(None, texts))))
