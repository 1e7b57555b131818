#include "apps/http/parameters.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::apps::http {

absl::Status ReadParameters(const Request& request,
                            std::initializer_list<Binding> bindings) {
  for (const auto& [name, text] : request.parameters) {
    const Binding* const binding =
        std::ranges::find(bindings, absl::string_view(name), &Binding::name);
    if (binding == bindings.end()) {
      std::string message =
          absl::StrCat("unknown parameter '", Printable(name), "'; there are:");
      for (const Binding& known : bindings) {
        absl::StrAppend(&message, " ", known.name);
      }
      return absl::InvalidArgumentError(message);
    }
    const absl::Status read =
        request.parameters.count(name) == 1
            ? binding->set(text)
            : absl::InvalidArgumentError("it is given more than once");
    STOA_RETURN_IF_ERROR(WithContext(read, "parameter " + name));
  }
  return absl::OkStatus();
}

}  // namespace stoa::apps::http
