// What the tests need of the operating system.
#pragma once

#include <cstddef>
#include <span>

namespace respool::test {

enum class Access { none, read, write };

std::size_t page_size();
// Pages that cost nothing until they are touched, with no access.
std::span<std::byte> map_pages(std::size_t bytes);
void protect(std::span<std::byte> pages, Access access);
void unmap_pages(std::span<std::byte> pages);

// A null value removes the variable.
void set_environment(const char* name, const char* value);

}  // namespace respool::test
