#pragma once

#include <cstdint>

#include "db/protocol/data_service.h"

namespace stoa {

// Does nothing for scanner 0. Nobody waits for the call: if it is lost, the
// scanner's lease does its work.
inline void CloseScanner(DataService& server, RegionId region,
                         uint64_t scanner) {
  struct CloseCall final : Call {
    void Finish() override { delete this; }
  };
  if (scanner == 0) return;
  auto* const call = new CloseCall;
  call->region = region;
  call->request = ScanRequest{.scanner = scanner, .close = true};
  server.Submit(*call);
}

}  // namespace stoa
