#include "apps/http/internal/front.h"

#include <exception>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "stoa/bytes.h"
#include "stoa/log.h"
#include "stoa/metrics.h"
#include "stoa/status.h"

namespace stoa::apps::http {
namespace {

// No response means that the request goes on.
using Step = absl::StatusOr<std::optional<Response>>;

Response Refusal(int status, absl::string_view message) {
  Response response = Response::Error(absl::UnknownError(message));
  response.status = status;
  return response;
}

Response TooLarge() {
  return Refusal(413, absl::StrCat("the body is over the limit of ", kBodyBytes,
                                   " bytes"));
}

absl::Status DecodeParameters(Request& request) {
  for (const auto& [raw_name, raw_value] :
       std::exchange(request.parameters, {})) {
    STOA_ASSIGN_OR_RETURN(std::string name, PercentDecode(raw_name));
    STOA_ASSIGN_OR_RETURN(std::string value, PercentDecode(raw_value));
    request.parameters.emplace(std::move(name), std::move(value));
  }
  return absl::OkStatus();
}

class RoutedExchange final : public Exchange {
 public:
  RoutedExchange(const Front& front, Request request, Caller caller)
      : front_(front),
        request_(std::move(request)),
        caller_(std::move(caller)) {
    request_.peer = caller_.address;
  }

  // Labels come from the route, since a client can send any path and method.
  ~RoutedExchange() override {
    upload_.reset();
    metrics::Labels labels = {{"route", RouteName()}};
    metrics::Histogram("stoa_http_request_seconds",
                       "From a request's headers to the end of its response",
                       labels)
        .Observe(absl::Now() - start_);
    labels["status"] = status_;
    metrics::Counter("stoa_http_requests_total", "HTTP requests", labels).Add();
    Log(LogLevel::kDebug, "HTTP %s from %s: %s", RouteName(), caller_.address,
        status_);
  }

  std::optional<Response> Begin() override {
    return Run([this] { return Admit(); });
  }

  std::optional<Response> Write(absl::string_view piece) override {
    return Run([&]() -> Step {
      if (upload_ != nullptr) {
        STOA_RETURN_IF_ERROR(upload_->Write(piece));
      } else if (std::ssize(request_.body) + std::ssize(piece) > kBodyBytes) {
        return TooLarge();
      } else {
        request_.body.append(piece.data(), piece.size());
      }
      return std::nullopt;
    });
  }

  Response Finish() override {
    return *Run([this]() -> Step {
      STOA_ASSIGN_OR_RETURN(Response response,
                            upload_ != nullptr
                                ? upload_->Finish()
                                : std::get<Handler>(route_->handler)(request_));
      return response;
    });
  }

 private:
  Step Admit() {
    STOA_RETURN_IF_ERROR(front_.hosts.Check(request_));
    STOA_RETURN_IF_ERROR(CheckOrigin(request_));
    if (!request_.path.starts_with('/') ||
        absl::StrContains(request_.path, '#')) {
      return absl::InvalidArgumentError(
          "a path must start with /, and have # written as %23");
    }
    STOA_ASSIGN_OR_RETURN(const auto segments, SplitPath(request_.path));
    STOA_RETURN_IF_ERROR(DecodeParameters(request_));

    Router::Match match = front_.router.Find(request_.method, segments);
    if (match.route == nullptr) {
      if (match.allowed.empty()) return absl::NotFoundError("no such page");
      return std::move(Refusal(405, "this path takes only " + match.allowed)
                           .Set("Allow", match.allowed));
    }
    route_ = match.route;
    request_.rest = std::move(match.rest);

    if (const Who& who = route_->who; who.needs_login) {
      STOA_ASSIGN_OR_RETURN(request_.user,
                            front_.sessions.Identify(request_, caller_));
      STOA_RETURN_IF_ERROR(request_.user.Check(who.rights, who.scope));
    }
    return PrepareForBody();
  }

  Step PrepareForBody() {
    if (const auto* start = std::get_if<UploadHandler>(&route_->handler)) {
      STOA_ASSIGN_OR_RETURN(UploadStart started, (*start)(request_));
      if (auto* response = std::get_if<Response>(&started)) {
        return std::move(*response);
      }
      upload_ = std::get<std::unique_ptr<Upload>>(std::move(started));
    } else if (int64_t length = 0;
               absl::SimpleAtoi(request_.Header("content-length").value_or(""),
                                &length) &&
               length > kBodyBytes) {
      return TooLarge();
    }
    return std::nullopt;
  }

  // Turns a failure into a response, and completes any response.
  std::optional<Response> Run(absl::FunctionRef<Step()> work) {
    Step step;
    try {
      step = work();
    } catch (const std::exception& error) {
      step = absl::InternalError(error.what());
    }
    if (step.ok() && !step->has_value()) return std::nullopt;
    Response response =
        step.ok() ? std::move(**step) : Response::Error(step.status());
    if (!step.ok() && response.status >= 500) {
      Log(LogLevel::kWarning, "HTTP %s failed: %s", RouteName(),
          Printable(step.status().message()));
    }
    if (response.status == 401) front_.sessions.AskForLogin(request_, response);
    AddDefaultHeaders(response);
    status_ = absl::StrCat(response.status);
    return response;
  }

  std::string RouteName() const {
    if (route_ == nullptr) return "none";
    return absl::StrCat(route_->method, " ", route_->pattern);
  }

  const Front& front_;
  Request request_;  // An upload may refer to it.
  const Caller caller_;
  const absl::Time start_ = absl::Now();
  const Route* route_ = nullptr;
  std::unique_ptr<Upload> upload_;
  std::string status_ = "abandoned";
};

}  // namespace

std::unique_ptr<Exchange> Front::Open(Request request,
                                      const Caller& caller) const {
  return std::make_unique<RoutedExchange>(*this, std::move(request), caller);
}

}  // namespace stoa::apps::http
