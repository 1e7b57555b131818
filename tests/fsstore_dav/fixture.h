#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "apps/testing/fixture.h"
#include "fsstore/serve/server.h"
#include "tests/web/http_client.h"

namespace stoa::fsstore {

using test::HttpHeaders;
using test::HttpResponse;
using test::Must;

inline Path At(absl::string_view text) { return Must(Path::Parse(text)); }

std::string RandomBytes(size_t count, uint32_t seed = 1);

// By href, then by a property's local name: "200 text", "404 " and so on.
using Multistatus = std::map<std::string, std::map<std::string, std::string>>;
Multistatus ParseMultistatus(const HttpResponse& response);

// A user's WebDAV client. Paths are below /dav, with their escapes.
class DavClient {
 public:
  DavClient(const std::string& address, const Login& login)
      : http_(address, login) {}

  HttpResponse Send(const std::string& method, const std::string& path,
                    HttpHeaders headers = {}, std::string body = "");
  int Status(const std::string& method, const std::string& path,
             HttpHeaders headers = {}, std::string body = "");
  int Put(const std::string& path, std::string body, HttpHeaders headers = {});
  std::string Get(const std::string& path) { return Send("GET", path).body; }
  // A COPY or a MOVE.
  int Transfer(const std::string& method, const std::string& from,
               const std::string& to, HttpHeaders headers = {});

  // `properties` is XML in which "D" is bound; with none, it asks for all.
  Multistatus Find(const std::string& path, const std::string& depth = "0",
                   const std::string& properties = "");
  std::vector<std::string> Hrefs(const std::string& folder);
  HttpResponse Patch(const std::string& path, const std::string& instructions,
                     HttpHeaders headers = {});

  HttpResponse TryLock(const std::string& path, HttpHeaders headers = {},
                       const std::string& scope = "exclusive");
  // Returns the token, in its angle brackets.
  std::string Lock(const std::string& path, HttpHeaders headers = {},
                   const std::string& scope = "exclusive");

  test::HttpClient& http() { return http_; }

 private:
  test::HttpClient http_;
};

// A server in this process, with the users ann and bob. Files above 64 KiB are
// kept in chunks.
class ServerFixture : public test::DatabaseFixture {
 protected:
  struct Running {
    std::unique_ptr<Server> server;
    std::map<std::string, std::string> addresses;
  };

  Running StartServer();
  Login AddUser(const std::string& name);
  void Pass(absl::Duration time) { passed_s_ += absl::ToInt64Seconds(time); }

  std::atomic<int64_t> passed_s_ = 0;
  Running running_ = StartServer();
  const FileStore& store_ = running_.server->store();
  const std::string http_ = running_.addresses["http"];
  const Login ann_login_ = AddUser("ann");
  const Login bob_login_ = AddUser("bob");
  const Files anns_ = Must(store_.As("ann"));
  DavClient ann_{http_, ann_login_};
  DavClient bob_{http_, bob_login_};
};

}  // namespace stoa::fsstore
