#include "db/model/filter/calls.h"

#include <string>
#include <utility>
#include <vector>

namespace stoa::filter {
namespace {

// Reads one argument of type T, or a run of them up to the call's end.
template <typename T>
T Read(Arguments& arguments) {
  if constexpr (std::is_same_v<T, std::string>) {
    return arguments.Bytes();
  } else if constexpr (std::is_same_v<T, int>) {
    return arguments.Int();
  } else if constexpr (std::is_same_v<T, int64_t>) {
    return arguments.Long();
  } else if constexpr (std::is_same_v<T, double>) {
    return arguments.Fraction();
  } else if constexpr (std::is_same_v<T, Interval>) {
    return arguments.Bounds();
  } else if constexpr (std::is_same_v<T, FuzzyKey>) {
    return {arguments.Bytes(), arguments.Bytes()};
  } else {
    T list;
    while (arguments.HasMore()) {
      list.push_back(Read<typename T::value_type>(arguments));
    }
    return list;
  }
}

template <auto kFactory, typename T>
Filter CallWith(Arguments& arguments) {
  return kFactory(Read<T>(arguments));
}

template <auto kFactory>
Filter CallWithComparison(Arguments& arguments) {
  const auto [op, comparator] = arguments.Compare();
  return kFactory(op, comparator);
}

template <auto kFactory>
Filter CallSingleColumn(Arguments& arguments) {
  const std::string family = arguments.Bytes();
  const std::string qualifier = arguments.Bytes();
  const auto [op, comparator] = arguments.Compare();
  SingleColumnOptions options;
  if (arguments.HasMore()) options = {arguments.Flag(), arguments.Flag()};
  return kFactory(family, qualifier, op, comparator, options);
}

Filter CallColumnValue(Arguments& arguments) {
  const std::string family = arguments.Bytes();
  const std::string qualifier = arguments.Bytes();
  const auto [op, comparator] = arguments.Compare();
  return Filter::ColumnValue(family, qualifier, op, comparator);
}

Filter CallDependentColumn(Arguments& arguments) {
  const std::string family = arguments.Bytes();
  const std::string qualifier = arguments.Bytes();
  const DependentColumnOptions options = {arguments.HasMore() &&
                                          arguments.Flag()};
  if (!arguments.HasMore()) {
    return Filter::DependentColumn(family, qualifier, options);
  }
  const auto [op, comparator] = arguments.Compare();
  return Filter::DependentColumn(family, qualifier, op, comparator, options);
}

Filter CallColumnPagination(Arguments& arguments) {
  const int limit = arguments.Int();
  return arguments.NextIsBytes()
             ? Filter::ColumnPagination(limit, arguments.Bytes())
             : Filter::ColumnPagination(limit, arguments.Int());
}

Filter CallKeyOnly(Arguments& arguments) {
  return arguments.HasMore() && arguments.Flag() ? Filter::KeyAndLength()
                                                 : Filter::KeyOnly();
}

Filter CallFirstKeyOnly(Arguments&) { return Filter::FirstKeyOnly(); }

using std::string;
using std::vector;

constexpr std::pair<absl::string_view, Call> kCalls[] = {
    {"ColumnCountGetFilter", CallWith<Filter::ColumnCountGet, int>},
    {"ColumnPaginationFilter", CallColumnPagination},
    {"ColumnPrefixFilter", CallWith<Filter::ColumnPrefix, string>},
    {"ColumnRangeFilter", CallWith<Filter::ColumnRange, Interval>},
    {"ColumnValueFilter", CallColumnValue},
    {"DependentColumnFilter", CallDependentColumn},
    {"FamilyFilter", CallWithComparison<Filter::Family>},
    {"FirstKeyOnlyFilter", CallFirstKeyOnly},
    {"FuzzyRowFilter", CallWith<Filter::FuzzyRow, vector<FuzzyKey>>},
    {"InclusiveStopFilter", CallWith<Filter::InclusiveStop, string>},
    {"KeyOnlyFilter", CallKeyOnly},
    {"MultiRowRangeFilter", CallWith<Filter::MultiRowRange, vector<Interval>>},
    {"MultipleColumnPrefixFilter",
     CallWith<Filter::MultipleColumnPrefix, vector<string>>},
    {"PageFilter", CallWith<Filter::Page, int64_t>},
    {"PrefixFilter", CallWith<Filter::Prefix, string>},
    {"QualifierFilter", CallWithComparison<Filter::Qualifier>},
    {"RandomRowFilter", CallWith<Filter::RandomRow, double>},
    {"RowFilter", CallWithComparison<Filter::Row>},
    {"SingleColumnValueExcludeFilter",
     CallSingleColumn<Filter::SingleColumnValueExclude>},
    {"SingleColumnValueFilter", CallSingleColumn<Filter::SingleColumnValue>},
    {"TimestampsFilter", CallWith<Filter::Timestamps, vector<Timestamp>>},
    {"ValueFilter", CallWithComparison<Filter::Value>},
};

}  // namespace

Call FindCall(absl::string_view name) {
  for (const auto& [known_name, call] : kCalls) {
    if (known_name == name) return call;
  }
  return nullptr;
}

}  // namespace stoa::filter
