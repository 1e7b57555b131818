#pragma once

#include <atomic>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/protocol/transport.h"

namespace stoa {

// Where the calls for some rows go.
struct Route {
  RegionId region = 0;
  KeyRange range;
  DataService* server = nullptr;  // Never null, even for an offline region.
  std::vector<DataService*> secondaries;  // Nor are these.
};

// Reads routes from meta, and never waits for it without bound. Thread-safe.
class Locator final : private DataService {
 public:
  explicit Locator(Transport& transport) : transport_(transport) {}

  // As LocateRegions.
  absl::StatusOr<std::vector<Route>> Locate(absl::string_view table);

  // Makes Locate give up, now and from now on.
  void Stop() { stopping_ = true; }

 private:
  // Passes a call to the meta server and waits, but only for so long.
  void Submit(Call& call) override;

  Transport& transport_;
  std::atomic<bool> stopping_ = false;
};

}  // namespace stoa
