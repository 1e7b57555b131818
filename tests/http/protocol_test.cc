#include <stdexcept>
#include <thread>

#include "absl/strings/str_join.h"
#include "absl/synchronization/notification.h"
#include "apps/http/internal/server.h"
#include "tests/http/service_fixture.h"
#include "tests/support/eventually.h"

namespace stoa::apps {
namespace {

using http::Request;
using http::Response;
using test::Eventually;
using test::HttpClient;
using test::HttpResponse;
using test::RawConnection;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

http::Handler Echo(std::string name) {
  return [name = std::move(name)](const Request& request) {
    return Response::Text(
        absl::StrCat(name, ":", absl::StrJoin(request.rest, "|"),
                     request.Parameter("q").value_or(""), request.body));
  };
}

class ProtocolTest : public ServiceTest {
 protected:
  class Counting final : public http::Upload {
   public:
    explicit Counting(ProtocolTest& test) : test_(test) {}
    ~Counting() override { ++test_.uploads_ended_; }

    absl::Status Write(absl::string_view piece) override {
      if (absl::StrContains(piece, '!')) return absl::AbortedError("no '!'");
      test_.uploaded_bytes_ += std::ssize(piece);
      return absl::OkStatus();
    }
    absl::StatusOr<Response> Finish() override {
      ++test_.uploads_finished_;
      return Response{.status = 201};
    }

   private:
    ProtocolTest& test_;
  };

  HttpClient StartWithUploads() {
    Create().AddUpload(
        "PUT", "/files/*", Who::LoggedIn(),
        [this](const Request& request) -> absl::StatusOr<http::UploadStart> {
          if (request.rest.empty()) return Response::Text("no name", 405);
          return std::make_unique<Counting>(*this);
        });
    return Start();
  }

