// A plugin for qemu-user. It counts the instructions that a guest thread executes between two
// marks, samples their order, and prints both as a line of JSON. A mark is a system call that no
// kernel has. The guest's main executable is left out, since that is the Python that makes the
// call.
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <random>
#include <vector>

// Debian has no header for this interface.
extern "C" {
struct Translation;
struct Instruction;
using PluginId = std::uint64_t;

std::uint64_t qemu_plugin_start_code();
std::uint64_t qemu_plugin_end_code();
std::uint64_t qemu_plugin_tb_vaddr(const Translation*);
std::size_t qemu_plugin_tb_n_insns(const Translation*);
Instruction* qemu_plugin_tb_get_insn(const Translation*, std::size_t);
const void* qemu_plugin_insn_data(const Instruction*);
void qemu_plugin_register_vcpu_tb_trans_cb(PluginId, void (*)(PluginId, Translation*));
void qemu_plugin_register_vcpu_tb_exec_cb(Translation*, void (*)(unsigned, void*), int, void*);
void qemu_plugin_register_vcpu_syscall_cb(PluginId, void (*)(PluginId, unsigned, std::int64_t,
                                                             std::uint64_t));

int qemu_plugin_version = 1;
}

namespace {

// guest.py has these too.
constexpr std::int64_t kMarkCall = 0x7E57;
enum class Mark : std::uint64_t { start, stop, stop_and_print };

constexpr std::uint64_t kSamples = 40;
constexpr std::uint64_t kSampleLength = 500;

// Instructions that always run together.
struct Block {
  std::uint64_t address = 0;
  std::vector<std::uint32_t> words{};
  std::uint64_t runs = 0;
};

template <class Items, class Print>
void print_list(const Items& items, Print print) {
  const char* separator = "";
  std::cout << '[';
  for (const auto& item : items) {
    std::cout << separator;
    print(item);
    separator = ",";
  }
  std::cout << ']';
}

class Recording {
 public:
  // One sample is taken from each stretch of a call. The last call tells how long a stretch is.
  void restart() {
    for (Block* block : executed_) block->runs = 0;
    executed_.clear();
    sampled_.clear();
    stretch_ = instructions_ / kSamples + 1;
    instructions_ = 0;
    random_.seed();
    next_sample_ = random_() % stretch_;
  }

  void add(Block& block) {
    if (block.runs++ == 0) executed_.push_back(&block);
    if (instructions_ >= next_sample_ && sampled_.size() < 2 * kSamples * kSampleLength) {
      sampled_.push_back(&block);
    }
    instructions_ += block.words.size();
    if (instructions_ >= next_sample_ + kSampleLength) {
      next_sample_ = (next_sample_ / stretch_ + 1) * stretch_ + random_() % stretch_;
    }
  }

  void print() const {
    std::cout << R"({"blocks":)";
    print_list(executed_, [](const Block* block) {
      std::cout << R"({"address":)" << block->address << R"(,"runs":)" << block->runs
                << R"(,"words":)";
      print_list(block->words, [](std::uint32_t word) { std::cout << word; });
      std::cout << '}';
    });
    std::cout << R"(,"sampled":)";
    print_list(sampled_, [](const Block* block) { std::cout << block->address; });
    std::cout << "}\n" << std::flush;
  }

 private:
  std::vector<Block*> executed_;
  std::vector<const Block*> sampled_;
  std::uint64_t instructions_ = 0;
  std::uint64_t stretch_ = 1;
  std::uint64_t next_sample_ = 0;
  std::mt19937_64 random_;
};

Recording recording;
thread_local bool is_recording = false;

void on_execution(unsigned /*cpu*/, void* block) {
  if (is_recording) recording.add(*static_cast<Block*>(block));
}

void on_translation(PluginId /*plugin*/, Translation* translation) {
  const std::uint64_t address = qemu_plugin_tb_vaddr(translation);
  if (qemu_plugin_start_code() <= address && address < qemu_plugin_end_code()) return;
  // qemu may run it until the process ends, so it is never freed.
  auto* block = new Block{address};
  for (std::size_t i = 0; i < qemu_plugin_tb_n_insns(translation); ++i) {
    const void* word = qemu_plugin_insn_data(qemu_plugin_tb_get_insn(translation, i));
    block->words.push_back(*static_cast<const std::uint32_t*>(word));
  }
  qemu_plugin_register_vcpu_tb_exec_cb(translation, on_execution, 0, block);
}

void on_system_call(PluginId /*plugin*/, unsigned /*cpu*/, std::int64_t number,
                    std::uint64_t argument) {
  if (number != kMarkCall) return;
  const Mark mark{argument};
  is_recording = mark == Mark::start;
  if (is_recording) recording.restart();
  if (mark == Mark::stop_and_print) recording.print();
}

}  // namespace

extern "C" int qemu_plugin_install(PluginId plugin, const void* /*info*/, int /*argc*/,
                                   char** /*argv*/) {
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
  qemu_plugin_register_vcpu_syscall_cb(plugin, on_system_call);
  return 0;
}
