#include "tests/web/http_client.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "apps/http/message.h"
#include "db/auth/gate.h"

namespace stoa::test {
namespace {

// It only ends a wait that would hang.
constexpr long kTimeoutMs = 300'000;

struct Transfer {
  const HttpRequest& request;
  HttpResponse response;
  std::string piece;
  size_t sent = 0;
};

size_t ReadBody(char* to, size_t /*one*/, size_t room, Transfer* transfer) {
  if (transfer->request.source && transfer->sent == transfer->piece.size()) {
    transfer->piece = transfer->request.source();
    transfer->sent = 0;
  }
  const size_t count = transfer->piece.copy(to, room, transfer->sent);
  transfer->sent += count;
  transfer->response.bytes_sent += static_cast<int64_t>(count);
  return count;
}

size_t TakeBody(char* from, size_t /*one*/, size_t count, Transfer* transfer) {
  if (const auto& sink = transfer->request.sink) {
    return sink({from, count}) ? count : 0;
  }
  transfer->response.body.append(from, count);
  return count;
}

size_t TakeHeader(char* from, size_t /*one*/, size_t count,
                  Transfer* transfer) {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(absl::string_view(from, count), absl::MaxSplits(':', 1));
  if (!parts.second.empty()) {
    std::string& value =
        transfer->response.headers[absl::AsciiStrToLower(parts.first)];
    absl::StrAppend(&value, value.empty() ? "" : ", ",
                    absl::StripAsciiWhitespace(parts.second));
  }
  return count;
}

void SetCommonOptions(CURL* curl, const std::string& url) {
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, kTimeoutMs);
}

void SetTls(CURL* curl, const TlsFiles& tls) {
  for (const auto& [option, path] : {std::pair(CURLOPT_CAINFO, tls.ca),
                                     {CURLOPT_SSLCERT, tls.certificate},
                                     {CURLOPT_SSLKEY, tls.key}}) {
    if (!path.empty()) curl_easy_setopt(curl, option, path.c_str());
  }
}

void SetMethodAndBody(CURL* curl, const HttpRequest& request) {
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  const bool chunked = request.chunked || request.source;
  if (request.method == "HEAD") {
    curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
  } else if (chunked || !request.body.empty() || request.method == "POST" ||
             request.method == "PUT") {
    curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE,
                     chunked ? curl_off_t{-1} : std::ssize(request.body));
  }
}

}  // namespace

std::string HttpResponse::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

HttpClient::HttpClient(const std::string& address, const Login& login,
                       TlsFiles tls)
    : url_((tls.empty() ? "http://" : "https://") + address),
      tls_(std::move(tls)),
      headers_{{"Expect", ""}, {"Authorization", auth::ToAuthorization(login)}},
      curl_(curl_easy_init(), curl_easy_cleanup) {}

HttpResponse HttpClient::Send(const HttpRequest& request) {
  CURL* const curl = curl_.get();
  curl_easy_reset(curl);
  SetCommonOptions(curl, url_);
  SetTls(curl, tls_);
  SetMethodAndBody(curl, request);
  curl_easy_setopt(curl, CURLOPT_REQUEST_TARGET, request.path.c_str());
  curl_easy_setopt(curl, CURLOPT_COOKIEFILE, "");
  curl_easy_setopt(curl, CURLOPT_EXPECT_100_TIMEOUT_MS, kTimeoutMs);

  HttpHeaders headers = request.headers;
  for (const auto& own : headers_) {
    if (std::ranges::none_of(request.headers, [&](const auto& given) {
          return absl::EqualsIgnoreCase(given.first, own.first);
        })) {
      headers.insert(own);
    }
  }
  curl_slist* lines = nullptr;
  for (const auto& [name, value] : headers) {
    lines = curl_slist_append(
        lines, absl::StrCat(name, value.empty() ? ":" : ": ", value).c_str());
  }
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, lines);

  Transfer transfer{.request = request, .piece = request.body};
  curl_easy_setopt(curl, CURLOPT_READFUNCTION, ReadBody);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, TakeBody);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, TakeHeader);
  for (const CURLoption data :
       {CURLOPT_READDATA, CURLOPT_WRITEDATA, CURLOPT_HEADERDATA}) {
    curl_easy_setopt(curl, data, &transfer);
  }
  const CURLcode result = curl_easy_perform(curl);
  curl_slist_free_all(lines);

  HttpResponse& response = transfer.response;
  if (result != CURLE_OK) response.error = curl_easy_strerror(result);
  long status = 0;
  long connects = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(curl, CURLINFO_NUM_CONNECTS, &connects);
  response.status = static_cast<int>(status);
  response.reused_connection = connects == 0;
  return std::move(response);
}

HttpResponse HttpClient::Get(std::string path, HttpHeaders headers) {
  return Send({"GET", std::move(path), std::move(headers)});
}

HttpResponse HttpClient::Post(std::string path, std::string body,
                              HttpHeaders headers) {
  return Send({"POST", std::move(path), std::move(headers), std::move(body)});
}

HttpResponse HttpClient::LogIn(absl::string_view user,
                               absl::string_view password) {
  headers_["X-Requested-With"] = "fetch";
  return Post("/login",
              absl::StrCat("user=", apps::http::PercentEncode(user),
                           "&password=", apps::http::PercentEncode(password)));
}

RawConnection::RawConnection(const std::string& address)
    : curl_(curl_easy_init(), curl_easy_cleanup) {
  SetCommonOptions(curl_.get(), "http://" + address);
  curl_easy_setopt(curl_.get(), CURLOPT_CONNECT_ONLY, 1L);
  EXPECT_EQ(curl_easy_perform(curl_.get()), CURLE_OK) << address;
  curl_easy_getinfo(curl_.get(), CURLINFO_ACTIVESOCKET, &socket_);
  fcntl(socket_, F_SETFL, 0);  // Blocking.
}

bool RawConnection::Send(absl::string_view bytes) const {
  return send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) ==
         std::ssize(bytes);
}

std::string RawConnection::ReadUntil(absl::string_view text) {
  while (text.empty() || !absl::StrContains(received_, text)) {
    pollfd readable{socket_, POLLIN};
    if (poll(&readable, 1, kTimeoutMs) != 1) {
      ADD_FAILURE() << "the server is silent, after: " << received_;
      break;
    }
    char buffer[4096];
    const ssize_t count = recv(socket_, buffer, sizeof(buffer), 0);
    if (count <= 0) break;
    received_.append(buffer, count);
  }
  return received_;
}

}  // namespace stoa::test
