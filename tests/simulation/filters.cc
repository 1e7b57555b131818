#include "tests/simulation/filters.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "db/base/check.h"
#include "stoa/bytes.h"
#include "tests/simulation/comparisons.h"

namespace stoa::simulation {
namespace {

using Key = const std::string&;

// A filter that judges each cell by itself.
struct Test {
  Filter filter;
  std::function<bool(Key row, const Put& cell)> passes;
};

// Any other filter.
struct Stage {
  Filter filter;
  Sieve sieve;
};

bool Within(const Interval& range, Key key) {
  return (range.start.empty() || key > range.start ||
          (key == range.start && range.include_start)) &&
         (range.stop.empty() || key < range.stop ||
          (key == range.stop && range.include_stop));
}

Sieve EachRow(std::function<void(Key row, Puts& cells)> change) {
  return [change = std::move(change)](Results& rows) {
    for (ResultRow& row : rows) change(row.key, row.cells);
  };
}

// As in HBase, a filter is shown one version more than the read takes.
Puts VersionsShown(Puts included, const Put& column, int versions) {
  std::erase_if(included,
                [&](const Put& put) { return !put.SameColumn(column); });
  if (std::ssize(included) > versions) included.resize(versions + 1);
  return included;
}

Stage AsStage(const Test& test) {
  return {test.filter, EachRow([test](Key row, Puts& cells) {
            std::erase_if(
                cells, [&](const Put& put) { return !test.passes(row, put); });
          })};
}

class FilterMaker {
 public:
  FilterMaker(Generator& generator, const ModelTable& table, bool whole_rows)
      : generator_(generator),
        random_(generator.random()),
        table_(table),
        whole_rows_(whole_rows) {}

  Test AnyTest(int depth) {
    if (depth > 0 && random_.OneIn(3)) return List(depth);
    if (random_.OneIn(3)) return RowTest();
    return random_.OneIn(2) ? ColumnTest() : CellTest();
  }

  // A test, and then a filter that counts or changes the cells that it passes.
  Stage Chain() {
    Stage second = random_.OneIn(2) ? Counting() : Transforming();
    if (random_.OneIn(2)) return second;
    const Stage first = AsStage(AnyTest(1));
    return {Filter::All({first.filter, second.filter}), [=](Results& rows) {
              first.sieve(rows);
              second.sieve(rows);
            }};
  }

  Stage WholeRows(int versions) {
    if (random_.OneIn(2)) return SingleColumn(versions);
    if (random_.OneIn(2)) return DependentColumn(versions);
    const Test test = ColumnTest();
    return {Filter::Skip(test.filter), EachRow([=](Key row, Puts& cells) {
              const auto passes = std::bind_front(test.passes, row);
              if (!std::ranges::all_of(cells, passes)) cells.clear();
            })};
  }

  Stage ColumnCount() {
    const size_t limit = random_.Between(1, 4);
    return {Filter::ColumnCountGet(static_cast<int>(limit)),
            [=](Results& rows) {
              for (size_t i = 0; i < rows.size(); ++i) {
                KeepVersions(1, rows[i].cells);
                if (rows[i].cells.size() <= limit) continue;
                rows[i].cells.resize(limit);
                rows.resize(i + 1);
              }
            }};
  }

  Stage EndingScan(bool reverse) {
    if (random_.OneIn(3)) return WhileColumnsMatch();
    Test test = RowsBy(Compare(generator_.Bound()));
    Filter filter = Filter::WhileMatch(test.filter);
    if (random_.OneIn(2)) {
      const std::string last = generator_.Bound();
      filter = Filter::InclusiveStop(last);
      test.passes = [=](Key row, const Put&) {
        return reverse ? row >= last : row <= last;
      };
    }
    return {filter, [test](Results& rows) {
              const auto passes = [&](const ResultRow& row) {
                return test.passes(row.key, {});
              };
              rows.erase(std::ranges::find_if_not(rows, passes), rows.end());
            }};
  }

  Stage Page() {
    const size_t count = random_.Between(1, 5);
    return {Filter::Page(static_cast<int64_t>(count)),
            [=](Results& rows) { rows.resize(std::min(rows.size(), count)); }};
  }

 private:
  Comparison Compare(Key bytes) { return NewComparison(random_, bytes); }

