// Turns a Route's legs into a Program's passes, once its tiles are known.
#pragma once

#include "dispatch/program.hpp"

namespace respool {

// Lays out scratch, and gives each pass its loops, tables and kernel.
Status bind(const Job& job, const Route& route, Arena& arena, Program& program);

}  // namespace respool
