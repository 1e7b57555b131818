#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "absl/strings/string_view.h"
#include "stoa/login.h"

namespace stoa::test {

using HttpHeaders = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method = "GET";
  std::string path = "/";  // With its query, and sent exactly as it is.
  // An empty value leaves out a header that would be sent.
  HttpHeaders headers;
  std::string body;
  bool chunked = false;
  // In place of `body`, and in chunks: the next piece, or "" at the end.
  std::function<std::string()> source;
  // Takes the response's body in place of HttpResponse. False hangs up.
  std::function<bool(absl::string_view)> sink;
};

struct HttpResponse {
  // `name` is in lower case. Empty if there is none.
  std::string Header(const std::string& name) const;

  int status = 0;  // 0 if none arrived.
  HttpHeaders headers;
  std::string body;
  std::string error;       // Why the exchange did not complete, if it did not.
  int64_t bytes_sent = 0;  // Of the request's body.
  bool reused_connection = false;
};

// A client of one server, for one thread at a time. It keeps its connection and
// its cookies, and follows no redirect.
//
//   HttpClient client(addresses["http"], {.user = "ann", .password = "..."});
//   EXPECT_EQ(client.Get("/api/orders").status, 200);
class HttpClient {
 public:
  // `address` is host:port. It uses TLS if `tls` has any file.
  explicit HttpClient(const std::string& address, const Login& login = {},
                      TlsFiles tls = {});

  HttpResponse Send(const HttpRequest& request);
  HttpResponse Get(std::string path, HttpHeaders headers = {});
  HttpResponse Post(std::string path, std::string body = "",
                    HttpHeaders headers = {});
  // Posts the login form. From then on it sends X-Requested-With, as a page's
  // script does.
  HttpResponse LogIn(absl::string_view user, absl::string_view password);

  const std::string& url() const { return url_; }  // With no "/" at its end.

 private:
  std::string url_;
  TlsFiles tls_;
  HttpHeaders headers_;
  std::unique_ptr<void, void (*)(void*)> curl_;
};

// A bare connection, for requests that are cut short or malformed.
class RawConnection {
 public:
  explicit RawConnection(const std::string& address);

  bool Send(absl::string_view bytes) const;
  // All that has arrived, once it holds `text` or the server has hung up. With
  // no text, it waits for the latter.
  std::string ReadUntil(absl::string_view text = "");

 private:
  std::unique_ptr<void, void (*)(void*)> curl_;
  int socket_ = -1;
  std::string received_;
};

}  // namespace stoa::test
