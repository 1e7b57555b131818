#include "stoa/database.h"

#include <utility>

#include "db/client/blocking_admin.h"
#include "db/client/callback_scope.h"
#include "db/client/client.h"
#include "db/client/connect.h"
#include "stoa/status.h"

namespace stoa {

class Database::Impl {
 public:
  explicit Impl(std::shared_ptr<Transport> transport)
      : transport(*transport),
        admin(*transport),
        client(std::move(transport)) {}

  Transport& transport;
  BlockingAdmin admin;
  Client client;
};

Database Connect(std::shared_ptr<Transport> transport) {
  return Database(std::shared_ptr<Database::Impl>(
      new Database::Impl(std::move(transport)), [](Database::Impl* impl) {
        DestroyOutsideCallback(std::unique_ptr<Database::Impl>(impl));
      }));
}

Database::Database(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

absl::StatusOr<Table> Database::OpenTable(absl::string_view name) const {
  STOA_RETURN_IF_ERROR(CheckMayBlock());
  STOA_ASSIGN_OR_RETURN(Router* const router, impl_->client.FindTable(name));
  return Table(std::make_shared<Table::Impl>(
      std::shared_ptr<Client>(impl_, &impl_->client), *router));
}

Admin& Database::admin() const { return impl_->admin; }

absl::StatusOr<bool> Database::RequiresLogin() const {
  STOA_RETURN_IF_ERROR(CheckMayBlock());
  return impl_->transport.RequiresLogin();
}

}  // namespace stoa
