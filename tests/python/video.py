"""Frames that have been through a real encoder and decoder."""

import io

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

MATRICES = {"bt601": Colorspace.ITU601, "bt709": Colorspace.ITU709, "bt2020": Colorspace.BT2020}
RANGES = {"limited": ColorRange.MPEG, "full": ColorRange.JPEG}


def decoded_frame(height, width, matrix="bt709", levels="limited"):
    """Waves of colour, through H.264 in 4:2:0. Its metadata has the matrix and the range."""
    rows, columns = np.indices((height, width))
    phases = np.stack([rows / 9 + columns / 23, columns / 7, rows / 13 - columns / 11], axis=-1)
    picture = av.VideoFrame.from_ndarray((128 + 100 * np.sin(phases)).astype("uint8"), "rgb24")
    frame = picture.reformat(
        format="yuv420p", dst_colorspace=MATRICES[matrix], dst_color_range=RANGES[levels]
    )
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", width=width, height=height)
        stream.codec_context.colorspace = frame.colorspace
        stream.codec_context.color_range = frame.color_range
        container.mux([*stream.encode(frame), *stream.encode()])
    file.seek(0)
    with av.open(file, "r") as container:
        return next(container.decode(video=0))


def planes_of(frame):
    """Views of the decoder's own memory, whose rows are padded."""
    return [
        np.frombuffer(plane, "uint8").reshape(plane.height, -1)[:, : plane.width]
        for plane in frame.planes
    ]
