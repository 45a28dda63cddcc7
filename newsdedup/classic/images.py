"""Groups duplicate pictures by perceptual hash."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import imagehash
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, ImageStat

from newsdedup.classic.hamming import HammingIndex
from newsdedup.errors import BadRecordError, NewsdedupError

SUFFIXES = {".avif", ".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
_MOST_FINE_BITS = 60
"""Of 256. To 64 bits, pages of different text can look alike."""
_MOST_SHIFT = 40
"""Of 255. The hash is blind to colour, so this is what tells a red card from a blue one."""


@dataclass(frozen=True)
class Picture:
    path: Path
    pixels: int
    hash: int
    fine_hash: int
    colour: NDArray[np.float64]


def picture_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise NewsdedupError(f"{folder} is not a folder")
    files = (path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES and path.is_file())
    if not (found := sorted(path for path in files if not path.name.startswith("."))):
        raise NewsdedupError(f"{folder} holds no pictures ({', '.join(sorted(SUFFIXES))})")
    return found


def read_picture(path: Path) -> Picture:
    """The picture as a viewer shows it: upright, and on white. Raises BadRecordError."""
    try:
        with Image.open(path) as image:
            pixels = image.width * image.height
            image.draft("RGB", (256, 256))  # JPEG decodes much faster at a fraction of its size
            upright = ImageOps.exif_transpose(image)
            if upright.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip to white
                upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
            upright = upright.convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise BadRecordError(f"{path}: {error}") from None
    seen = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")
    coarse, fine = (int(str(imagehash.phash(seen, side)), 16) for side in (8, 16))
    return Picture(path, pixels, coarse, fine, np.array(ImageStat.Stat(seen).mean))


def group_pictures(pictures: Iterable[Picture], distance: int) -> list[list[Picture]]:
    """Groups of two or more, each led by its largest picture, which all the others are close to."""
    index = HammingIndex(distance)
    groups: list[list[Picture]] = []
    for picture in sorted(pictures, key=lambda picture: -picture.pixels):
        near = sorted(index.candidates(picture.hash, lambda _: True))
        if group := next((groups[n] for n in near if _alike(picture, groups[n][0], distance)), None):
            group.append(picture)
        else:
            index.add(len(groups), picture.hash)
            groups.append([picture])
    return sorted((group for group in groups if len(group) > 1), key=len, reverse=True)


def _alike(one: Picture, other: Picture, distance: int) -> bool:
    return (
        (one.hash ^ other.hash).bit_count() <= distance
        and (one.fine_hash ^ other.fine_hash).bit_count() <= _MOST_FINE_BITS
        and np.abs(one.colour - other.colour).max() <= _MOST_SHIFT
    )
