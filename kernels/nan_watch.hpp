// x86's maximum drops a NaN, and keeping it takes three instructions instead of one. But the
// instruction does raise the invalid-operation flag when it meets one. So a tile is pooled with
// plain maxima, and again with careful ones in the rare case that the flag went up.
#pragma once

namespace respool {

// Watches the calling thread while it lives, and then gives the flag back its earlier state.
class NanWatch {
 public:
  // False off x86, and under emulators that keep no flags.
  static bool works();

  NanWatch() : was_raised_(take()) {}
  NanWatch(const NanWatch&) = delete;
  NanWatch& operator=(const NanWatch&) = delete;
  ~NanWatch();

  // Whether the flag was up. It is down afterwards.
  static bool take();

 private:
  bool was_raised_;
};

}  // namespace respool
