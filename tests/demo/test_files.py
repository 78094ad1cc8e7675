"""The demo on image files of many kinds. RESPOOL_DEMO names the built program."""

import io
import os
import struct
import subprocess
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

# The demo enlarges the central square, which shows the tests what it decoded.
HEIGHT, WIDTH = 24, 40
ROWS, COLUMNS = np.mgrid[:HEIGHT, :WIDTH]
PIXELS = np.dstack([10 * ROWS, 6 * COLUMNS, 250 - 3 * (ROWS + COLUMNS)]).astype("uint8")
PICTURE = Image.fromarray(PIXELS)
# Left, top, and the two steps of each pass of an interlaced PNG.
ADAM7 = [
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
]


def encode(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def chunk(kind, data=b""):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png_of_16_bits(*, interlaced, size=(WIDTH, HEIGHT)):
    """Pillow writes neither 16-bit colour nor interlacing."""
    samples = (PIXELS.astype("uint16") * 257).astype(">u2")
    passes = ADAM7 if interlaced else [(0, 0, 1, 1)]
    rows = [row for left, top, dx, dy in passes for row in samples[top::dy, left::dx]]
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", *size, 16, 2, 0, 0, interlaced))
    data = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows)))
    return b"\x89PNG\r\n\x1a\n" + header + data + chunk(b"IEND")


def oriented(kind, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return encode(PICTURE, kind, exif=exif)


def run_demo(folder, file, name="picture"):
    (folder / name).write_bytes(file)
    command = [os.environ["RESPOOL_DEMO"], name]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def assert_reads(folder, file, expected=None, levels=0, name="picture"):
    """By default, the demo must see what Pillow sees."""
    if expected is None:
        upright = ImageOps.exif_transpose(Image.open(io.BytesIO(file))).convert("RGBA")
        expected = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    expected = np.asarray(expected, "int32")[:, :, :3]
    result = run_demo(folder, file, name)
    assert result.returncode == 0, result.stderr
    height, width, _ = expected.shape
    assert Image.open(folder / "out/pool-max.png").size == (width // 4, height // 4)
    side = min(height, width)
    centre = expected[(height - side) // 2 :, (width - side) // 2 :][:side, :side]
    seen = np.asarray(Image.open(folder / "out/enlarge-nearest.png"))[::8, ::8]
    np.testing.assert_allclose(seen, centre, rtol=0, atol=levels)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_jpeg_orientation(tmp_path, orientation):
    assert_reads(tmp_path, oriented("JPEG", orientation), levels=1)


def test_png_orientation(tmp_path):
    assert_reads(tmp_path, oriented("PNG", 6))


@pytest.mark.parametrize("interlaced", [False, True])
def test_16_bit_png(tmp_path, interlaced):
    assert_reads(tmp_path, png_of_16_bits(interlaced=interlaced), PIXELS)


@pytest.mark.parametrize("mode", ["1", "L", "P"])
def test_png_modes(tmp_path, mode):
    assert_reads(tmp_path, encode(PICTURE.convert(mode), "PNG"))


def test_transparency_is_laid_over_white(tmp_path):
    veiled = Image.fromarray(np.dstack([PIXELS, (11 * ROWS).astype("uint8")]))
    assert_reads(tmp_path, encode(veiled, "PNG"), levels=1)


def test_a_transparent_palette_entry(tmp_path):
    indexed = PICTURE.convert("P")
    assert_reads(tmp_path, encode(indexed, "PNG", transparency=indexed.getpixel((20, 12))))


def test_cmyk_jpeg(tmp_path):
    inks = Image.frombytes("CMYK", PICTURE.size, np.dstack([PIXELS, PIXELS[..., 0] // 2]).tobytes())
    assert_reads(tmp_path, encode(inks, "JPEG"), levels=1)


def test_grey_progressive_jpeg(tmp_path):
    assert_reads(tmp_path, encode(PICTURE.convert("L"), "JPEG", progressive=True), levels=1)


def test_stray_bytes_between_jpeg_segments_are_harmless(tmp_path):
    file = encode(PICTURE, "JPEG").replace(b"\xff\xdb", b"\0\0\xff\xdb", 1)
    assert_reads(tmp_path, file, levels=1)


def test_the_name_does_not_matter(tmp_path):
    assert_reads(tmp_path, encode(PICTURE, "PNG"), name="gif:photo[1].jpg")


PNG, JPEG = encode(PICTURE, "PNG"), encode(PICTURE, "JPEG", quality=100)
PROGRESSIVE = encode(PICTURE, "JPEG", quality=100, progressive=True)
DAMAGED = {
    "empty": b"",
    "text": b"Not a picture.\n",
    "png-header": PNG[:20],
    "png-half": PNG[: len(PNG) // 2],
    "png-garbled": PNG[:60] + bytes(8) + PNG[68:],
    "png-huge": png_of_16_bits(interlaced=False, size=(100_000, 100_000)),
    "jpeg-header": JPEG[:100],
    "jpeg-short": JPEG[:-100],
    "jpeg-closed-early": JPEG[:-100] + JPEG[-2:],
    "progressive-short": PROGRESSIVE[:-100],
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_an_error_and_writes_nothing(tmp_path, name):
    result = run_demo(tmp_path, DAMAGED[name])
    assert result.returncode == 1
    assert result.stderr.startswith("demo: cannot read picture: ")
    assert not (tmp_path / "out").exists()
