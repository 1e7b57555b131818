#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/string_view.h"
#include "apps/data/codec.h"
#include "fsstore/store/node.h"

// The bytes of the cells that hold several values: the fields one after
// another, each in the form of its Codec. A string or a list starts with its
// length in four bytes, and an optional with one byte.
namespace stoa::fsstore::internal {

template <typename T, typename Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

// These lists are a stored format.
auto Fields(Is<Place> auto& v) { return std::tie(v.folder, v.name, v.token); }
auto Fields(Is<Entry> auto& v) {
  return std::tie(v.id, v.token, v.type, v.tentative);
}
auto Fields(Is<Shortcut> auto& v) { return std::tie(v.id, v.token); }
auto Fields(Is<Content> auto& v) {
  return std::tie(v.etag, v.size, v.crc32, v.author, v.cell, v.blob);
}
auto Fields(Is<EarlierContent> auto& v) {
  return std::tie(v.content, v.modified, v.replaced);
}
auto Fields(Is<Grant> auto& v) {
  return std::tie(v.user, v.home, v.access, v.label, v.token);
}
auto Fields(Is<Origin> auto& v) {
  return std::tie(v.folder, v.name, v.location, v.time, v.user);
}
auto Fields(Is<Pending> auto& v) {
  return std::tie(v.step, v.place, v.other, v.other_revision);
}

template <typename T>
concept Record = requires(T& value) { Fields(value); };

class Packer {
 public:
  std::string Take() { return std::move(bytes_); }

  template <typename T>
  void Add(const T& value) {
    if constexpr (Record<T>) {
      std::apply([this](const auto&... field) { (this->Add(field), ...); },
                 Fields(value));
    } else {
      bytes_ += apps::data::Codec<T>::Encode(value);
    }
  }
  void Add(const std::string& text) {
    Add(static_cast<uint32_t>(text.size()));
    bytes_ += text;
  }
  void Add(const Blob& blob) { Add(apps::data::Codec<Blob>::Encode(blob)); }
  template <typename T>
  void Add(const std::optional<T>& value) {
    Add(value.has_value());
    if (value) Add(*value);
  }
  template <typename T>
  void Add(const std::vector<T>& list) {
    Add(static_cast<uint32_t>(list.size()));
    for (const T& item : list) Add(item);
  }
  void Add(const Properties& properties) {
    Add(static_cast<uint32_t>(properties.size()));
    for (const auto& [name, value] : properties) {
      Add(name);
      Add(value);
    }
  }

 private:
  std::string bytes_;
};

// Each Read returns false if the bytes are malformed.
class Unpacker {
 public:
  explicit Unpacker(absl::string_view bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }

  template <typename T>
  bool Read(T& value) {
    if constexpr (Record<T>) {
      return std::apply(
          [this](auto&... field) { return (this->Read(field) && ...); },
          Fields(value));
    } else {
      return ReadNext(apps::data::Codec<T>::Form::kBytes, value);
    }
  }
  bool Read(std::string& text) { return ReadSized(text); }
  bool Read(Blob& blob) { return ReadSized(blob); }
  template <typename T>
  bool Read(std::optional<T>& value) {
    bool present = false;
    return Read(present) && (!present || Read(value.emplace()));
  }
  template <typename T>
  bool Read(std::vector<T>& list) {
    return ReadEach([&] { return Read(list.emplace_back()); });
  }
  bool Read(Properties& properties) {
    return ReadEach([&] {
      std::string name;
      return Read(name) && Read(properties[name]);
    });
  }

 private:
  template <typename T>
  bool ReadNext(size_t size, T& value) {
    if (size > rest_.size()) return false;
    const absl::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return apps::data::Codec<T>::Decode(bytes, value).ok();
  }
  bool ReadSized(auto& value) {
    uint32_t size = 0;
    return Read(size) && ReadNext(size, value);
  }
  bool ReadEach(auto read_item) {
    uint32_t count = 0;
    bool ok = Read(count);
    while (ok && count-- > 0) ok = read_item();
    return ok;
  }

  absl::string_view rest_;
};

template <typename T>
std::string Pack(const T& value) {
  Packer packer;
  packer.Add(value);
  return packer.Take();
}

template <typename T>
bool Unpack(absl::string_view bytes, T& value) {
  Unpacker unpacker(bytes);
  return unpacker.Read(value) && unpacker.at_end();
}

}  // namespace stoa::fsstore::internal