  std::atomic<int64_t> uploaded_bytes_ = 0;
  std::atomic<int> uploads_ended_ = 0;
  std::atomic<int> uploads_finished_ = 0;
};

TEST_F(ProtocolTest, FindsTheLongestRouteAndDecodesOnce) {
  http::Routes& routes = Create();
  routes.Add("GET", "/dav/*", Who::Anyone(), Echo("all"));
  routes.Add("GET", "/dav/a/*", Who::Anyone(), Echo("a"));
  routes.Add("GET", "/dav/a", Who::Anyone(), Echo("exact"));
  routes.Add("PROPFIND", "/dav/*", Who::Anyone(), Echo("find"));
  HttpClient client = Start();

  EXPECT_EQ(client.Get("/dav").body, "all:");
  EXPECT_EQ(client.Get("/dav/a/").body, "exact:");
  EXPECT_EQ(client.Get("/dav/a/b").body, "a:b");
  EXPECT_EQ(client.Get("/dav/x%2Fy//%2525+%23%C3%BC").body, "all:x/y|%25+#ü");
  EXPECT_EQ(client.Get("/dav?q=a+b%2B%26%2541&q=2").body, "all:a b+&%41");
  EXPECT_EQ(client.Send({"PROPFIND", "/dav/a", {}, "<x/>"}).body, "find:a<x/>");
  EXPECT_EQ(client.Get("/davx").status, 404);
  const HttpResponse wrong = client.Post("/dav/a", "body");
  EXPECT_EQ(wrong.status, 405);
  EXPECT_EQ(wrong.Header("allow"), "GET, HEAD, PROPFIND");
  for (const char* path : {"/dav/%", "/dav/%4", "/dav/%zz", "/dav/a%00b",
                           "/dav/../x", "/dav/%2e", "/dav/a#b", "/dav?q=%"}) {
    const HttpResponse response = client.Get(path);
    EXPECT_EQ(response.status, 400) << path;
    EXPECT_TRUE(response.reused_connection) << path;
  }
}

TEST_F(ProtocolTest, ABadRouteOrATakenPortFailsTheStart) {
  Create().Add("POST", "/orders/", Who::Anyone(), Echo(""));
  STOA_EXPECT_ERROR(service_->Start(), kInvalidArgument, "added twice");
  Create().Add("GET", "/*/x", Who::Anyone(), Echo(""));
  STOA_EXPECT_ERROR(service_->Start(), kInvalidArgument, "its last part");
  Create();
  Start();
  const std::unique_ptr<Service> first = std::move(service_);
  options_.listen.http_port = std::stoi(http_.substr(http_.find(':') + 1));
  Create();
  STOA_EXPECT_ERROR(service_->Start(), kAlreadyExists, "is in use");
}

TEST_F(ProtocolTest, ServesEmbeddedFiles) {
  HttpClient client = Start();
  const HttpResponse page = client.Get("/");
  EXPECT_THAT(page.body, HasSubstr(">Order – \"now\"</button>\n"));
  EXPECT_EQ(page.Header("content-type"), "text/html; charset=utf-8");
  EXPECT_THAT(page.Header("content-security-policy"),
              StartsWith("default-src 'self';"));
  EXPECT_EQ(page.Header("x-content-type-options"), "nosniff");

  const HttpResponse head = client.Send({"HEAD", "/"});
  EXPECT_EQ(head.Header("content-length"), absl::StrCat(page.body.size()));
  EXPECT_EQ(client.Get("/", {{"If-None-Match", page.Header("etag")}}).status,
            304);
  const HttpResponse empty =
      client.Get("/empty.txt", {{"If-None-Match", page.Header("etag")}});
  EXPECT_EQ(empty.status, 200);
  EXPECT_EQ(empty.body, "");
  EXPECT_TRUE(empty.reused_connection);
}

TEST_F(ProtocolTest, TextInHeadersAndErrorsStaysText) {
  http::Routes& routes = Create();
  const auto text = [](const Request& request) {
    return std::string(*request.Parameter("q"));
  };
  routes.Add("GET", "/save", Who::Anyone(), [=](const Request& request) {
    return std::move(
        Response().AsDownload(text(request)).Set("x-frame-options", ""));
  });
  routes.Add("GET", "/header", Who::Anyone(), [=](const Request& request) {
    return std::move(Response().Set("Location", text(request)));
  });
  routes.Add("GET", "/error", Who::Anyone(), [=](const Request& request) {
    return absl::NotFoundError(text(request));
  });
  routes.Add("GET", "/throw", Who::Anyone(), [](const Request&) -> Response {
    throw std::runtime_error("thrown");
  });
  HttpClient client = Start();

  const HttpResponse saved = client.Get("/save?q=%22%C3%BC%0D%0A.txt");
  EXPECT_EQ(saved.Header("content-disposition"),
            "attachment; filename=\"_____.txt\"; "
            "filename*=UTF-8''%22%C3%BC%0D%0A.txt");
  EXPECT_EQ(saved.Header("cache-control"), "no-store");
  EXPECT_EQ(saved.Header("x-frame-options"), "");
  const HttpResponse split = client.Get("/header?q=a%0D%0AOther:%20b");
  EXPECT_EQ(split.status, 500);
  EXPECT_EQ(split.Header("other"), "");
  EXPECT_EQ(client.Get("/error?q=%22%0A%FF").body,
            "{\"error\":\"\\\"\\n\uFFFD\"}\n");
  EXPECT_EQ(client.Get("/throw").status, 500);
}

TEST_F(ProtocolTest, RefusesWhatIsOverItsLimits) {
  Create().Add("POST", "/echo", Who::Anyone(), Echo(""));
  HttpClient client = Start();
  const std::string most(http::kBodyBytes, 'x');
  for (const bool chunked : {false, true}) {
    EXPECT_EQ(client.Send({"POST", "/echo", {}, most, chunked}).body,
              ":" + most);
    EXPECT_EQ(client.Send({"POST", "/echo", {}, most + "x", chunked}).status,
              413);
  }
  RawConnection huge(http_);
  huge.Send("POST /echo HTTP/1.1\r\nContent-Length: 9000000000\r\n\r\n");
  EXPECT_THAT(huge.ReadUntil(), StartsWith("HTTP/1.1 413"));
  const HttpResponse endless =
      client.Send({.method = "POST", .path = "/echo", .source = [&] {
                     return std::string(most);
                   }});
  EXPECT_NE(endless.error, "");
  RawConnection header(http_);
  header.Send("GET / HTTP/1.1\r\nLong: " + most);
  EXPECT_THAT(header.ReadUntil(), Not(HasSubstr("200 OK")));
  EXPECT_EQ(client.Get("/healthz").status, 200);
}

TEST_F(ProtocolTest, AnUploadFinishesOnlyIfAllOfItArrives) {
  HttpClient client = StartWithUploads();
  const std::string body(5 << 20, 'x');
  EXPECT_EQ(client.Send({"PUT", "/files/a", {}, body, true}).status, 201);
  EXPECT_EQ(client.Send({"PUT", "/files/empty"}).status, 201);
  EXPECT_EQ(uploaded_bytes_, body.size());
  EXPECT_EQ(client.Send({"PUT", "/files", {}, body}).body, "no name");
  EXPECT_EQ(client.Send({"PUT", "/files/a", {}, "!" + body}).status, 409);
  for (const char* rest : {"Content-Length: 9\r\n\r\nabc",
                           "Transfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n"}) {
    const int64_t before = uploaded_bytes_;
    RawConnection cut(http_);
    cut.Send(absl::StrCat("PUT /files/a HTTP/1.1\r\n", rest));
    EXPECT_TRUE(Eventually([&] { return uploaded_bytes_ == before + 3; }));
  }
  EXPECT_TRUE(Eventually([&] { return uploads_ended_ == 5; }));
  EXPECT_EQ(uploads_finished_, 2);
}

TEST_F(ProtocolTest, AsksForTheBodyOnlyAfterTheLogin) {
  options_.always_requires_login = true;
  const test::HttpRequest put = {
      "PUT", "/files/a", {{"Expect", "100-continue"}}, "content"};
  const HttpResponse refused = StartWithUploads().Send(put);
  EXPECT_EQ(refused.status, 401);
  EXPECT_EQ(refused.bytes_sent, 0);
  EXPECT_EQ(HttpClient(http_, AddAnn()).Send(put).status, 201);
}

TEST_F(ProtocolTest, AStreamThatFailsCannotPassForAWholeOne) {
  const auto alive = std::make_shared<int>();
  Create().Add("GET", "/stream/*", Who::Anyone(), [&](const Request& request) {
    Response response;
    if (const auto size = request.Parameter("size")) {
      response.stream_bytes = std::stoi(std::string(*size));
    }
    response.stream = [alive, end = request.rest.front(),
                       sent = 0]() mutable -> absl::StatusOr<std::string> {
      if (++sent <= 2 || end == "never") return std::string(300'000, 'x');
      if (end == "error") return absl::DataLossError("damaged");
      return "";
    };
    return response;
  });
  HttpClient client = Start();
  for (const char* whole : {"/stream/clean", "/stream/clean?size=600000"}) {
    const HttpResponse response = client.Get(whole);
    EXPECT_EQ(response.error, "");
    EXPECT_EQ(response.body, std::string(600'000, 'x'));
  }
  for (const char* broken : {"/stream/error", "/stream/error?size=600001",
                             "/stream/clean?size=600001"}) {
    EXPECT_NE(client.Get(broken).error, "") << broken;
  }
  EXPECT_EQ(client.Send({"HEAD", "/stream/never"}).status, 200);
  EXPECT_EQ(client.Get("/healthz").body, "ok\n");
  client.Send({.path = "/stream/never", .sink = [](auto) { return false; }});
  EXPECT_TRUE(Eventually([&] { return alive.use_count() == 1; }));
}

TEST_F(ProtocolTest, StopLetsARequestFinishAndTakesNoOther) {
  absl::Notification entered;
  absl::Notification released;
  Create().Add("GET", "/slow", Who::Anyone(), [&](const Request&) {
    entered.Notify();
    released.WaitForNotification();
    return Response::Text("done");
  });
  HttpClient other = Start();
  RawConnection slow(http_);
  slow.Send("GET /slow HTTP/1.1\r\n\r\n");
  entered.WaitForNotification();
  EXPECT_EQ(other.Get("/healthz").status, 200);
  const std::jthread stop([&] { service_->Stop(); });
  EXPECT_TRUE(Eventually([&] { return other.Get("/healthz").status != 200; }));
  released.Notify();
  EXPECT_THAT(slow.ReadUntil(), testing::EndsWith("done"));
}

// Takes longer than the idle timeout below, to begin and to send.
class Dawdler final : public http::Exchange {
  static void Dawdle() { absl::SleepFor(absl::Milliseconds(1100)); }

  std::optional<Response> Begin() override { return Dawdle(), std::nullopt; }
  std::optional<Response> Write(absl::string_view) override { return {}; }
  Response Finish() override {
    return {.stream = [] { return Dawdle(), "late"; }, .stream_bytes = 4};
  }
};

TEST(ServerTest, ASilentClientGivesUpItsPlaceButASlowHandlerDoesNot) {
  const auto server = test::Must(http::Server::Start(
      {.endpoint = rpc::Endpoint::Tcp("127.0.0.1", 0),
       .open = [](auto&&...) { return std::make_unique<Dawdler>(); },
       .connections = 1,
       .idle_timeout = absl::Seconds(1)}));
  RawConnection silent(server->endpoint().name());
  EXPECT_EQ(silent.ReadUntil(), "");
  HttpClient client(server->endpoint().name());
  HttpResponse response;
  EXPECT_TRUE(Eventually([&] { return (response = client.Get("/")).status; }));
  EXPECT_EQ(response.body, "late");
}

// 127.1 is 127.0.0.1 in a spelling that is not known as loopback.
TEST(ServerTest, OneAddressCannotTakeEveryConnection) {
  const auto server = test::Must(http::Server::Start(
      {.endpoint = rpc::Endpoint::Tcp("127.1", 0),
       .open = [](auto&&...) { return std::make_unique<Dawdler>(); },
       .connections = 2}));
  const RawConnection first(server->endpoint().name());
  EXPECT_EQ(HttpClient(server->endpoint().name()).Get("/").status, 0);
}

}  // namespace
}  // namespace stoa::apps
