import json
import os
import random
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageFilter

from newsdedup.cli.main import main


def scene(seed):
    rng = random.Random(seed)
    image = Image.new("RGB", (480, 360), "white")
    for _ in range(25):
        x, y, size = rng.randrange(400), rng.randrange(300), rng.randrange(30, 160)
        ImageDraw.Draw(image).ellipse((x, y, x + size, y + size), tuple(rng.choices(range(250), k=3)))
    return image.filter(ImageFilter.GaussianBlur(1))


@pytest.fixture
def images(tmp_path, capsysbinary):
    def run(*flags, folder=tmp_path):
        status = main(["images", str(folder), *flags])
        out, err = map(os.fsdecode, capsysbinary.readouterr())
        return status, out.replace(f"{tmp_path}/", ""), err

    return run


def test_copies_are_grouped_under_the_largest(tmp_path, images):
    (tmp_path / "转载").mkdir()
    photo = scene(0)
    photo.resize((960, 720)).save(tmp_path / "z-large.png")
    photo.resize((160, 120)).save(tmp_path / "转载/缩略图.JPG", quality=40)
    photo.save(tmp_path / "web.webp")
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    photo.rotate(90, expand=True).save(tmp_path / "phone.jpg", exif=exif)
    ImageDraw.Draw(photo).text((400, 340), "@daily", "black")
    photo.save(tmp_path / "marked.bmp")
    for seed in range(1, 20):
        scene(seed).save(tmp_path / f"other{seed}.jpg")
    (tmp_path / "notes.txt").write_text("not a picture")

    status, out, err = images("--json")
    assert json.loads(out) == {
        "keep": "z-large.png",
        "duplicates": ["marked.bmp", "phone.jpg", "web.webp", "转载/缩略图.JPG"],
    }
    assert (status, err) == (0, "pictures: 24, groups: 1, duplicates: 4, unreadable: 0\n")


def test_pictures_that_fool_a_plain_hash_stay_apart(tmp_path, images):
    for colour in ("red", "blue", "white"):
        Image.new("RGB", (200, 200), colour).save(tmp_path / f"{colour}.png")
    for seed in (1, 2):
        grey = scene(seed).convert("L")
        logo = Image.new("RGBA", grey.size, "black")
        logo.putalpha(grey)
        logo.save(tmp_path / f"transparent{seed}.png")
        Image.fromarray(np.asarray(grey).astype(np.uint16) * 255 + 256).save(tmp_path / f"deep{seed}.png")
    assert images()[:2] == (0, "")


def test_an_unreadable_file_is_named_and_the_rest_go_on(tmp_path, images):
    odd_name = os.fsdecode("图.png".encode("gbk"))
    for name in ("a.png", odd_name):
        scene(0).save(tmp_path / name)
    (tmp_path / "cut.png").write_bytes((tmp_path / "a.png").read_bytes()[:500])
    (tmp_path / "page.jpg").write_text("<html>404</html>")
    status, out, err = images()
    assert (status, out) == (1, f"a.png\n  {odd_name}\n")
    assert "cut.png" in err and "page.jpg" in err and "unreadable: 2" in err


def test_mistakes_name_their_cause(tmp_path, images, monkeypatch):
    assert "is not a folder" in images(folder=tmp_path / "missing")[2]
    assert "holds no pictures" in images()[2]
    scene(0).save(tmp_path / "a.png")
    assert "is not from 0 to 16" in images("--distance", "40")[2]
    monkeypatch.setitem(sys.modules, "imagehash", None)
    monkeypatch.delitem(sys.modules, "newsdedup.classic.images")
    status, _, err = images()
    assert status == 2 and '".[images]"' in err


def test_the_documented_commands(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs/methods.md").read_text()
    plain, as_json = re.findall(r"^newsdedup (images .*)", page, re.M)
    monkeypatch.chdir(tmp_path)
    Path("photos").mkdir()
    scene(0).save("photos/a.png")
    scene(0).save("photos/b.jpg")
    assert (main(plain.split()), capsys.readouterr().out) == (0, "photos/a.png\n  photos/b.jpg\n")
    assert main(as_json.split()) == 0
    assert f"`{capsys.readouterr().out.strip()}`" in page
