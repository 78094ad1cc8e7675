#include "dispatch/route.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "dispatch/costs.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

Op fold_op(const Problem& problem, bool first) {
  if (problem.fold == Fold::weigh) return Op::weigh;
  if (problem.fold == Fold::max) return Op::max;
  return problem.power && first ? Op::power_sum : Op::sum;
}

Op finish_op(Finish finish) {
  constexpr std::array kOps{Op::convert, Op::affine, Op::root, Op::divide, Op::requantize};
  return kOps[static_cast<std::size_t>(finish)];
}

Order moved_innermost(Order order, int rank, int axis) {
  auto* place = std::find(order.begin(), order.end(), axis);
  std::rotate(place, place + 1, order.begin() + rank);
  return order;
}

class Router {
 public:
  Router(const Job& job, Route& route)
      : job_(job),
        axes_(job.axes),
        route_(route),
        output_(output_stage(job.axes, job.out_type)),
        finish_(finish_op(job.problem.finish)),
        precise_(job.problem.precise) {
    route.stages[0] = input_stage(job.in_type);
  }

  void run() {
    if (job_.fold_count > 0 && job_.problem.fold == Fold::pick) {
      pick();
    } else if (job_.fold_count > 0 && !fold_in_pairs()) {
      if (vectors()) prepare_input();
      const std::span folds(job_.folds.data(), job_.fold_count);
      for (std::size_t done = 0; done < folds.size();) {
        const std::size_t count = done == 0 ? job_.fused_count : 1;
        fold(folds.subspan(done, count), fold_op(job_.problem, done == 0));
        done += count;
      }
    }
    finish();
  }

 private:
  [[nodiscard]] Stage& current() const { return route_.stages[route_.leg_count]; }
  [[nodiscard]] bool vectors() const { return job_.has_vectors() && !precise_; }
  [[nodiscard]] DenseRun run_inside(int axis) const {
    return dense_run(axes_, current(), current().order, axis);
  }

  // Adds a leg to a new stage in scratch.
  Stage& add(Shape shape, Op op, DataType type, int axis = kNoAxis) {
    Stage next = current();
    next.place = Place::scratch;
    next.type = type;
    next.padded_axis = kNoAxis;
    if (axis != kNoAxis) next.folded.set(axis);
    route_.legs[route_.leg_count++] = {shape, op, axis, precise_};
    return current() = next;
  }

  void convert_to(DataType type) {
    add(type == current().type ? Shape::copy : Shape::map, Op::convert, type);
  }

  void ensure_type(DataType type) {
    if (current().type != type) convert_to(type);
  }

  void transpose_to(const Order& order) {
    add(Shape::transpose, Op::convert, current().type).order = order;
  }

  // One pass picks on every axis: its loops follow the tables.
  void pick() {
    const int planes =
        job_.has_vectors() && bytes_of(job_.in_type) <= 4 ? planes_to_put_in_lanes(job_) : kNoAxis;
    if (planes != kNoAxis && run_inside(planes).length > 1) {
      transpose_to(moved_innermost(current().order, axes_.rank, planes));
    }
    const int axis = *std::max_element(job_.folds.begin(), job_.folds.begin() + job_.fold_count);
    const bool shuffles = job_.has_vectors() && current().place == Place::input &&
                          dense_through(axes_, current(), current().order, axis) &&
                          shuffle_pays(job_, axes_[axis], run_inside(axis).length);
    add(shuffles ? Shape::shuffle : Shape::copy, Op::pick, job_.in_type, shuffles ? axis : kNoAxis)
        .folded.set();
  }

  // The commonest pooling of planes, 2x2 or 2x2x2, needs no scratch.
  bool fold_in_pairs() {
    if (!vectors() || !pairs_pay(job_)) return false;
    Leg leg{Shape::pairs, fold_op(job_.problem, true)};
    for (int axis = 0; axis + 1 < axes_.rank; ++axis) {
      if (!axes_[axis].folded()) continue;
      if (leg.axis != kNoAxis) leg.outer_axes.set(leg.axis);
      leg.axis = axis;
    }
    const DataType type = finish_ == Op::convert ? job_.out_type : DataType::float32;
    if (!has_kernel(leg, current(), type)) return false;
    add(leg.shape, leg.op, type, leg.axis).folded.set();
    current().positions = job_.problem.with_indices;
    route_.legs[0] = leg;
    return true;
  }

  void prepare_input() {
    // Scattered elements are gathered once, unless that takes a large window's worth of scratch.
    constexpr double kLargestGatheredWindow = 4096;
    const DenseRun run = run_inside(kNoAxis);
    double window = 1;
    for (int axis = 0; axis < axes_.rank; ++axis) window *= static_cast<double>(axes_[axis].span());
    if (!run.unbroken && run.length < kNarrowestRow && window <= kLargestGatheredWindow) {
      convert_to(job_.in_type);
    }
    route_.looks_for_nan = run.length >= kNarrowestRow && nan_search_pays(job_);
    if (const int planes = planes_to_put_in_lanes(job_); planes != kNoAxis) put_in_lanes(planes);
  }

