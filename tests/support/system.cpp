#include "tests/support/system.hpp"

#include <cstdlib>
#include <stdexcept>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace respool::test {
namespace {

void require(bool succeeded, const char* failure) {
  if (!succeeded) throw std::runtime_error(failure);
}

}  // namespace

#ifdef _WIN32

std::size_t page_size() { return 4096; }

std::span<std::byte> map_pages(std::size_t bytes) {
  void* first = VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_NOACCESS);
  require(first != nullptr, "VirtualAlloc failed");
  return {static_cast<std::byte*>(first), bytes};
}

void protect(std::span<std::byte> pages, Access access) {
  constexpr DWORD kFlags[] = {PAGE_NOACCESS, PAGE_READONLY, PAGE_READWRITE};
  DWORD before = 0;
  require(pages.empty() ||
              VirtualProtect(pages.data(), pages.size(), kFlags[static_cast<int>(access)], &before),
          "VirtualProtect failed");
}

void unmap_pages(std::span<std::byte> pages) { VirtualFree(pages.data(), 0, MEM_RELEASE); }

void set_environment(const char* name, const char* value) {
  _putenv_s(name, value != nullptr ? value : "");
}

#else

std::size_t page_size() { return sysconf(_SC_PAGESIZE); }

std::span<std::byte> map_pages(std::size_t bytes) {
  void* first = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(first != MAP_FAILED, "mmap failed");
  return {static_cast<std::byte*>(first), bytes};
}

void protect(std::span<std::byte> pages, Access access) {
  constexpr int kFlags[] = {PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE};
  require(
      pages.empty() || mprotect(pages.data(), pages.size(), kFlags[static_cast<int>(access)]) == 0,
      "mprotect failed");
}

void unmap_pages(std::span<std::byte> pages) { munmap(pages.data(), pages.size()); }

void set_environment(const char* name, const char* value) {
  require((value != nullptr ? setenv(name, value, 1) : unsetenv(name)) == 0, "setenv failed");
}

#endif

}  // namespace respool::test
