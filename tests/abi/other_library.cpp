// Stands in for another version of the library while linking. Its versions are empty, so that a
// program fails if it runs with this one.
extern "C" const char* respool_version() { return ""; }

namespace respool {
const char* version() noexcept { return ""; }
}  // namespace respool
