#pragma once

#include <compare>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "apps/http/message.h"

namespace pugi {
class xml_document;      // NOLINT(readability-identifier-naming)
struct xml_node_struct;  // NOLINT(readability-identifier-naming)
}  // namespace pugi

// XML with namespaces, which pugixml leaves to its users. All that we write
// binds the prefix "D" to kDav and has no default namespace.
namespace stoa::fsstore::dav {

inline constexpr char kDav[] = "DAV:";

inline constexpr int kMaxXmlDepth = 32;
inline constexpr int kMaxXmlParts = 4096;        // Elements and attributes.
inline constexpr size_t kMaxXmlNameBytes = 512;  // Also of a namespace.

struct XmlName {
  std::string space;  // The namespace's URI; empty for none.
  std::string local;

  // An element of this name. `content` is XML.
  std::string Wrap(absl::string_view content = "") const;
  auto operator<=>(const XmlName&) const = default;
};

// Valid as long as its document.
class XmlElement {
 public:
  XmlName name() const;
  // Whether it has this name in kDav.
  bool Is(absl::string_view local) const;
  std::vector<XmlElement> children() const;
  // The first child of this name in kDav.
  std::optional<XmlElement> Child(absl::string_view local) const;
  std::string text() const;

  // The element as XML that means the same wherever we put it: with its own
  // prefixes, and the declarations and the xml:lang that it inherits.
  std::string Detached() const;

 private:
  friend class XmlDocument;
  explicit XmlElement(pugi::xml_node_struct* node) : node_(node) {}

  pugi::xml_node_struct* node_;
};

class XmlDocument {
 public:
  // INVALID_ARGUMENT unless it is well-formed, namespaces included, lies within
  // the limits, has no DTD, and its root has the name `root` in kDav.
  static absl::StatusOr<XmlDocument> Parse(absl::string_view text,
                                           absl::string_view root);

  XmlElement root() const;

 private:
  std::shared_ptr<pugi::xml_document> document_;
};

// Any bytes as character data or an attribute's value. What XML cannot hold
// becomes U+FFFD.
std::string XmlText(absl::string_view text);

// `body` starts with the root element; this puts the declaration before it.
apps::http::Response XmlResponse(int status, absl::string_view body);

}  // namespace stoa::fsstore::dav
