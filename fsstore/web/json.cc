#include "fsstore/web/json.h"

#include <nlohmann/json.hpp>

namespace stoa::fsstore::web {
namespace {

using Json = nlohmann::json;

Json Fields(const Info& info) {
  return {{"name", info.name},
          {"folder", info.is_folder()},
          {"size", info.size},
          {"modified", absl::ToUnixMillis(info.modified)},
          {"shared", info.shared},
          {"may",
           {{"read", info.may.read},
            {"write", info.may.write},
            {"remove", info.may.remove},
            {"share", info.may.share}}}};
}

Json Fields(const Found& found) {
  Json fields = Fields(found.info);
  fields["in"] = found.path.parent().text();
  return fields;
}

Json Fields(const TrashItem& item) {
  return {{"id", item.id},
          {"path", item.path.text()},
          {"folder", item.type == NodeType::kFolder},
          {"size", item.size},
          {"deleted", absl::ToUnixMillis(item.deleted)},
          {"expires", absl::ToUnixMillis(item.expires)}};
}

Json Fields(const FileVersion& version) {
  return {{"id", version.id},
          {"size", version.size},
          {"modified", absl::ToUnixMillis(version.modified)},
          {"author", version.author},
          {"current", version.current}};
}

Json Fields(const Share& share) {
  return {{"user", share.user},
          {"access", share.access == ShareAccess::kRead ? "read" : "write"}};
}

std::string Text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <typename Item>
std::string ListText(const std::vector<Item>& items,
                     Json others = Json::object()) {
  Json& list = others["items"] = Json::array();
  for (const Item& item : items) list.push_back(Fields(item));
  return Text(others);
}

template <typename Item>
std::string PageText(const PageOf<Item>& page) {
  return ListText(page.items,
                  {{"next", page.next ? Json(*page.next) : Json(nullptr)}});
}

}  // namespace

std::string ToJson(const Info& info) { return Text(Fields(info)); }
std::string ToJson(const Written& written) { return ToJson(written.info); }
std::string ToJson(const Path& path) { return Text({{"path", path.text()}}); }
std::string ToJson(const PageOf<Info>& page) { return PageText(page); }
std::string ToJson(const PageOf<TrashItem>& page) { return PageText(page); }

std::string ToJson(const Matches& matches) {
  return ListText(matches.items, {{"complete", matches.complete}});
}

std::string ToJson(const std::vector<FileVersion>& versions) {
  return ListText(versions);
}

std::string ToJson(const std::vector<Share>& shares) {
  return ListText(shares);
}

}  // namespace stoa::fsstore::web