  void put_in_lanes(int axis) {
    const DenseRun run = run_inside(axis);
    if (run.length == 1) return;
    // Narrow types transpose in larger patches, which short sides cannot fill.
    if (std::min(run.length, extent(axes_, current(), axis)) * bytes_of(current().type) < 16) {
      ensure_type(DataType::float32);
    }
    transpose_to(moved_innermost(current().order, axes_.rank, axis));
  }

  // The nearest axis outside `axis` that fills a few vectors, else the longest.
  [[nodiscard]] int lanes_for(int axis, std::span<const int> group = {}) const {
    int best = kNoAxis;
    for (int i = 0; current().order[i] != axis; ++i) {
      const int outer = current().order[i];
      if (std::find(group.begin(), group.end(), outer) != group.end()) continue;
      const std::int64_t length = extent(axes_, current(), outer);
      if (length >=
          (best == kNoAxis ? 4 : std::min(extent(axes_, current(), best), 2 * kNarrowestRow))) {
        best = outer;
      }
    }
    return best;
  }

  [[nodiscard]] DataType work_type() const {
    if (precise_) return DataType::float64;
    const bool bytes = job_.problem.fold == Fold::max && !job_.problem.with_indices &&
                       is_8_bit_integer(current().type);
    return bytes ? current().type : DataType::float32;
  }

  void fold(std::span<const int> group, Op op) {
    for (const int axis : group) track_exactness(axes_[axis]);
    // The kernel loops over the innermost, which for positions is the last in logical order.
    const int axis =
        job_.problem.with_indices ? group.front() : *std::max_element(group.begin(), group.end());
    if (is_reduced(job_, axis)) {
      add(Shape::reduce, op, precise_ ? DataType::float64 : DataType::float32, axis);
      return;
    }
    const bool alone = group.size() == 1;
    if (vectors() && run_inside(axis).length < kNarrowestRow) {
      if (alone && !job_.problem.with_indices && fold_within_rows(axis, op)) return;
      widen_rows(axis, group);
    }
    if (job_.problem.with_indices) {
      if (vectors()) ensure_type(DataType::float32);
      add(Shape::argmax, op, work_type(), axis).positions = true;
    } else {
      const bool slides = alone && vectors() && op == Op::max &&
                          run_inside(axis).length >= kNarrowestRow && sliding_pays(axes_[axis]);
      if (slides) ensure_type(work_type());
      add(slides ? Shape::sliding : Shape::across, op, work_type(), axis);
    }
    for (const int outer : group) {
      current().folded.set(outer);
      route_.legs[route_.leg_count - 1].outer_axes[outer] = outer != axis;
    }
  }

  // An integer sum moves to float64 before float32 would round it.
  void track_exactness(const Axis& axis) {
    if (job_.problem.finish != Finish::divide && job_.problem.finish != Finish::requantize) return;
    terms_ *= static_cast<double>(axis.windows->divisor_counts_padding ? axis.windows->kernel
                                                                       : axis.taps());
    precise_ = terms_ > kMostExactTerms;
  }

  bool fold_within_rows(int index, Op op) {
    const Axis& axis = axes_[index];
    if (!dense_through(axes_, current(), current().order, index)) return false;
    const std::int64_t pixel = run_inside(index).length;
    // The kernels take every pixel to be whole and as wide as the next.
    for (int i = axes_.rank - 1; current().order[i] != index; --i) {
      if (axes_[current().order[i]].folded() && !current().folded[current().order[i]]) return false;
    }
    const int lanes = lanes_for(index);
    const std::int64_t rows = lanes == kNoAxis ? 1 : extent(axes_, current(), lanes);
    const DataType type = work_type();
    if (op == Op::weigh ? !along_pays(job_, axis, pixel, rows)
                        : !stepped_pays(job_, axis, pixel, rows)) {
      return false;
    }
    const bool reads_in_place =
        op == Op::weigh && axis.in_length * pixel * bytes_of(type) >= job_.kernels.vector_bytes;
    if (current().type != type || (current().place == Place::input && !reads_in_place)) {
      convert_to(type);
    }
    if (op != Op::weigh) current().padded_axis = index;
    add(op == Op::weigh ? Shape::along : Shape::stepped, op, type, index);
    return true;
  }

  // Brings a long axis inside `axis`: the output's own innermost if that will do.
  void widen_rows(int axis, std::span<const int> group) {
    if (run_inside(kNoAxis).length == 1) return;
    Stage as_output = current();
    as_output.place = Place::scratch;
    as_output.order = output_.order;
    if (group.size() == 1 && innermost(axes_, as_output) != innermost(axes_, current()) &&
        dense_run(axes_, as_output, output_.order, axis).length >= kNarrowestRow) {
      transpose_to(output_.order);
    } else if (const int lanes = lanes_for(axis, group); lanes != kNoAxis) {
      put_in_lanes(lanes);
    }
  }

