#include "loadgen/compare/file_driver.h"

#include <atomic>
#include <future>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "apps/database.h"
#include "fsstore/store/file_store.h"
#include "loadgen/compare/file_workloads.h"
#include "loadgen/workload/driver.h"
#include "stoa/status.h"

namespace stoa::loadgen {
namespace {

using fsstore::Info;
using fsstore::Path;

constexpr int kFolderFiles = 1000;

// What one request asks of the store.
class FileJob {
 public:
  // `checksums` are those of the workload's files, once they are loaded.
  FileJob(const fsstore::Files& files, const Request& request,
          std::vector<uint32_t>& checksums)
      : files_(files),
        workload_(request.workload.name),
        dataset_(request.workload.dataset),
        round_(request.round),
        checksums_(checksums) {}

  absl::Status Load() {
    checksums_.resize(dataset_.records);
    for (int64_t folder = 0; folder < folders_; ++folder) {
      STOA_RETURN_IF_ERROR(MakeFolder(FolderOf(folder)));
    }
    return InParallel([&](int caller) {
      for (int64_t file = caller; file < dataset_.records; file += callers_) {
        STOA_ASSIGN_OR_RETURN(checksums_[file], Create(FolderOf(file), file));
      }
      return absl::OkStatus();
    });
  }

  absl::StatusOr<double> Read() const {
    return Measure([&](int /*caller*/, Random& random) {
      const int64_t file = random.Below(dataset_.records);
      if (workload_ == "file-list") return List(file % folders_);
      STOA_ASSIGN_OR_RETURN(const Path path, PathOf(FolderOf(file), file));
      if (workload_ != "file-stat") return Download(path, file);
      STOA_ASSIGN_OR_RETURN(const Info info, files_.Stat(path));
      return Verify(info, file);
    });
  }

  // Each caller fills a new folder of its own, and reads its last file back.
  absl::StatusOr<double> Write() const {
    std::vector<std::string> folders(callers_);
    std::vector<int64_t> last_files(callers_);
    for (int caller = 0; caller < callers_; ++caller) {
      folders[caller] = absl::StrCat("new-", round_.seed, "-", caller);
      STOA_RETURN_IF_ERROR(MakeFolder(folders[caller]));
    }
    std::atomic<int64_t> files = 0;
    const auto create = [&](int caller, Random& /*unused*/) {
      return Create(folders[caller], last_files[caller] = files++).status();
    };
    STOA_ASSIGN_OR_RETURN(const double rate, Measure(create));
    for (int caller = 0; caller < callers_; ++caller) {
      const int64_t file = last_files[caller];
      STOA_ASSIGN_OR_RETURN(const Path path, PathOf(folders[caller], file));
      STOA_ASSIGN_OR_RETURN(const std::string content, files_.Read(path));
      if (content != Content(file)) {
        return absl::DataLossError("a file reads back otherwise");
      }
    }
    return rate;
  }

 private:
  // The files are dealt to the folders in turn.
  std::string FolderOf(int64_t file) const {
    return absl::StrCat("of-", dataset_.value_bytes, "-", file % folders_);
  }

  static absl::StatusOr<Path> PathOf(absl::string_view folder, int64_t file) {
    return Path::Parse(absl::StrCat(folder, "/file-", 1'000'000'000 + file));
  }

  absl::string_view Content(int64_t file) const {
    Random random(file);
    return contents_.Pick(random);
  }

  absl::Status MakeFolder(absl::string_view name) const {
    STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(name));
    return files_.MakeFolder(path).status();
  }

  // Returns its checksum.
  absl::StatusOr<uint32_t> Create(absl::string_view folder,
                                  int64_t file) const {
    STOA_ASSIGN_OR_RETURN(const Path path, PathOf(folder, file));
    STOA_ASSIGN_OR_RETURN(
        const fsstore::Written written,
        files_.Write(path, Content(file), {.must_be_new = true}));
    return written.info.crc32;
  }

  absl::Status Verify(const Info& info, int64_t file) const {
    if (file < dataset_.records && info.size == dataset_.value_bytes &&
        info.crc32 == checksums_[file]) {
      return absl::OkStatus();
    }
    return absl::DataLossError("a file is not the one that was written");
  }

  absl::Status List(int64_t folder) const {
    STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(FolderOf(folder)));
    STOA_ASSIGN_OR_RETURN(const fsstore::PageOf<Info> page,
                          files_.List(path, {.limit = kFolderFiles}));
    int64_t file = folder;
    for (const Info& info : page.items) {
      STOA_RETURN_IF_ERROR(Verify(info, file));
      file += folders_;
    }
    return file < dataset_.records ? absl::DataLossError("a listing is short")
                                   : absl::OkStatus();
  }

