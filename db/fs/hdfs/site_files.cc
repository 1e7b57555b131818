#include "db/fs/hdfs/site_files.h"

#include <cstdlib>
#include <pugixml.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "stoa/status.h"

namespace stoa::hdfs {
namespace {

// Ends includes and variables that go in circles.
constexpr int kMaxDepth = 20;

bool Exists(const std::filesystem::path& file) {
  std::error_code error;
  return std::filesystem::exists(file, error) || error;
}

// A property's parts may be elements or attributes.
std::string Part(const pugi::xml_node& property, const char* name) {
  const pugi::xml_attribute attribute = property.attribute(name);
  return std::string(absl::StripAsciiWhitespace(
      attribute ? attribute.value() : property.child_value(name)));
}

}  // namespace

absl::StatusOr<SiteFiles> SiteFiles::Load(const std::filesystem::path& folder) {
  SiteFiles site;
  bool found = false;
  for (const char* name : {"core-site.xml", "hdfs-site.xml"}) {
    if (!Exists(folder / name)) continue;
    found = true;
    STOA_RETURN_IF_ERROR(site.Read(folder / name, 0));
  }
  if (found) return site;
  return absl::InvalidArgumentError(absl::StrFormat(
      "there is no core-site.xml or hdfs-site.xml in %s", folder.native()));
}

absl::Status SiteFiles::Read(const std::filesystem::path& file, int depth) {
  const auto refuse = [&](absl::string_view reason) {
    return absl::InvalidArgumentError(
        absl::StrFormat("cannot read %s: %s", file.native(), reason));
  };
  if (depth > kMaxDepth) return refuse("it includes itself");
  pugi::xml_document document;
  if (const auto parsed = document.load_file(file.c_str()); !parsed) {
    return refuse(
        absl::StrFormat("%s at byte %d", parsed.description(), parsed.offset));
  }
  const pugi::xml_node top = document.child("configuration");
  if (!top) return refuse("it has no <configuration> element");
  for (const pugi::xml_node& node : top.children()) {
    if (absl::EndsWith(node.name(), ":include")) {
      const auto included = file.parent_path() / Part(node, "href");
      const bool is_optional = !node.first_child().empty();  // A fallback.
      if (is_optional && !Exists(included)) continue;
      STOA_RETURN_IF_ERROR(Read(included, depth + 1));
    } else if (Property& property = properties_[Part(node, "name")];
               !property.is_final) {
      property = {Part(node, "value"), Part(node, "final") == "true"};
    }
  }
  return absl::OkStatus();
}

std::string SiteFiles::Get(absl::string_view name) const {
  std::string value = Lookup(name);
  for (int step = 0; step < kMaxDepth; ++step) {
    const size_t start = value.rfind("${");
    const size_t end = value.find('}', start);
    if (end == std::string::npos) break;
    const std::string filling =
        Lookup(value.substr(start + 2, end - start - 2));
    if (filling.empty()) break;
    value.replace(start, end + 1 - start, filling);
  }
  return value;
}

std::string SiteFiles::Lookup(absl::string_view name) const {
  if (absl::ConsumePrefix(&name, "env.")) {
    const char* value = std::getenv(std::string(name).c_str());
    return value == nullptr ? "" : value;
  }
  const auto property = properties_.find(name);
  return property == properties_.end() ? "" : property->second.value;
}

}  // namespace stoa::hdfs
