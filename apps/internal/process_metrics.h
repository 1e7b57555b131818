#pragma once

namespace stoa::apps {

// From now on the metrics include this process's memory, CPU time and start,
// under Prometheus's usual names.
void ShowProcessMetrics();

}  // namespace stoa::apps
