"""A seller's brand colour, and the shades of it that keep text readable."""

from dataclasses import dataclass
from typing import Self

_Rgb = tuple[float, ...]
_WHITE, _BLACK = (255.0,) * 3, (0.0,) * 3
_READABLE = 4.5  # WCAG 2, level AA.


@dataclass(frozen=True)
class Palette:
    brand: str
    on_brand: str  # Text on the brand colour.
    tint: str  # The ground of a panel.
    ink: str  # Text in the brand's hue, on paper or on the tint.

    @classmethod
    def of(cls, color: str) -> Self:
        brand: _Rgb = tuple(bytes.fromhex(color.removeprefix("#")))
        is_light = _contrast(brand, _WHITE) < 2
        tint = _mixed(_WHITE, _mixed(brand, _BLACK, 0.12), 0.2) if is_light else _mixed(_WHITE, brand, 0.07)
        ink = brand
        while _contrast(ink, tint) < _READABLE:
            ink = _mixed(ink, _BLACK, 0.06)
        # The monogram is large and bold, for which WCAG asks less.
        on_brand = _WHITE if _contrast(brand, _WHITE) >= 3 else _mixed(brand, _BLACK, 0.8)
        return cls(color, _hex(on_brand), _hex(tint), _hex(ink))


def _mixed(base: _Rgb, other: _Rgb, share: float) -> _Rgb:
    return tuple(ours + (theirs - ours) * share for ours, theirs in zip(base, other, strict=True))


def _contrast(dark: _Rgb, light: _Rgb) -> float:
    return (_luminance(light) + 0.05) / (_luminance(dark) + 0.05)


def _luminance(color: _Rgb) -> float:
    red, green, blue = (part / 3294.6 if part <= 10 else ((part / 255 + 0.055) / 1.055) ** 2.4 for part in color)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _hex(color: _Rgb) -> str:
    return "#" + bytes(round(part) for part in color).hex()
