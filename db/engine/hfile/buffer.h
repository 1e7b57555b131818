#pragma once

#include <malloc.h>

#include <cstddef>
#include <cstdlib>
#include <memory>

#include "absl/types/span.h"
#include "db/base/check.h"

namespace stoa::hfile {

// Uninitialized memory that is reused from one block to the next.
class Buffer {
 public:
  // Room for `size` bytes. What the buffer held before is lost.
  absl::Span<char> Reset(size_t size) {
    if (bytes_ == nullptr || size > capacity()) {
      bytes_.reset();
      bytes_.reset(static_cast<char*>(std::malloc(size == 0 ? 1 : size)));
      STOA_CHECK(bytes_ != nullptr);
    }
    return {bytes_.get(), size};
  }

  // What the allocator has set aside, which can be more than was asked for.
  size_t capacity() const { return malloc_usable_size(bytes_.get()); }

 private:
  struct Free {
    void operator()(char* bytes) const { std::free(bytes); }
  };
  std::unique_ptr<char, Free> bytes_;
};

}  // namespace stoa::hfile
