#pragma once

#include <functional>
#include <initializer_list>
#include <optional>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "apps/http/message.h"
#include "apps/values.h"

namespace stoa::apps::http {

// Where a URL's parameter goes. T is a type of apps/values.h, or an optional of
// one.
struct Binding {
  template <typename T>
  Binding(absl::string_view parameter, T& target)
      : name(parameter), set([&target](absl::string_view text) {
          return ParseValue(text, target);
        }) {}
  template <typename T>
  Binding(absl::string_view parameter, std::optional<T>& target)
      : name(parameter), set([&target](absl::string_view text) {
          return ParseValue(text, target.emplace());
        }) {}

  absl::string_view name;
  std::function<absl::Status(absl::string_view)> set;
};

// Reads parameters as a command reads its options: a target whose parameter is
// absent keeps its value. One that is unknown, repeated or malformed is
// INVALID_ARGUMENT.
//
//   STOA_RETURN_IF_ERROR(http::ReadParameters(
//       request, {{"from", query.from}, {"limit", query.limit}}));
absl::Status ReadParameters(const Request& request,
                            std::initializer_list<Binding> bindings);

}  // namespace stoa::apps::http
