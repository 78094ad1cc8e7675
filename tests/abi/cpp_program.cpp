// Hosts declare respool's types ahead, which an inline namespace would make ambiguous.
namespace respool {
class Plan;
struct Resize;
}  // namespace respool

#include <respool/respool.hpp>

static_assert(sizeof(respool::Plan) > 0 && sizeof(respool::Resize) > 0);
static_assert(RESPOOL_VERSION_MAJOR + RESPOOL_VERSION_MINOR + RESPOOL_VERSION_PATCH > 0);

int main() { return *respool::version() == '\0' ? 1 : 0; }
