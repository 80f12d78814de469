"""Colours that readers with any common colour blindness can tell apart, from Okabe and Ito's and Paul Tol's sets.

States with Roadmap's names get Roadmap's colours instead, which is what readers know them by.
"""

import re
from collections.abc import Mapping, Sequence

from segcompare.core.labels import parse_label

BLUE = "#0072b2"
ORANGE = "#e69f00"
GREEN = "#009e73"
PINK = "#cc79a7"
SKY = "#56b4e9"
RED = "#d55e00"
YELLOW = "#f0e442"
INDIGO = "#332288"
WINE = "#882255"
NEUTRAL = "#999999"
CATEGORIES = (BLUE, ORANGE, GREEN, PINK, SKY, RED, INDIGO, YELLOW, WINE, "#44aa99", "#999933", "#aa4499")
GAIN, LOSS = INDIGO, RED

CHANGE_COLORS = {
    "conserved": "#bbbbbb",
    "shifted": SKY,
    "split": ORANGE,
    "merged": GREEN,
    "complex": PINK,
    "lost": LOSS,
    "gained": GAIN,
}

_ROADMAP_COLORS = {
    r"TssA": "#ff0000",
    r"TssA?Flnk[UD]?|Prom(?:U|D\d)": "#ff4500",
    r"TxFlnk": "#32cd32",
    r"Tx(?:[35]'?)?": "#008000",
    r"TxWk": "#006400",
    r"EnhG\d?|TxReg|TxEnh(?:[35]'?|W)": "#c2e105",
    r"EnhA[12F]?": "#ffc34d",
    r"Enh(?:Wk|W\d|Ac)?": "#ffff00",
    r"ZNF[/_]Rpts": "#66cdaa",
    r"Het": "#8a91d0",
    r"TssBiv|PromBiv": "#cd5c5c",
    r"BivFlnk": "#e9967a",
    r"EnhBiv": "#bdb76b",
    r"ReprPC": "#808080",
    r"ReprPCWk": "#c0c0c0",
    r"Quies": "#ffffff",
}


def known_colors(labels: Sequence[str], given: Mapping[str, str]) -> dict[str, str]:
    """The colours that the file gives, or else that the names imply.

    >>> known_colors(["1_TssA", "E2", "Quies"], {"Quies": "#eeeeee"})
    {'1_TssA': '#ff0000', 'Quies': '#eeeeee'}
    """
    colors = {}
    for label in labels:
        name = parse_label(label).name or ""
        implied = (color for names, color in _ROADMAP_COLORS.items() if re.fullmatch(names, name))
        if color := given.get(label) or next(implied, None):
            colors[label] = color
    return colors


def state_colors(labels: Sequence[str], given: Mapping[str, str]) -> list[str]:
    """The known colour of each label, or else the next of the palette, in a new shade at each round."""
    known = known_colors(labels, given)
    return [known.get(label) or _nth_color(at) for at, label in enumerate(labels)]


def _nth_color(nth: int) -> str:
    """Each further round through the palette is mixed with white or black in turn, by a share that does not repeat."""
    rounds, at = divmod(nth, len(CATEGORIES))
    towards = 255 if rounds % 2 else 0
    share = 0.6 * (rounds * 0.8 % 1.01)
    channels = bytes.fromhex(CATEGORIES[at][1:])
    return "#" + bytes(round(channel + (towards - channel) * share) for channel in channels).hex()


def visible(color: str) -> str:
    """ChromHMM's quiescent state is white, which on a page would look like no state."""
    return "#eeeeee" if color == "#ffffff" else color


def parse_color(typed: str) -> str | None:
    """From r,g,b or #rrggbb.

    >>> parse_color("255,69,0"), parse_color("0")
    ('#ff4500', None)
    """
    try:
        channels = bytes.fromhex(typed[1:]) if typed.startswith("#") else bytes(map(int, typed.split(",")))
    except ValueError:
        return None
    return "#" + channels.hex() if len(channels) == 3 else None
