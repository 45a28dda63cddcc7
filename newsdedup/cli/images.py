"""`newsdedup images`: prints the groups of duplicate pictures in a folder, and changes no file."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from newsdedup.errors import BadRecordError, NewsdedupError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="searched with its subfolders")
    parser.add_argument(
        "--distance",
        type=int,
        default=6,
        metavar="BITS",
        help="the most bits, of 64, by which the hashes of duplicates differ (default: 6)",
    )
    parser.add_argument("--json", action="store_true", help="print each group as a line of JSON")


def main(flags: argparse.Namespace) -> int:
    from tqdm import tqdm

    try:
        from newsdedup.classic.images import Picture, group_pictures, picture_files, read_picture
    except ModuleNotFoundError as error:
        raise NewsdedupError(f'{error.name} is missing: in a clone, pip install ".[images]"') from None

    files = picture_files(flags.folder)
    unreadable = []

    def pictures() -> Iterator[Picture]:
        for path in tqdm(files, unit=" pictures", delay=2, leave=False, disable=None):
            try:
                yield read_picture(path)
            except BadRecordError as error:
                unreadable.append(error)

    groups = [[picture.path for picture in group] for group in group_pictures(pictures(), flags.distance)]
    for largest, *copies in groups:
        if flags.json:
            line = json.dumps({"keep": largest, "duplicates": copies}, ensure_ascii=False, default=str)
        else:
            line = "\n  ".join(map(str, [largest, *copies]))
        # A name from a GBK archive is not valid UTF-8; it goes out as the bytes that it is.
        sys.stdout.buffer.write(line.encode(errors="surrogateescape") + b"\n")
    sys.stdout.flush()
    for problem in unreadable:
        print(f"cannot read {problem}", file=sys.stderr)
    counts = {
        "pictures": len(files),
        "groups": len(groups),
        "duplicates": sum(len(group) - 1 for group in groups),
        "unreadable": len(unreadable),
    }
    print(", ".join(f"{name}: {count:,}" for name, count in counts.items()), file=sys.stderr)
    return 1 if unreadable else 0
