#include "db/node/login_switch.h"

#include "stoa/status.h"

namespace stoa {
namespace {

constexpr char kFileName[] = "LOGINS";
constexpr char kFormat[] = "stoa 1\n";
constexpr absl::Duration kReadPeriod = absl::Seconds(1);

}  // namespace

absl::StatusOr<bool> LoginsAreOn(FileSystem& fs) {
  const absl::Status opened = fs.Open(kFileName).status();
  if (absl::IsNotFound(opened)) return false;
  // Another user, such as root, may have made it.
  if (!absl::IsPermissionDenied(opened)) STOA_RETURN_IF_ERROR(opened);
  return true;
}

absl::Status SwitchLogins(FileSystem& fs, bool on) {
  const absl::Status changed =
      on ? PublishFile(fs, kFileName, kFormat) : fs.Remove(kFileName);
  if (!absl::IsAlreadyExists(changed)) STOA_RETURN_IF_ERROR(changed);
  return fs.SyncFolder("");
}

absl::StatusOr<std::unique_ptr<LoginSwitch>> LoginSwitch::Watch(
    FileSystem& fs) {
  STOA_ASSIGN_OR_RETURN(const bool on, LoginsAreOn(fs));
  return std::unique_ptr<LoginSwitch>(new LoginSwitch(fs, on));
}

LoginSwitch::LoginSwitch(FileSystem& fs, bool on)
    : on_(on), reader_("stoa-switch", kReadPeriod, [this, &fs] {
        on_ = LoginsAreOn(fs).value_or(on_.load());
      }) {}

}  // namespace stoa