  Stage SingleColumn(int versions) {
    const Put target = generator_.SomePut(table_);
    const Comparison holds = Compare(target.value);
    const SingleColumnOptions options{random_.OneIn(2), random_.OneIn(2)};
    const bool exclude = random_.OneIn(2);
    const auto make =
        exclude ? Filter::SingleColumnValueExclude : Filter::SingleColumnValue;
    return {make(target.family, target.qualifier, holds.op, holds.comparator,
                 options),
            EachRow([=](Key, Puts& cells) {
              const Puts tested = VersionsShown(
                  cells, target, options.latest_version_only ? 0 : versions);
              if (tested.empty()
                      ? options.drop_if_missing
                      : std::ranges::none_of(tested, holds, &Put::value)) {
                cells.clear();
              }
              if (!exclude) return;
              std::erase_if(cells, std::bind_front(&Put::SameColumn, target));
            })};
  }

  Stage DependentColumn(int versions) {
    const Put target = generator_.SomePut(table_);
    const Comparison holds = Compare(target.value);
    const bool compares = random_.OneIn(2);
    const bool drop = random_.OneIn(2);
    return {
        compares
            ? Filter::DependentColumn(target.family, target.qualifier, holds.op,
                                      holds.comparator, {drop})
            : Filter::DependentColumn(target.family, target.qualifier, {drop}),
        EachRow([=](Key, Puts& cells) {
          std::erase_if(cells, [&](const Put& put) {
            return compares && put.SameColumn(target) && !holds(put.value);
          });
          const Puts references =
              VersionsShown(cells, target, drop ? kAllVersions : versions);
          KeepVersions(versions, cells);
          std::erase_if(cells, [&](const Put& put) {
            return (drop && put.SameColumn(target)) ||
                   std::ranges::count(references, put.timestamp,
                                      &Put::timestamp) == 0;
          });
        })};
  }

  Stage WhileColumnsMatch() {
    const Test test = ColumnTest();
    return {Filter::WhileMatch(test.filter), [=](Results& rows) {
              for (size_t i = 0; i < rows.size(); ++i) {
                Puts& cells = rows[i].cells;
                const auto refused = std::ranges::find_if_not(
                    cells, std::bind_front(test.passes, rows[i].key));
                if (refused == cells.end()) continue;
                cells.erase(refused, cells.end());
                rows.resize(i + 1);
              }
            }};
  }

  Interval Between(std::string start, std::string stop) {
    if (!stop.empty() && stop < start) start.swap(stop);
    if (start == stop) return {start, stop, true, true};
    return {start, stop, random_.OneIn(2), random_.OneIn(2)};
  }

  Test List(int depth) {
    std::vector<Test> tests;
    std::vector<Filter> filters;
    for (int i = random_.Between(2, 3); i > 0; --i) {
      filters.push_back(tests.emplace_back(AnyTest(depth - 1)).filter);
    }
    const bool all = random_.OneIn(2);
    return {all ? Filter::All(filters) : Filter::Any(filters),
            [=](Key row, const Put& cell) {
              const auto passed = std::ranges::count_if(
                  tests,
                  [&](const Test& test) { return test.passes(row, cell); });
              return all ? passed == std::ssize(tests) : passed > 0;
            }};
  }

  static Test RowsBy(const Comparison& holds) {
    return {Filter::Row(holds.op, holds.comparator),
            [=](Key row, const Put&) { return holds(row); }};
  }

  Test RowTest() {
    const std::string key = generator_.Bound();
    if (whole_rows_ && random_.OneIn(10)) {
      // SampleRows has the chances in between.
      const bool all = random_.OneIn(2);
      return {Filter::RandomRow(all ? 1 : 0),
              [=](Key, const Put&) { return all; }};
    }
    switch (random_.Below(4)) {
      case 0:
        return RowsBy(Compare(key));
      case 1: {
        const std::string prefix = key.substr(0, random_.Between(1, 2));
        return {Filter::Prefix(prefix),
                [=](Key row, const Put&) { return row.starts_with(prefix); }};
      }
      case 2: {
        std::vector<Interval> ranges = {Between(key, generator_.Bound())};
        const std::string other = generator_.Bound();
        ranges.push_back(Between(other, generator_.Bound()));
        return {Filter::MultiRowRange(ranges), [=](Key row, const Put&) {
                  return Within(ranges[0], row) || Within(ranges[1], row);
                }};
      }
      default: {
        const std::string pattern = {'?', key.back()};
        return {Filter::FuzzyRow({{pattern, "10"}}), [=](Key row, const Put&) {
                  return row.size() > 1 && row[1] == pattern[1];
                }};
      }
    }
  }