  // The store checks the bytes against the checksum that Verify sees.
  absl::Status Download(const Path& path, int64_t file) const {
    STOA_ASSIGN_OR_RETURN(const auto download, files_.StartDownload(path));
    for (int64_t left = dataset_.value_bytes; left > 0;) {
      STOA_ASSIGN_OR_RETURN(const absl::string_view piece, download->Next());
      if (piece.empty()) return absl::DataLossError("a file is short");
      left -= std::ssize(piece);
    }
    return Verify(download->info(), file);
  }

  absl::Status InParallel(absl::FunctionRef<absl::Status(int)> work) const {
    std::vector<std::future<absl::Status>> shares(callers_);
    for (int caller = 0; caller < callers_; ++caller) {
      shares[caller] = std::async(std::launch::async, work, caller);
    }
    absl::Status status;
    for (auto& share : shares) status.Update(share.get());
    return status;
  }

  // Returns the calls a second. Each caller makes at least one.
  absl::StatusOr<double> Measure(
      absl::FunctionRef<absl::Status(int, Random&)> call) const {
    std::atomic<int64_t> left = dataset_.records - callers_;
    std::atomic<int64_t> calls = 0;
    const auto seconds = [start_ns = NowNanos()] {
      return static_cast<double>(NowNanos() - start_ns) / 1e9;
    };
    STOA_RETURN_IF_ERROR(InParallel([&](int caller) {
      Random random(round_.seed, caller);
      do {
        STOA_RETURN_IF_ERROR(call(caller, random));
        ++calls;
      } while (round_.seconds > 0 ? seconds() < round_.seconds : left-- > 0);
      return absl::OkStatus();
    }));
    return static_cast<double>(calls) / seconds();
  }

  const fsstore::Files& files_;
  const absl::string_view workload_;
  const Dataset dataset_;
  const Round round_;
  std::vector<uint32_t>& checksums_;
  const int callers_ = round_.callers.threads;
  const int64_t folders_ = (dataset_.records + kFolderFiles - 1) / kFolderFiles;
  const Values contents_{dataset_.value_bytes};
};

class FileDriver {
 public:
  explicit FileDriver(Database database) : database_(std::move(database)) {}

  absl::StatusOr<double> Answer(const Request& request) {
    const bool makes_files = MakesFiles(request.workload);
    if (makes_files && request.step == Request::Step::kLoad) {
      files_.reset();
      checksums_.clear();
      STOA_RETURN_IF_ERROR(ForEachTable([](Admin& admin, const auto& table) {
        return admin.TruncateTable(table);
      }));
    }
    if (!files_) {
      STOA_ASSIGN_OR_RETURN(const auto store,
                            fsstore::FileStore::Open(database_));
      STOA_ASSIGN_OR_RETURN(files_, store.As("loadgen"));
    }
    auto& checksums = checksums_[request.workload.dataset.value_bytes];
    FileJob job(*files_, request, checksums);
    if (request.step == Request::Step::kRun) {
      return makes_files ? job.Write() : job.Read();
    }
    if (request.step == Request::Step::kSettle) {
      STOA_RETURN_IF_ERROR(ForEachTable([](Admin& admin, const auto& table) {
        return admin.Compact(table, Compaction::kMajor);
      }));
    } else if (!makes_files && checksums.empty()) {
      STOA_RETURN_IF_ERROR(job.Load());
    }
    return 0;
  }

 private:
  absl::Status ForEachTable(
      absl::FunctionRef<absl::Status(Admin&, const std::string&)> visit) const {
    STOA_ASSIGN_OR_RETURN(const auto tables, database_.admin().ListTables());
    for (const std::string& table : tables) {
      if (!absl::StartsWith(table, "fsstore")) continue;
      STOA_RETURN_IF_ERROR(visit(database_.admin(), table));
    }
    return absl::OkStatus();
  }

  const Database database_;
  std::optional<fsstore::Files> files_;
  std::map<int, std::vector<uint32_t>> checksums_;  // By the files' size.
};

absl::Status Drive(const apps::DatabaseOptions& db, const std::string& pipe) {
  STOA_ASSIGN_OR_RETURN(Database database,
                        apps::OpenDatabase(db, apps::Access::kWrite));
  // It empties the store, which must therefore be its own.
  STOA_ASSIGN_OR_RETURN(const auto tables, database.admin().ListTables());
  if (!tables.empty()) {
    return absl::FailedPreconditionError(
        "the file workloads need a database that has no tables");
  }
  FileDriver driver(std::move(database));
  return AnswerRequests(pipe, kFileWorkloads, [&](const Request& request) {
    return driver.Answer(request);
  });
}

}  // namespace

void AddDriveFilesCommand(apps::Command& program) {
  apps::Command command = program.AddCommand(
      "drive-files", "Started by compare: drives Stoa's side through fsstore");
  auto& db = command.Own<apps::DatabaseOptions>();
  auto& requests = command.Own<std::string>();
  db.AddTo(command);
  AddRequestsOption(command, requests);
  command.OnRun([&db, &requests] { return Drive(db, requests); });
}

}  // namespace stoa::loadgen
