// A shortest-path search whose nodes are Buffers and whose edges are offered passes.
#include "dispatch/schedule/route.hpp"

#include <algorithm>
#include <limits>

#include "tables/errors.hpp"

namespace respool {
namespace {

constexpr int kNoNode = -1;
// Planning stays cheap because each stage of the arithmetic keeps only a few layouts.
constexpr int kMostPerStage = 8;
// One before the folds, one after each, and one after the finish. A job with Adjustments has a
// stage more for each, but only two folds.
constexpr int kStages = kMaxRank + 2;

// The cheapest way found so far to `pass.dst`.
struct Node {
  Pass pass;
  double cost;
  int parent;
  bool expanded = false;
};

bool at_same_stage(const Buffer& a, const Buffer& b) {
  return a.foldings == b.foldings && a.finished == b.finished && a.due == b.due;
}

double traffic_cycles(const Job& job, const Buffer& tensor) {
  const Tuning& tuning = job.tuning;
  const bool cached =
      bytes_in(job.axes, job.input) + bytes_in(job.axes, job.output) <= tuning.cached_bytes;
  return bytes_in(job.axes, tensor) /
         (cached ? tuning.cached_bytes_per_cycle : tuning.distant_bytes_per_cycle);
}

class Search {
 public:
  Search(const Job& job, std::span<const PassKind* const> kinds) : job_(job), kinds_(kinds) {
    new (&room_.nodes[count_++]) Node{{.dst = job.input}, 0, kNoNode};
    for (int node = 0; node != kNoNode; node = most_promising()) expand(node);
  }

  Status write(Arena& arena, Route& route) const {
    if (best_.parent == kNoNode) return unsupported("no chain of passes computes this operator");
    std::size_t length = 0;
    for (const Node* node = &best_; node->parent != kNoNode; node = &room_.nodes[node->parent]) {
      ++length;
    }
    Pass* passes = arena.allocate<Pass>(static_cast<std::int64_t>(length));
    if (passes == nullptr) return out_of_memory("a plan");
    route = {passes, length};
    for (const Node* node = &best_; length > 0; node = &room_.nodes[node->parent]) {
      new (passes + --length) Pass(node->pass);
    }
    return {};
  }

 private:
  [[nodiscard]] bool can_win(double cost) const { return cost + write_cycles_ < best_.cost; }

  // While a pass waits for memory, it can do its own arithmetic, but not that of another pass. So
  // the smaller of the two costs counts only in part.
  [[nodiscard]] double with_traffic(const Pass& pass, double cost) const {
    const double traffic = (pass.src.place == Place::input ? read_cycles_ : 0) +
                           (pass.dst.place == Place::output ? write_cycles_ : 0);
    return std::max(cost, traffic) + std::min(cost, traffic) / 3;
  }

  [[nodiscard]] int most_promising() const {
    int found = kNoNode;
    for (int i = 0; i < count_; ++i) {
      const Node& node = room_.nodes[i];
      if (node.expanded || !can_win(node.cost)) continue;
      if (found == kNoNode || node.cost < room_.nodes[found].cost) found = i;
    }
    return found;
  }

  void expand(int index) {
    Node& node = room_.nodes[index];
    node.expanded = true;
    for (const PassKind* kind : kinds_) {
      Offers offers(job_, *kind, node.pass.dst);
      kind->offer(job_, node.pass.dst, offers);
      for (const Pass& pass : offers.passes()) {
        if (job_.skips_adjustment(pass.src, pass.dst)) continue;
        consider({pass, node.cost + with_traffic(pass, kind->cost(job_, pass)), index});
      }
    }
  }

  void consider(const Node& next) {
    if (next.pass.dst.place == Place::output) {
      if (next.cost < best_.cost) best_ = next;
      return;
    }
    if (!can_win(next.cost)) return;
    Node* dearest = nullptr;
    int rivals = 0;
    for (Node& node : std::span(room_.nodes.data(), count_)) {
      if (!at_same_stage(node.pass.dst, next.pass.dst)) continue;
      if (node.pass.dst == next.pass.dst) {
        if (!node.expanded && next.cost < node.cost) node = next;
        return;
      }
      ++rivals;
      if (!node.expanded && (dearest == nullptr || node.cost > dearest->cost)) dearest = &node;
    }
    if (rivals < kMostPerStage) {
      new (&room_.nodes[count_++]) Node(next);
    } else if (dearest != nullptr && next.cost < dearest->cost) {
      *dearest = next;
    }
  }

  const Job& job_;
  std::span<const PassKind* const> kinds_;
  // To read the input, and to write the output.
  const double read_cycles_ = traffic_cycles(job_, job_.input);
  const double write_cycles_ = traffic_cycles(job_, job_.output);
  Node best_{{}, std::numeric_limits<double>::infinity(), kNoNode};
  // Left uninitialised, since most searches use a few.
  union Room {
    Room() {}
    std::array<Node, kStages * kMostPerStage> nodes;
  } room_;
  int count_ = 0;
};

}  // namespace

Status choose_route(const Job& job, std::span<const PassKind* const> kinds, Arena& arena,
                    Route& route) {
  return Search(job, kinds).write(arena, route);
}

}  // namespace respool
