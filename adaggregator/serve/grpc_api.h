#pragma once

#include <memory>

#include "adaggregator/serve/data_set.h"
#include "apps/service.h"

namespace stoa::ads {

// stoa.ads.v1.Reports, for `service` to add. Both arguments must outlive its
// calls.
std::shared_ptr<grpc::Service> NewReportsService(const ServedDataSet& data,
                                                 apps::Service& service);

}  // namespace stoa::ads
