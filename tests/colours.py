"""How far apart two colours look."""

import math

# From linear sRGB to XYZ, with each row divided by the white of D65.
_TO_XYZ = ((0.4339, 0.3762, 0.1899), (0.2126, 0.7152, 0.0722), (0.0177, 0.1095, 0.8728))


def distance(first, second):
    """The CIE76 difference. At about 2 a person can just tell two colours that touch."""
    return math.dist(_lab(first), _lab(second))


def _lab(colour):
    channels = (byte / 255 for byte in bytes.fromhex(colour[1:]))
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    shares = (sum(weight * c for weight, c in zip(row, linear, strict=True)) for row in _TO_XYZ)
    x, y, z = (math.cbrt(t) if t > 0.008856 else 7.787 * t + 16 / 116 for t in shares)
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)
