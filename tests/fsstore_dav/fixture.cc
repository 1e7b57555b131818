#include "tests/fsstore_dav/fixture.h"

#include <random>
#include <utility>

#include "fsstore/dav/xml.h"
#include "stoa/accounts.h"

namespace stoa::fsstore {

std::string RandomBytes(size_t count, uint32_t seed) {
  std::minstd_rand random(seed);
  std::string bytes(count, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random() >> 8);
  return bytes;
}

Multistatus ParseMultistatus(const HttpResponse& response) {
  EXPECT_EQ(response.status, 207) << response.body;
  Multistatus found;
  const auto document =
      Must(dav::XmlDocument::Parse(response.body, "multistatus"));
  for (const dav::XmlElement one : document.root().children()) {
    auto& properties = found[one.Child("href")->text()];
    for (const dav::XmlElement propstat : one.children()) {
      if (!propstat.Is("propstat")) continue;
      const std::string status = propstat.Child("status")->text().substr(9, 4);
      for (const auto property : propstat.Child("prop")->children()) {
        properties[property.name().local] =
            status + (property.children().empty() ? property.text()
                                                  : property.Detached());
      }
    }
  }
  return found;
}

HttpResponse DavClient::Send(const std::string& method, const std::string& path,
                             HttpHeaders headers, std::string body) {
  return http_.Send({.method = method,
                     .path = "/dav" + path,
                     .headers = std::move(headers),
                     .body = std::move(body)});
}

int DavClient::Status(const std::string& method, const std::string& path,
                      HttpHeaders headers, std::string body) {
  return Send(method, path, std::move(headers), std::move(body)).status;
}

int DavClient::Put(const std::string& path, std::string body,
                   HttpHeaders headers) {
  return Status("PUT", path, std::move(headers), std::move(body));
}

int DavClient::Transfer(const std::string& method, const std::string& from,
                        const std::string& to, HttpHeaders headers) {
  headers["Destination"] = http_.url() + "/dav" + to;
  return Status(method, from, std::move(headers));
}

Multistatus DavClient::Find(const std::string& path, const std::string& depth,
                            const std::string& properties) {
  return ParseMultistatus(
      Send("PROPFIND", path, {{"Depth", depth}},
           properties.empty() ? ""
                              : "<D:propfind xmlns:D='DAV:'><D:prop>" +
                                    properties + "</D:prop></D:propfind>"));
}

std::vector<std::string> DavClient::Hrefs(const std::string& folder) {
  std::vector<std::string> hrefs;
  for (const auto& one : Find(folder, "1")) hrefs.push_back(one.first);
  return hrefs;
}

HttpResponse DavClient::Patch(const std::string& path,
                              const std::string& instructions,
                              HttpHeaders headers) {
  return Send("PROPPATCH", path, std::move(headers),
              "<D:propertyupdate xmlns:D='DAV:' xmlns:x='urn:x' "
              "xmlns:W='urn:schemas-microsoft-com:'>" +
                  instructions + "</D:propertyupdate>");
}

HttpResponse DavClient::TryLock(const std::string& path, HttpHeaders headers,
                                const std::string& scope) {
  return Send("LOCK", path, std::move(headers),
              "<lockinfo xmlns='DAV:'><lockscope><" + scope +
                  "/></lockscope><locktype><write/></locktype>"
                  "<owner><href>me &amp; mine</href></owner></lockinfo>");
}

std::string DavClient::Lock(const std::string& path, HttpHeaders headers,
                            const std::string& scope) {
  const HttpResponse response = TryLock(path, std::move(headers), scope);
  EXPECT_THAT(response.status, testing::AnyOf(200, 201)) << response.body;
  return response.Header("lock-token");
}

ServerFixture::Running ServerFixture::StartServer() {
  const auto now = [this, start = absl::FromUnixSeconds(1'800'000'000)] {
    return start + absl::Seconds(passed_s_.load());
  };
  Running running{Must(Server::Create(
      database(), {.listen = {.http_port = 0, .grpc_port = 0},
                   .store = {.inline_bytes = 64 << 10, .chunk_bytes = 16 << 10},
                   .dav = {.disk = address(), .now = now}}))};
  running.addresses = Must(running.server->service().Start());
  return running;
}

// A token spares the test a password hash.
Login ServerFixture::AddUser(const std::string& name) {
  const Accounts accounts(database());
  STOA_EXPECT_OK(accounts.AddUser(name, std::nullopt));
  return {.token = Must(accounts.CreateToken(name, ""))};
}

}  // namespace stoa::fsstore
