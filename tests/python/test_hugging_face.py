"""Hugging Face's image processors, under respool.torch and as recipes of docs/recipes.md."""

import pytest
import torch
import transformers
from PIL import Image
from support import assert_close, noise, run_page

import respool.torch

pytestmark = [
    pytest.mark.parametrize("shape", [(480, 640), (1080, 1920), (501, 333), (31, 45)], ids=str),
    pytest.mark.parametrize(
        ("recipe", "processor"),
        [
            ("clip", "CLIPImageProcessor"),
            ("siglip", "SiglipImageProcessor"),
            ("qwen2_vl", "Qwen2VLImageProcessor"),
        ],
    ),
]


def pixel_values(processor, image):
    process = getattr(transformers, processor)()
    return process(Image.fromarray(image), return_tensors="pt")["pixel_values"]


def test_a_processor_gives_the_same_tensor(runs, recipe, processor, shape):
    image = noise(*shape, 3, dtype="uint8")
    with respool.torch.enabled():
        ours = pixel_values(processor, image)
    assert torch.equal(ours, pixel_values(processor, image))
    assert runs == ["_upsample_bicubic2d_aa"]


def test_a_recipe_gives_the_processors_tensor(recipe, processor, shape):
    image = noise(*shape, 3, dtype="uint8")
    ours = getattr(run_page("docs/recipes.md"), recipe)(image)
    assert_close(ours, pixel_values(processor, image).squeeze(0), 1e-6)