  // Whether the last leg's kernel can write the output's layout.
  [[nodiscard]] bool fits_output(const Leg& leg) const {
    const Order& order = current().order;
    switch (leg.shape) {
      case Shape::reduce:
        return true;
      case Shape::along:
      case Shape::shuffle:
      case Shape::stepped:
        return dense_through(axes_, output_, order, leg.axis);
      default:
        const DenseRun run = dense_run(axes_, output_, order, leg.axis);
        return run.unbroken || run.length >= kNarrowestRow ||
               (run.length > 1 && leg.axis == kNoAxis);
    }
  }

  [[nodiscard]] bool has_kernel(const Leg& leg, const Stage& src, DataType dst_type) const {
    return job_.kernels.find(leg_setup(job_, leg, src, dst_type)) != nullptr;
  }

  // Lets the last leg write the output, which saves a pass.
  bool end_at_output() {
    if (route_.leg_count == 0 || finish_ != Op::convert || job_.problem.with_indices) return false;
    const Leg& leg = route_.legs[route_.leg_count - 1];
    const bool moves_bits =
        leg.op == Op::pick || (leg.op == Op::convert && leg.shape != Shape::map);
    const bool scalar = !job_.has_vectors() || (leg.precise && !moves_bits);
    if (moves_bits && current().type != job_.out_type) return false;
    if (!scalar && !(fits_output(leg) &&
                     has_kernel(leg, route_.stages[route_.leg_count - 1], job_.out_type))) {
      return false;
    }
    current() = output_;
    return true;
  }

  // Whether dense RGB pixels go to planes, which the finishing pass can do on its way.
  [[nodiscard]] bool unzips() const {
    const Stage& stage = current();
    if (!vectors() || finish_ != Op::affine || stage.place != Place::scratch ||
        stage.type != DataType::float32 || axes_.rank < 2) {
      return false;
    }
    const Axis& channels = axes_[stage.order[axes_.rank - 1]];
    const Axis& pixels = axes_[stage.order[axes_.rank - 2]];
    return channels.is_channel && channels.out_length == kUnzippedChannels &&
           pixels.out_length >= kNarrowestRow && pixels.out_stride == bytes_of(job_.out_type);
  }

  void finish() {
    if (end_at_output()) return;
    if (unzips()) {
      add(Shape::unzip, finish_, job_.out_type) = output_;
      return;
    }
    if (job_.has_vectors() && bytes_of(current().type) <= bytes_of(DataType::float32) &&
        innermost(axes_, current()) != innermost(axes_, output_) &&
        run_inside(kNoAxis).length > 1 &&
        dense_run(axes_, output_, output_.order, kNoAxis).length > 1) {
      // Divisors change from row to row, but not from one lane of planes to the next.
      if ((finish_ == Op::divide || finish_ == Op::requantize) &&
          !axes_[innermost(axes_, current())].folded()) {
        add(Shape::map, std::exchange(finish_, Op::convert), DataType::float32);
      }
      transpose_to(output_.order);
      if (end_at_output()) return;
    }
    const Op op = finish_;
    const bool copies = op == Op::convert && current().type == job_.out_type;
    if (vectors() && !copies && current().place == Place::input &&
        run_inside(kNoAxis).length == 1) {
      convert_to(current().type);
    }
    if (vectors() && !copies && !has_kernel({Shape::map, op}, current(), job_.out_type)) {
      ensure_type(DataType::float32);
    }
    add(copies ? Shape::copy : Shape::map, op, job_.out_type) = output_;
  }

  const Job& job_;
  const Axes& axes_;
  Route& route_;
  const Stage output_;
  Op finish_;  // What is left to do after the folds.
  bool precise_;
  double terms_ = 1;
};

}  // namespace

void choose_route(const Job& job, Route& route) { Router(job, route).run(); }

Setup leg_setup(const Job& job, const Leg& leg, const Stage& src, DataType dst_type) {
  Setup setup{.shape = leg.shape,
              .op = leg.op,
              .src_type = src.type,
              .dst_type = dst_type,
              .precise = leg.precise,
              .streams_src = src.place == Place::input,
              .power = job.problem.power.value_or(1),
              .mean = job.problem.mean,
              .quantization = job.problem.quantization};
  if (leg.axis != kNoAxis) {
    setup.filter = job.axes[leg.axis].filter;
    setup.windows = job.axes[leg.axis].windows;
    setup.pixel = dense_run(job.axes, src, src.order, leg.axis).length;
    setup.steps.format =
        step_format(job.kernels, job.axes[leg.axis], setup.pixel * bytes_of(src.type));
  }
  return setup;
}

}  // namespace respool
