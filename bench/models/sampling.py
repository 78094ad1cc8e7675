"""Networks with RoiAlign and GridSample, with random weights."""

import numpy as np
from graph import Graph, Network, Value
from networks import feature_pyramid


def mask_rcnn() -> Network:
    """Mask R-CNN on 416x544, with 500 seeded proposals and 20 masks in place of its selections."""
    height, width = 416, 544
    g = Graph([1, 3, height, width])
    pyramid = feature_pyramid(g, g.input)
    random = np.random.default_rng(0)

    def pooled(boxes_per_level: list[int], bins: int) -> Value:
        parts = []
        for level, (features, count) in enumerate(zip(pyramid, boxes_per_level, strict=True)):
            stride = 4 << level
            sides = np.minimum(random.uniform(10, 28, (count, 2)) * stride, [width, height])
            corners = random.uniform(0, [width, height] - sides)
            rois = np.hstack([corners, corners + sides]).astype(np.float32)
            parts.append(
                g.op(
                    "RoiAlign",
                    features,
                    rois,
                    np.zeros(count, np.int64),
                    output_height=bins,
                    output_width=bins,
                    sampling_ratio=2,
                    spatial_scale=1 / stride,
                    coordinate_transformation_mode="output_half_pixel",
                )
            )
        return g.op("Concat", *parts, axis=0)

    boxes = g.reshape(pooled([250, 150, 70, 30], 7), -1, 256 * 7 * 7)
    scores = g.dense(g.relu(g.dense(g.relu(g.dense(boxes, 1024)), 1024)), 91)
    masks = pooled([8, 6, 4, 2], 14)
    for _ in range(4):
        masks = g.relu(g.conv(masks, 256, 3))
    return g.finish(g.concat(g.reshape(scores, 1, -1), g.reshape(g.conv(masks, 91, 1), 1, -1)))


def raft() -> Network:
    """RAFT at the widths of its small form, on a pair of 256x384 frames, with 12 updates."""
    height, width, radius = 32, 48, 3
    pixels, side = height * width, 2 * radius + 1
    g = Graph([2, 3, 8 * height, 8 * width])

    def frame(x: Value, index: int) -> Value:
        return g.op("Gather", x, np.array([index]))

    x = g.relu(g.conv(g.input, 32, 7, stride=2))
    for channels, stride in [(32, 1), (64, 2), (96, 2)]:
        x = g.relu(g.conv(g.relu(g.conv(x, channels, 3, stride)), channels, 3))
    features, context = g.conv(x, 128, 1), g.relu(g.conv(frame(x, 0), 64, 1))
    first, second = (g.reshape(frame(features, i), 128, pixels) for i in (0, 1))
    products = g.op("MatMul", g.op("Transpose", first), second)
    volumes = [
        g.reshape(g.op("Div", products, np.array(128, np.float32)), pixels, 1, height, width)
    ]
    for _ in range(3):
        volumes.append(g.op("AveragePool", volumes[-1], kernel_shape=[2, 2], strides=[2, 2]))

    origins = np.indices((height, width), np.float32)[::-1].reshape(2, pixels).T[:, None, None]
    window = np.indices((side, side), np.float32).transpose(1, 2, 0) - radius

    def correlations(flow: Value) -> Value:
        moves = g.reshape(g.op("Transpose", flow, perm=[0, 2, 3, 1]), pixels, 1, 1, 2)
        centres, levels = g.op("Add", moves, origins), []
        for level, volume in enumerate(volumes):
            per_pixel = 2 / (np.array([width >> level, height >> level], np.float32) - 1)
            grid = g.op("Add", g.op("Mul", centres, per_pixel / 2**level), window * per_pixel - 1)
            sampled = g.op("GridSample", volume, grid, align_corners=1)
            levels.append(g.reshape(sampled, 1, height, width, side * side))
        stacked = g.op("Transpose", g.op("Concat", *levels, axis=3), perm=[0, 3, 1, 2])
        return Value(stacked.name, len(volumes) * side * side)

    hidden = g.op("Tanh", g.conv(frame(x, 0), 96, 1))
    flow = g.conv(hidden, 2, 1)
    for _ in range(12):
        moved = g.relu(g.conv(g.relu(g.conv(flow, 64, 7)), 32, 3))
        motion = g.conv(g.concat(g.relu(g.conv(correlations(flow), 96, 1)), moved), 80, 3)
        inputs = g.concat(context, g.relu(motion))
        update, reset = (g.op("Sigmoid", g.conv(g.concat(hidden, inputs), 96, 3)) for _ in range(2))
        proposal = g.op("Tanh", g.conv(g.concat(g.op("Mul", reset, hidden), inputs), 96, 3))
        hidden = g.op("Add", hidden, g.op("Mul", update, g.op("Sub", proposal, hidden)))
        # Large random steps would make the loop amplify the last bits of a float.
        step = g.conv(g.relu(g.conv(hidden, 128, 3)), 2, 3)
        flow = g.op("Add", flow, g.op("Mul", step, np.array(0.1, np.float32)))
    return g.finish(flow)
