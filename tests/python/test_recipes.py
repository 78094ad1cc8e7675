"""The functions of docs/recipes.md, against the libraries that they replace."""

import cv2
import numpy as np
import pytest
import torch
from av.video.reformatter import Interpolation
from PIL import Image
from support import assert_close, assert_same, assert_wins, noise, run_page
from torch.nn.functional import interpolate
from torchvision import transforms
from video import decoded_frame

MEAN, STD = (0.481, 0.458, 0.408), (0.269, 0.261, 0.276)
SHAPES = [(480, 640), (1080, 1920), (500, 333), (100, 151), (224, 224), (360, 640)]
shapes = pytest.mark.parametrize("shape", SHAPES)


@pytest.fixture(scope="module")
def recipes():
    return run_page("docs/recipes.md")


@shapes
@pytest.mark.parametrize(("edge", "mode"), [(224, "cubic"), (256, "linear")])
def test_centre_crop(recipes, shape, edge, mode):
    image = noise(*shape, 3, dtype="uint8")
    steps = [
        transforms.Resize(edge, transforms.InterpolationMode(f"bi{mode}")),
        transforms.CenterCrop(224),
        transforms.ToTensor(),
        transforms.Normalize(MEAN, STD),
    ]
    theirs = transforms.Compose(steps)(Image.fromarray(image))
    assert_close(recipes.centre_crop(image, MEAN, STD, edge=edge, mode=mode), theirs, 1e-6)


@shapes
def test_letterbox(recipes, shape):
    frame = noise(*shape, 3, dtype="uint8")
    height, width = (round(n * 640 / max(shape)) for n in shape)
    top, left = (640 - height) // 2, (640 - width) // 2
    borders = top, 640 - height - top, left, 640 - width - left
    small = cv2.resize(frame, (width, height))
    square = cv2.copyMakeBorder(small, *borders, cv2.BORDER_CONSTANT, value=(114, 114, 114))
    theirs = cv2.cvtColor(square, cv2.COLOR_BGR2RGB).transpose(2, 0, 1) / 255
    assert_close(recipes.letterbox(frame), theirs, 2e-7)


@pytest.mark.parametrize(
    ("matrix", "levels"), [("bt709", "limited"), ("bt601", "full"), ("bt2020", "limited")]
)
@pytest.mark.parametrize("shape", [(432, 768), (768, 576), (150, 256)])
def test_letterbox_video(recipes, shape, matrix, levels):
    """An odd ratio picks whole pixels, so converting first does not interpolate chroma twice."""
    frame = decoded_frame(*shape, matrix, levels)
    exact = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
    bgr = frame.to_ndarray(format="bgr24", interpolation=exact)
    assert_close(recipes.letterbox_video(frame, 256), recipes.letterbox(bgr, 256), 1 / 255)


def test_face(recipes):
    image, box = noise(480, 640, 3, dtype="uint8"), (201.37, 80.9, 395.02, 311.5)
    theirs = Image.fromarray(image).resize((112, 112), Image.Resampling.BILINEAR, box)
    assert_same(recipes.face(image, *box), np.asarray(theirs))


def test_labels(recipes):
    mask = noise(375, 500, dtype="int32")
    theirs = np.asarray(Image.fromarray(mask).resize((341, 256), Image.Resampling.NEAREST))
    assert_same(recipes.labels(mask, [256, 341]), theirs)
    bordered = np.pad(theirs[:, 20:300], ((12, 12), (0, 0)), constant_values=255)
    assert_same(recipes.labels(mask, [256, 341], [-12, 20, 268, 300]), bordered)


def test_batch(recipes):
    images = [noise(*shape, 3, dtype="uint8") for shape in SHAPES]
    steps = transforms.Compose([transforms.Resize((224, 224)), transforms.ToTensor()])
    theirs = np.stack([steps(Image.fromarray(image)) for image in images])
    assert_close(recipes.batch(images), theirs, 2e-7)


def test_segment(recipes):
    scores = noise(2, 21, 33, 33)
    theirs = interpolate(torch.from_numpy(scores), (257, 300), mode="bilinear")
    assert_wins(recipes.segment(scores, 257, 300)[:, None], theirs.numpy())


def test_instance_masks(recipes):
    coefficients, prototypes = noise(3, 32), noise(32, 160, 160)
    logits = torch.einsum("nc,chw->nhw", *map(torch.from_numpy, (coefficients, prototypes)))
    theirs = interpolate(logits[None, :, 35:125].double(), (360, 640), mode="bilinear")[0].numpy()
    is_clear = abs(theirs) > 1e-5
    masks = recipes.instance_masks(coefficients, prototypes, 360, 640)
    assert_same(masks[is_clear], (theirs > 0)[is_clear])


def test_segment_volume(recipes):
    scores = noise(105, 8, 10, 12)
    theirs = interpolate(torch.from_numpy(scores)[None], (20, 37, 45), mode="trilinear")[0]
    assert_wins(recipes.segment_volume(scores, (20, 37, 45))[None], theirs.numpy(), axis=0)
