#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "apps/http/message.h"

// What keeps another site from using a visitor's browser against this one.
namespace stoa::apps::http {

// The names by which a server may be reached. Another site can point a name of
// its own at this address, and would then be of the same origin.
struct KnownHosts {
  // Passes these, "localhost" and any address in figures.
  absl::Status Check(const Request& request) const;

  std::vector<std::string> names;
  std::string certificate;  // PEM; its names count too.
};

// GET and HEAD, which change nothing.
bool IsSafeMethod(const Request& request);

// Refuses a change that a page of another origin asks for. Clients that are not
// browsers pass, since they name no origin.
absl::Status CheckOrigin(const Request& request);

// Refuses a change without the header that only a page's own script can set.
absl::Status CheckSentByScript(const Request& request);

// Adds those of the protective headers that the response has not set.
void AddDefaultHeaders(Response& response);

}  // namespace stoa::apps::http
