"""Colours that readers with any common colour blindness can tell apart, from Okabe and Ito's and Paul Tol's sets.

States with Roadmap's names get Roadmap's colours instead, which is what readers know them by.
"""

import re
from collections import Counter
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
OLIVE = "#999933"
NEUTRAL = "#999999"
CATEGORIES = (BLUE, ORANGE, GREEN, PINK, SKY, RED, INDIGO, YELLOW, WINE, "#44aa99", OLIVE, "#aa4499")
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
    rounds, at = divmod(nth, len(CATEGORIES))
    return _shade(CATEGORIES[at], rounds, darker_first=False)


def _shade(color: str, nth: int, *, darker_first: bool) -> str:
    """Each further shade is mixed with white or black in turn, by a share that does not repeat."""
    towards = 255 if nth % 2 != darker_first else 0
    share = 0.6 * (nth * 0.8 % 1.01)
    return "#" + bytes(round(channel + (towards - channel) * share) for channel in bytes.fromhex(color[1:])).hex()


def drawn_colors(labels: Sequence[str], given: Mapping[str, str]) -> list[str]:
    """For figures: white is a light grey, and states that share a colour get shades of it.

    >>> drawn_colors(["EnhA1", "EnhA2", "Quies"], {})
    ['#ffc34d', '#856528', '#e2e2e2']
    """
    uses: Counter[str] = Counter()
    colors = []
    for color in state_colors(labels, given):
        colors.append(_shade("#e2e2e2" if color == "#ffffff" else color, uses[color], darker_first=True))
        uses[color] += 1
    return colors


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
