#include "stoa/mutation.h"

#include <algorithm>

#include "db/base/check.h"

namespace stoa {

RowMutation&& RowMutation::Set(std::string family, std::string qualifier,
                               std::string value, Timestamp timestamp) {
  return Add(Edit{Edit::Kind::kPut, std::move(family), std::move(qualifier),
                  std::move(value), timestamp});
}

RowMutation&& RowMutation::Increment(std::string family, std::string qualifier,
                                     int64_t amount) {
  return Add(Edit{Edit::Kind::kIncrement, std::move(family),
                  std::move(qualifier), EncodeInt64(amount)});
}

RowMutation&& RowMutation::Append(std::string family, std::string qualifier,
                                  std::string suffix) {
  return Add(Edit{Edit::Kind::kAppend, std::move(family), std::move(qualifier),
                  std::move(suffix)});
}

RowMutation&& RowMutation::ExpireAfter(absl::Duration ttl) {
  STOA_CHECK(!edits_.empty());
  edits_.back().ttl_ms = std::max<int64_t>(absl::ToInt64Milliseconds(ttl), 1);
  return std::move(*this);
}

RowMutation&& RowMutation::DeleteVersion(std::string family,
                                         std::string qualifier,
                                         Timestamp exactly) {
  return Add(Edit{Edit::Kind::kDeleteVersion, std::move(family),
                  std::move(qualifier), "", exactly});
}

RowMutation&& RowMutation::DeleteColumn(std::string family,
                                        std::string qualifier,
                                        Timestamp up_to) {
  return Add(Edit{Edit::Kind::kDeleteColumn, std::move(family),
                  std::move(qualifier), "", up_to});
}

RowMutation&& RowMutation::DeleteFamilyVersion(std::string family,
                                               Timestamp exactly) {
  return Add(Edit{Edit::Kind::kDeleteFamilyVersion, std::move(family), "", "",
                  exactly});
}

RowMutation&& RowMutation::DeleteFamily(std::string family, Timestamp up_to) {
  return Add(Edit{Edit::Kind::kDeleteFamily, std::move(family), "", "", up_to});
}

RowMutation&& RowMutation::DeleteRow(Timestamp up_to) {
  return Add(Edit{Edit::Kind::kDeleteRow, "", "", "", up_to});
}

RowMutation&& RowMutation::If(std::string value, CompareOp op,
                              std::string family, std::string qualifier) {
  return Add(
      Condition{std::move(value), op, std::move(family), std::move(qualifier)});
}

RowMutation&& RowMutation::IfEquals(std::string family, std::string qualifier,
                                    std::string value) {
  return If(std::move(value), CompareOp::kEqual, std::move(family),
            std::move(qualifier));
}

RowMutation&& RowMutation::IfAbsent(std::string family, std::string qualifier) {
  return If("", CompareOp::kEqual, std::move(family), std::move(qualifier));
}

RowMutation&& RowMutation::IfPresent(std::string family,
                                     std::string qualifier) {
  return If("", CompareOp::kNotEqual, std::move(family), std::move(qualifier));
}

RowMutation&& RowMutation::IfMatches(Filter filter) {
  return Add(Condition{.filter = std::move(filter)});
}

RowMutation&& RowMutation::Add(Edit edit) {
  edits_.push_back(std::move(edit));
  return std::move(*this);
}

RowMutation&& RowMutation::Add(Condition condition) {
  conditions_.push_back(std::move(condition));
  return std::move(*this);
}

int64_t RowMutation::ByteSize() const {
  const size_t per_cell =
      Cell::kHeaderBytes + CellKey::kFixedBytes + row_.size();
  size_t size = 0;
  for (const Edit& edit : edits_) {
    size += per_cell + edit.family.size() + edit.qualifier.size() +
            edit.value.size();
  }
  for (const Condition& condition : conditions_) {
    size += per_cell + condition.family.size() + condition.qualifier.size() +
            condition.value.size();
  }
  return static_cast<int64_t>(size);
}

}  // namespace stoa
