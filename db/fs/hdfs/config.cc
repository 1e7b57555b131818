#include "db/fs/hdfs/config.h"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "db/fs/hdfs/site_files.h"
#include "stoa/status.h"

namespace stoa::hdfs {
namespace {

constexpr absl::string_view kScheme = "hdfs://";
constexpr int kUsualPort = 8020;

struct Url {
  std::string authority;
  std::string path;
};

std::optional<Url> ParseUrl(absl::string_view url) {
  if (!absl::StartsWithIgnoreCase(url, kScheme)) return std::nullopt;
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(url.substr(kScheme.size()), absl::MaxSplits('/', 1));
  return Url{parts.first, parts.second};
}

std::vector<std::string> SplitList(absl::string_view list) {
  return absl::StrSplit(list, absl::ByAnyChar(", \t\r\n"), absl::SkipEmpty());
}

absl::StatusOr<Address> ParseAddress(absl::string_view text) {
  absl::string_view host = text;
  int port = kUsualPort;
  if (const size_t colon = text.rfind(':');
      colon != absl::string_view::npos && !absl::EndsWith(text, "]")) {
    host = text.substr(0, colon);
    if (!absl::SimpleAtoi(text.substr(colon + 1), &port)) port = 0;
  }
  if (absl::ConsumePrefix(&host, "[")) absl::ConsumeSuffix(&host, "]");
  if (host.empty() || port < 1 || port > UINT16_MAX) {
    return absl::InvalidArgumentError(
        absl::StrFormat("'%s' is not a NameNode's HOST:PORT", text));
  }
  return Address{std::string(host), static_cast<uint16_t>(port)};
}

absl::StatusOr<std::vector<Address>> FindNameNodes(const std::string& authority,
                                                   const SiteFiles& site) {
  const std::string prefix = "dfs.namenode.rpc-address." + authority;
  std::vector<std::string> texts = SplitList(site.Get(prefix));
  for (const auto& id : SplitList(site.Get("dfs.ha.namenodes." + authority))) {
    const std::string name = absl::StrCat(prefix, ".", id);
    texts.push_back(site.Get(name));
    if (texts.back().empty()) {
      return absl::InvalidArgumentError(name + " is not set");
    }
  }
  if (texts.empty()) texts = SplitList(authority);
  if (texts.empty()) {
    return absl::InvalidArgumentError(
        "it names no NameNode, and fs.defaultFS names none either");
  }
  std::vector<Address> addresses;
  for (const std::string& text : texts) {
    STOA_ASSIGN_OR_RETURN(addresses.emplace_back(), ParseAddress(text));
  }
  return addresses;
}

absl::StatusOr<std::string> CleanPath(absl::string_view path) {
  std::string clean;
  for (const auto name : absl::StrSplit(path, '/', absl::SkipEmpty())) {
    if (name == "." || name == ".." || absl::StrContains(name, ':')) {
      return absl::InvalidArgumentError(
          absl::StrFormat("HDFS does not allow '%s' in a path", name));
    }
    absl::StrAppend(&clean, "/", name);
  }
  return clean;
}

// A positive multiple of `unit`, which may end in k, m or g.
absl::StatusOr<std::optional<int64_t>> GetNumber(const SiteFiles& site,
                                                 absl::string_view name,
                                                 int64_t unit) {
  const std::string text = site.Get(name);
  if (text.empty()) return std::nullopt;
  const size_t power =
      absl::string_view("kmg").find(absl::ascii_tolower(text.back())) + 1;
  uint32_t digits = 0;
  int64_t number = 0;
  if (power == 0) {
    if (!absl::SimpleAtoi(text, &number)) number = 0;
  } else if (absl::SimpleAtoi(text.substr(0, text.size() - 1), &digits)) {
    number = int64_t{digits} << (10 * power);
  }
  if (number > 0 && number % unit == 0) return number;
  return absl::InvalidArgumentError(absl::StrFormat(
      "%s is '%s', but must be a positive %s", name, text,
      unit == 1 ? "number" : absl::StrCat("multiple of ", unit)));
}

absl::StatusOr<std::string> UserName() {
  const char* name = std::getenv("HADOOP_USER_NAME");
  if (name != nullptr && *name != '\0') return name;
  passwd entry{};
  passwd* found = nullptr;
  char strings[16 << 10];
  getpwuid_r(geteuid(), &entry, strings, sizeof(strings), &found);
  if (found != nullptr) return found->pw_name;
  return absl::FailedPreconditionError(
      "this process's user has no name; set HADOOP_USER_NAME");
}

}  // namespace

absl::StatusOr<Config> LoadConfig(absl::string_view url,
                                  const std::string& conf_folder) {
  const std::optional<Url> parsed = ParseUrl(url);
  if (!parsed) return absl::InvalidArgumentError("it is not an hdfs:// URL");
  SiteFiles site;
  if (!conf_folder.empty()) {
    STOA_ASSIGN_OR_RETURN(site, SiteFiles::Load(conf_folder));
  }
  if (absl::EqualsIgnoreCase(site.Get("hadoop.security.authentication"),
                             "kerberos")) {
    return KerberosError("hadoop.security.authentication is kerberos");
  }

  Config config{.authority = parsed->authority};
  if (config.authority.empty()) {
    config.authority =
        ParseUrl(site.Get("fs.defaultFS")).value_or(Url()).authority;
  }
  STOA_ASSIGN_OR_RETURN(config.name_nodes,
                        FindNameNodes(config.authority, site));
  STOA_ASSIGN_OR_RETURN(config.root, CleanPath(parsed->path));
  STOA_ASSIGN_OR_RETURN(config.user, UserName());
  STOA_ASSIGN_OR_RETURN(config.replicas, GetNumber(site, "dfs.replication", 1));
  STOA_ASSIGN_OR_RETURN(config.block_bytes,
                        GetNumber(site, "dfs.blocksize", kChunkBytes));
  config.use_data_node_host_names = absl::EqualsIgnoreCase(
      site.Get("dfs.client.use.datanode.hostname"), "true");
  return config;
}

absl::Status KerberosError(absl::string_view evidence) {
  return absl::FailedPreconditionError(absl::StrFormat(
      "this HDFS requires Kerberos, which Stoa does not support (%s); use a "
      "cluster with simple authentication",
      evidence));
}

}  // namespace stoa::hdfs
