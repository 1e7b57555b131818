#include "fsstore/store/write.h"

#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "fsstore/store/names.h"
#include "fsstore/store/rows.h"

namespace stoa::fsstore {
namespace {

// Atomicity ends at a row, so a create has two steps: it writes the node's row,
// which nothing can reach yet, and then links it into its folder if the name is
// still free. The link is the commit point.
//
//   LookUp --free---> CreateRow --> Link --lost--> delete the row, LookUp
//          --taken--> UseExisting
//
// One call is in flight at a time, and its callback keeps the write alive.
class Write : public std::enable_shared_from_this<Write> {
 public:
  Write(const Table& table, WriteRequest request)
      : table_(table), request_(std::move(request)) {}

  std::future<absl::StatusOr<Written>> Start() {
    std::future<absl::StatusOr<Written>> future = result_.get_future();
    absl::StatusOr<std::string> key = NameKey(request_.name);
    absl::Status valid = key.status();
    valid.Update(CheckFileSize(std::ssize(request_.content)));
    if (valid.ok()) {
      key_ = *std::move(key);
      LookUp();
    } else {
      result_.set_value(valid);
    }
    return future;
  }

 private:
  using Reply = absl::StatusOr<std::optional<Row>>;
  using Outcome = absl::StatusOr<WriteResult>;

  void LookUp() {
    Read(request_.folder, rows::LookupCells(key_), &Write::OnLookUp);
  }

  void OnLookUp(const Reply& row) {
    const absl::StatusOr<std::optional<Entry>> found =
        row.ok() ? rows::DecodeLookup(*row, key_) : row.status();
    if (!found.ok()) return result_.set_value(found.status());
    if (!found->has_value()) return CreateRow();
    entry_ = **found;
    UseExisting();
  }

  void UseExisting() {
    if (entry_.type != request_.type) {
      return result_.set_value(TakenByOtherType(entry_.type));
    }
    switch (request_.if_exists) {
      case IfExists::kRefuse:
        return result_.set_value(absl::AlreadyExistsError(absl::StrFormat(
            "a %s with this name exists", TypeName(entry_.type))));
      case IfExists::kKeep:
        if (entry_.type == NodeType::kFolder) return Succeed(Effect::kKept);
        return Read(entry_.id, rows::FileCells(), &Write::Compare);
      case IfExists::kReplace:
        return Mutate(rows::Replace(entry_, request_.attributes,
                                    std::move(request_.content)),
                      &Write::OnReplaced);
    }
  }

  void Compare(const Reply& row) {
    const absl::StatusOr<File> file =
        row.ok() ? rows::DecodeFile(*row) : row.status();
    if (!file.ok()) return result_.set_value(file.status());
    if (file->content == request_.content) return Succeed(Effect::kKept);
    result_.set_value(TakenByOtherContent());
  }

  void OnReplaced(const Outcome& outcome) {
    if (!outcome.ok()) return result_.set_value(outcome.status());
    if (outcome->applied) return Succeed(Effect::kReplaced);
    result_.set_value(absl::AbortedError(
        "it cannot be replaced: its row is gone or has another format"));
  }

  void CreateRow() {
    entry_ = {request_.name, request_.type, NodeId::Random()};
    const Node node{entry_, request_.folder, request_.owner,
                    request_.attributes, absl::Now()};
    // The content is copied: a write that loses the name needs it again.
    Mutate(rows::Create(node, request_.content), &Write::Link);
  }

  void Link(const Outcome& created) {
    if (!created.ok()) return result_.set_value(created.status());
    std::optional<absl::Time> now;
    if (request_.touch_folder) now = absl::Now();
    Mutate(rows::Link(request_.folder, key_, entry_, now), &Write::OnLinked);
  }

  void OnLinked(const Outcome& outcome) {
    // The row stays after an error, because the link may have landed.
    if (!outcome.ok()) return result_.set_value(outcome.status());
    if (outcome->applied) return Succeed(Effect::kCreated);
    Mutate(rows::Delete(entry_.id), &Write::OnDiscarded);
  }

  void OnDiscarded(const Outcome& outcome) {
    if (!outcome.ok()) return result_.set_value(outcome.status());
    LookUp();
  }

  void Succeed(Effect effect) { result_.set_value(Written{entry_, effect}); }

  void Read(NodeId id, CellSpec cells, void (Write::*next)(const Reply&)) {
    table_.GetAsync(id.bytes(), std::move(cells),
                    [self = shared_from_this(), next](const Reply& row) {
                      (*self.*next)(row);
                    });
  }

  void Mutate(RowMutation mutation, void (Write::*next)(const Outcome&)) {
    table_.MutateAsync(std::move(mutation),
                       [self = shared_from_this(), next](
                           const Outcome& outcome) { (*self.*next)(outcome); });
  }

  const Table& table_;
  WriteRequest request_;
  std::string key_;
  Entry entry_;  // The node being created or replaced.
  std::promise<absl::StatusOr<Written>> result_;
};

}  // namespace

std::future<absl::StatusOr<Written>> StartWrite(const Table& table,
                                                WriteRequest request) {
  return std::make_shared<Write>(table, std::move(request))->Start();
}

}  // namespace stoa::fsstore
