// Runs a Program's tiles on the calling thread.
#pragma once

#include <cstddef>
#include <cstdint>

#include "dispatch/program.hpp"

namespace respool {

// `scratch` is aligned and holds `program.scratch_size` bytes.
void execute(const Program& program, std::int64_t first_tile, std::int64_t end_tile,
             const Buffers& buffers, std::byte* scratch);

}  // namespace respool
