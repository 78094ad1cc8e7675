#include "tests/support/c_call.hpp"

namespace respool::test {
namespace {

respool_ints ints(const Dims& dims) { return {dims.data(), dims.size()}; }

respool_layout layout_in_c(const Layout& layout) {
  return {static_cast<respool_type>(layout.type), ints(layout.shape), ints(layout.strides)};
}

}  // namespace

respool_buffers buffers_in_c(const Buffers& buffers) {
  return {buffers.input,
          buffers.output,
          buffers.indices,
          buffers.unpool_indices,
          buffers.coordinates,
          buffers.batch_indices,
          buffers.u,
          buffers.v,
          {}};
}

template <class Resizing>
void CCall::set_resizing(const Resizing& from) {
  op.sizes = ints(from.sizes);
  op.mode = name(from.mode);
  op.nearest_mode = name(from.nearest_mode);
  op.antialias = from.antialias ? 1 : 0;
  op.exclude_outside = from.exclude_outside ? 1 : 0;
  op.cubic_coeff_a = &from.cubic_coeff_a;
  op.extrapolation_value = from.extrapolation_value;
  op.channel_scale = {from.channel_scale.data(), from.channel_scale.size()};
  op.channel_bias = {from.channel_bias.data(), from.channel_bias.size()};
  op.lanczos_radius = &from.lanczos_radius;
  op.box = {from.box.data(), from.box.size()};
  op.crop = ints(from.crop);
  op.extrapolation_values = {from.extrapolation_values.data(), from.extrapolation_values.size()};
}

void CCall::set(const Resize& from) {
  set_resizing(from);
  for (const Scale& scale : from.scales) {
    if (scale.is_fraction)
      fractions_.insert(fractions_.end(), {scale.numerator, scale.denominator});
    if (!scale.is_fraction) scales_.push_back(scale.value);
  }
  op.scales = {scales_.data(), scales_.size()};
  op.scale_fractions = {fractions_.data(), fractions_.size()};
  op.axes = ints(from.axes);
  op.coordinate_transformation_mode = name(from.coordinate_transformation_mode);
  op.keep_aspect_ratio_policy = name(from.keep_aspect_ratio_policy);
  op.roi = {from.roi.data(), from.roi.size()};
  if (from.channel_axis) op.channel_axis = &*from.channel_axis;
  if (from.alpha) op.alpha = &(alpha_ = *from.alpha ? 1 : 0);
  op.output_shape = ints(from.output_shape);
  op.convention = name(from.convention);
  op.argmax = from.argmax ? 1 : 0;
  if (from.threshold) op.threshold = &*from.threshold;
}

void CCall::set(const ResizeYuv& from) {
  set_resizing(from);
  if (from.matrix) op.matrix = name(*from.matrix);
  if (from.range) op.range = name(*from.range);
  op.chroma_location = name(from.chroma_location);
  if (from.bits) op.bits = &*from.bits;
}

void CCall::set(const RoiAlign& from) {
  op.mode = name(from.mode);
  op.output_height = &from.output_height;
  op.output_width = &from.output_width;
  op.sampling_ratio = from.sampling_ratio;
  op.spatial_scale = &from.spatial_scale;
  op.coordinate_transformation_mode = name(from.coordinate_transformation_mode);
}

void CCall::set(const GridSample& from) {
  op.mode = name(from.mode);
  op.padding_mode = name(from.padding_mode);
  op.align_corners = from.align_corners ? 1 : 0;
}

template <class Pool>
void CCall::set(const Pool& from) {
  if constexpr (requires { from.kernel_shape; }) {
    op.kernel_shape = ints(from.kernel_shape);
    op.strides = ints(from.strides);
    op.pads = ints(from.pads);
    op.output_shape = ints(from.output_shape);
  }
  if constexpr (requires { from.dilations; }) {
    op.dilations = ints(from.dilations);
    op.auto_pad = name(from.auto_pad);
    op.ceil_mode = from.ceil_mode;
  }
  if constexpr (requires { from.count_include_pad; }) op.count_include_pad = from.count_include_pad;
  if constexpr (requires { from.storage_order; }) op.storage_order = from.storage_order;
  if constexpr (requires { from.p; }) op.p = &from.p;
  if constexpr (requires { from.output_size; }) op.output_size = ints(from.output_size);
  if constexpr (requires { from.convention; }) op.convention = name(from.convention);
  if constexpr (requires { from.quantization; }) {
    if (!from.quantization) return;
    const Quantization& q = *from.quantization;
    quantization_ = {q.x_scale, q.x_zero_point, q.y_scale, q.y_zero_point};
    op.quantization = &quantization_;
  }
}

CCall::CCall(const Case& c, const Execution& how)
    : execution{sizeof execution, how.threads,
                how.target == Target::automatic ? nullptr : name(how.target)} {
  layouts.input = layout_in_c(c.layouts.input);
  layouts.output = layout_in_c(c.layouts.output);
  op.struct_size = sizeof op;
  op.kind = RESPOOL_RESIZE + static_cast<respool_kind>(c.op.index());
  std::visit([this](const auto& from) { this->set(from); }, c.op);
  if (c.layouts.indices) layouts.indices = &(indices_ = layout_in_c(*c.layouts.indices));
  if (c.layouts.coordinates)
    layouts.coordinates = &(coordinates_ = layout_in_c(*c.layouts.coordinates));
  if (c.layouts.u) layouts.u = &(u_ = layout_in_c(*c.layouts.u));
  if (c.layouts.v) layouts.v = &(v_ = layout_in_c(*c.layouts.v));
}

Result<Dims> CCall::output_shape() const {
  std::vector<std::int64_t> shape(op.kind == RESPOOL_RESIZE_YUV ? 3 : layouts.input.shape.size);
  const Status status = layouts.coordinates != nullptr
                            ? call_c(respool_sampled_shape, &op, layouts.input.shape,
                                     layouts.coordinates->shape, shape.data())
                            : call_c(respool_output_shape, &op, layouts.input.shape, shape.data());
  return status ? Result<Dims>(shape) : status;
}

Status CCall::create(CPlan& plan) const {
  respool_plan* created = nullptr;
  const Status status = call_c(respool_plan_create, &op, &layouts, &execution, &created);
  plan.reset(created);
  return status;
}

Status CCall::plan_and_run(const Buffers& buffers) const {
  CPlan plan;
  const Status status = create(plan);
  if (!status) return status;
  const respool_buffers in_c = buffers_in_c(buffers);
  return call_c(respool_plan_run, plan.get(), &in_c);
}

}  // namespace respool::test
