"""Colours that readers with any common colour blindness can tell apart, from Okabe and Ito's and Paul Tol's sets."""

from collections.abc import Mapping, Sequence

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

CHANGE_COLORS = {
    "conserved": "#bbbbbb",
    "shifted": SKY,
    "split": ORANGE,
    "merged": GREEN,
    "complex": PINK,
    "lost": RED,
    "gained": INDIGO,
}


def state_colors(labels: Sequence[str], given: Mapping[str, str]) -> list[str]:
    """The file's colour for each label, or else the next of the palette, in a new shade at each round."""
    return [given.get(label) or _nth_color(at) for at, label in enumerate(labels)]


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
