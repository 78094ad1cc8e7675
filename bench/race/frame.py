"""A video frame, and the tensor that it becomes."""

from __future__ import annotations

import numpy as np

from race.rows import Array, Layer, Row, aligned


class Frame(Layer):
    """A limited-range BT.601 frame in the row's layout, `nv12` or `i420`, with centred chroma.

    `planes` are its two or three pictures as they are stored, each shaped height, width, channels.
    `yuv` views them as three 2-D arrays. `y` is planar float32, and `inside` slices off its border.
    """

    def __init__(self, row: Row, threads: int) -> None:
        self.row = row
        self.threads = threads
        height, width = row.shape[2:]
        self.whole_x = aligned([height * 3 // 2, width], np.uint8)
        self.x = self.whole_x[:height]
        channels = 2 if row.layout == "nv12" else 1
        chroma = self.whole_x[height:].reshape(-1, height // 2, width // 2, channels)
        self.planes: list[Array] = [self.x[..., None], *chroma]
        self.yuv = [plane[..., c] for plane in self.planes for c in range(plane.shape[2])]
        self.y = aligned(row.output_shape, np.float32)
        self.indices = aligned([0] * 4, np.int64)
        top = -row.crop[2].start if row.crop else 0
        self.inside = np.s_[:, :, top : top + row.sizes[2]]

        # No colour leaves the gamut, so it does not matter when a peer clamps. Chroma is smooth, as
        # in real video, which admits a peer that keeps it at half size.
        self.x[...] = np.random.default_rng(0).integers(62, 190, self.x.shape)
        down, across = np.ogrid[: height // 2, : width // 2]
        for plane, phase in zip(self.yuv[1:], (0, 2), strict=True):
            plane[...] = np.round(128 + 18 * np.sin(across / 60 + down / 70 + phase))