  Test ColumnTest() {
    const std::string one = generator_.Qualifier();
    const std::string other = generator_.Qualifier();
    switch (random_.Below(5)) {
      case 0: {
        const Comparison holds = Compare(generator_.Family(table_));
        return {Filter::Family(holds.op, holds.comparator),
                [=](Key, const Put& cell) { return holds(cell.family); }};
      }
      case 1: {
        const Comparison holds = Compare(one);
        return {Filter::Qualifier(holds.op, holds.comparator),
                [=](Key, const Put& cell) { return holds(cell.qualifier); }};
      }
      case 2:
        return {Filter::ColumnPrefix(one), [=](Key, const Put& cell) {
                  return cell.qualifier.starts_with(one);
                }};
      case 3:
        return {Filter::MultipleColumnPrefix({one + "a", other + "b"}),
                [=](Key, const Put& cell) {
                  return cell.qualifier.starts_with(one + "a") ||
                         cell.qualifier.starts_with(other + "b");
                }};
      default: {
        const Interval range = Between(one, other);
        return {Filter::ColumnRange(range), [=](Key, const Put& cell) {
                  return Within(range, cell.qualifier);
                }};
      }
    }
  }

  Test CellTest() {
    const Put target = generator_.SomePut(table_);
    const Comparison holds = Compare(target.value);
    switch (random_.Below(3)) {
      case 0:
        return {Filter::Value(holds.op, holds.comparator),
                [=](Key, const Put& cell) { return holds(cell.value); }};
      case 1:
        return {Filter::ColumnValue(target.family, target.qualifier, holds.op,
                                    holds.comparator),
                [=](Key, const Put& cell) {
                  return cell.SameColumn(target) && holds(cell.value);
                }};
      default: {
        const std::vector<Timestamp> times = {
            target.timestamp, generator_.SomePut(table_).timestamp};
        return {Filter::Timestamps(times), [=](Key, const Put& cell) {
                  return std::ranges::count(times, cell.timestamp) > 0;
                }};
      }
    }
  }

  Stage Counting() {
    const int limit = random_.Between(1, 3);
    const int offset = random_.Below(3);
    const std::string first = generator_.Qualifier();
    switch (random_.Below(3)) {
      case 0:
        return {Filter::FirstKeyOnly(), Window("", 0, 1)};
      case 1:
        return {Filter::ColumnPagination(limit, first),
                Window(first, 0, limit)};
      default:
        return {Filter::ColumnPagination(limit, offset),
                Window("", offset, limit)};
    }
  }

  static Sieve Window(Key first, int offset, int limit) {
    return EachRow([=](Key, Puts& cells) {
      KeepVersions(1, cells);
      const auto reached = [&](Key name) { return name >= first; };
      cells.erase(cells.begin(),
                  std::ranges::find_if(cells, reached, &Put::qualifier));
      const int size = static_cast<int>(cells.size());
      cells = Puts(cells.begin() + std::min(size, offset),
                   cells.begin() + std::min(size, offset + limit));
    });
  }

  Stage Transforming() {
    const bool length = random_.OneIn(2);
    return {length ? Filter::KeyAndLength() : Filter::KeyOnly(),
            EachRow([=](Key, Puts& cells) {
              for (Put& cell : cells) {
                const size_t size = std::exchange(cell.value, "").size();
                if (length) AppendBigEndian<uint32_t>(size, cell.value);
              }
            })};
  }

  Generator& generator_;
  Random& random_;
  const ModelTable& table_;
  const bool whole_rows_;  // Whether the read lets a filter judge them.
};

}  // namespace

void AddFilter(Generator& generator, const ModelTable& table,
               FilterChoice choice, Query& query) {
  const bool whole_rows = query.spec.cells_per_piece == 0;
  FilterMaker maker(generator, table, whole_rows);
  const int roll = generator.random().Below(10);
  Stage stage;
  if (roll < 2) {
    stage = maker.Chain();
  } else if (roll < 4 && whole_rows) {
    stage = maker.WholeRows(query.spec.versions);
  } else if (roll == 4 && whole_rows && choice.ends_scan) {
    stage = maker.EndingScan(query.spec.reverse);
  } else if (roll == 5 && whole_rows && choice.counts_rows) {
    stage = maker.Page();
  } else if (roll == 6 && (choice.one_row || choice.counts_rows)) {
    stage = maker.ColumnCount();
  } else {
    stage = AsStage(maker.AnyTest(2));
  }
  if (generator.random().OneIn(3)) {
    const absl::StatusOr<Filter> parsed =
        Filter::Parse(stage.filter.ToString());
    STOA_CHECK(parsed.ok());
    stage.filter = *parsed;
  }
  query.spec.filter = std::move(stage.filter);
  query.sieve = std::move(stage.sieve);
}

}  // namespace stoa::simulation
