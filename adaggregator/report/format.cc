#include "adaggregator/report/format.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <nlohmann/json.hpp>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/types/span.h"
#include "adaggregator/text.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kPieceBytes = 64 << 10;
// One long name does not push every line's numbers off the screen.
constexpr int kMaxCampaignColumns = 40;

// In the order of their enumerators.
constexpr std::array kFormatWords = {"table", "csv", "json"};
constexpr std::array kStepWords = {"hour", "day", "total"};
constexpr std::array kRankWords = {"impressions", "clicks"};

template <typename Enum>
absl::Status ParseWord(absl::string_view text,
                       absl::Span<const char* const> words, Enum& value) {
  for (size_t i = 0; i < words.size(); ++i) {
    if (!absl::EqualsIgnoreCase(text, words[i])) continue;
    value = static_cast<Enum>(i);
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("expected one of " +
                                    absl::StrJoin(words, ", "));
}

std::string StepName(Step step) { return kStepWords[static_cast<int>(step)]; }

Json TimeOrNull(std::optional<int64_t> time, const Calendar& calendar) {
  return time ? Json(calendar.TimeText(*time)) : Json();
}

void AppendFixed(double number, int decimals, std::string& text) {
  char digits[32];  // A quotient of two counters, in percent.
  text.append(digits, std::to_chars(digits, std::end(digits), number,
                                    std::chars_format::fixed, decimals)
                          .ptr);
}

void AppendRate(const Counts& counts, absl::string_view otherwise,
                std::string& text) {
  if (const std::optional<double> rate = counts.ClickRate()) {
    AppendFixed(*rate, 6, text);
  } else {
    absl::StrAppend(&text, otherwise);
  }
}

// Each method appends to `text`.
class Layout {
 public:
  virtual ~Layout() = default;

  virtual void Begin(const Report& report, std::string& text) = 0;
  // What starts each of the campaign's rows.
  virtual std::string Lead(absl::string_view campaign) const = 0;
  // The rest of a row. A total has no `label`.
  virtual void Finish(absl::string_view label, const Counts& counts,
                      std::string& text) const = 0;
  virtual absl::string_view Separator() const { return ""; }
  virtual void End(const Report& report, std::string& text) const = 0;
};

class TableLayout : public Layout {
 public:
  void Begin(const Report& report, std::string& text) override {
    report.Preview([this](absl::string_view campaign) {
      campaign_columns_ = std::clamp(DisplayWidth(Displayable(campaign)),
                                     campaign_columns_, kMaxCampaignColumns);
    });
    const Query& query = report.query();
    std::string sample;
    query.calendar.AppendLabel(0, query.by, sample);
    label_columns_ = std::ssize(sample);
    text += Lead("campaign");
    AppendCells(StepName(query.by), "impressions", "clicks", "ctr", text);
  }

  std::string Lead(absl::string_view campaign) const override {
    std::string name = campaign.empty() ? "(all)" : Displayable(campaign);
    return name.append(std::max(0, campaign_columns_ - DisplayWidth(name)),
                       ' ');
  }

  void Finish(absl::string_view label, const Counts& counts,
              std::string& text) const override {
    std::string percent;
    const std::optional<double> rate = counts.ClickRate();
    if (rate) AppendFixed(100 * *rate, 2, percent);
    percent += rate ? '%' : '-';
    AppendCells(label, counts.impressions, counts.clicks, percent, text);
  }

  void End(const Report& report, std::string& text) const override {
    text += Lead("total");
    Finish("", report.total(), text);
    std::string summary =
        report.completeness().Summary(report.query().calendar);
    summary.front() = absl::ascii_toupper(summary.front());
    absl::StrAppend(&text, "\n", summary, ".\n");
  }

 private:
  void AppendCells(absl::string_view label, const absl::AlphaNum& impressions,
                   const absl::AlphaNum& clicks, absl::string_view rate,
                   std::string& text) const {
    if (label_columns_ > 0) {
      absl::StrAppendFormat(&text, "  %-*s", label_columns_, label);
    }
    absl::StrAppendFormat(&text, "  %12s  %10s  %7s\n", impressions.Piece(),
                          clicks.Piece(), rate);
  }

  int campaign_columns_ = DisplayWidth("campaign");
  int label_columns_ = 0;
};

class CsvLayout : public Layout {
 public:
  void Begin(const Report& report, std::string& text) override {
    const Step by = report.query().by;
    absl::StrAppend(&text, "campaign,",
                    by == Step::kTotal ? "" : StepName(by) + ",",
                    "impressions,clicks,ctr\n");
  }

  std::string Lead(absl::string_view campaign) const override {
    return SpreadsheetCell(campaign) + ",";
  }

  void Finish(absl::string_view label, const Counts& counts,
              std::string& text) const override {
    absl::StrAppend(&text, label, label.empty() ? "" : ",", counts.impressions,
                    ",", counts.clicks, ",");
    AppendRate(counts, "", text);
    text += '\n';
  }

  void End(const Report& /*report*/, std::string& /*text*/) const override {}
};

class JsonLayout : public Layout {
 public:
  void Begin(const Report& report, std::string& text) override {
    const Query& query = report.query();
    step_name_ = StepName(query.by);
    text += JsonText(
        {{"by", step_name_},
         {"time_zone", query.time_zone.value_or("UTC")},
         {"from", TimeOrNull(query.from, query.calendar)},
         {"to", TimeOrNull(query.to, query.calendar)},
         {"completeness", ToJson(report.completeness(), query.calendar)}});
    text.back() = ',';
    text += R"("rows":[)";
  }

  std::string Lead(absl::string_view campaign) const override {
    return absl::StrCat(
        "\n{\"campaign\":",
        campaign.empty() ? "null" : JsonText(std::string(campaign)), ",");
  }

  void Finish(absl::string_view label, const Counts& counts,
              std::string& text) const override {
    if (!label.empty()) {
      absl::StrAppend(&text, "\"", step_name_, "\":\"", label, "\",");
    }
    absl::StrAppend(&text, R"("impressions":)", counts.impressions,
                    R"(,"clicks":)", counts.clicks, R"(,"ctr":)");
    AppendRate(counts, "null", text);
    text += '}';
  }

  absl::string_view Separator() const override { return ","; }

  void End(const Report& report, std::string& text) const override {
    text += "\n],\"total\":{";
    Finish("", report.total(), text);
    text += "}\n";
  }

 private:
  std::string step_name_;
};

std::unique_ptr<Layout> MakeLayout(ReportFormat format) {
  if (format == ReportFormat::kCsv) return std::make_unique<CsvLayout>();
  if (format == ReportFormat::kJson) return std::make_unique<JsonLayout>();
  return std::make_unique<TableLayout>();
}

class Pieces {
 public:
  Pieces(Report report, ReportFormat format)
      : report_(std::move(report)), layout_(MakeLayout(format)) {
    layout_->Begin(report_, text_);
  }

  absl::StatusOr<std::string> operator()() {
    while (!ended_ && text_.size() < kPieceBytes) {
      STOA_ASSIGN_OR_RETURN(const std::optional<ReportRow> row, report_.Next());
      ended_ = !row;
      ended_ ? layout_->End(report_, text_) : Append(*row);
    }
    return std::exchange(text_, {});
  }

 private:
  void Append(const ReportRow& row) {
    if (campaign_) absl::StrAppend(&text_, layout_->Separator());
    if (!campaign_ || *campaign_ != row.campaign) {
      campaign_.emplace(row.campaign);
      lead_ = layout_->Lead(row.campaign);
    }
    text_ += lead_;
    label_.clear();
    report_.query().calendar.AppendLabel(row.start, report_.query().by, label_);
    layout_->Finish(label_, row.counts, text_);
  }

  Report report_;
  std::unique_ptr<Layout> layout_;
  std::string text_;
  bool ended_ = false;
  std::optional<std::string> campaign_;  // Of the last row.
  std::string lead_;
  std::string label_;
};

// Some spreadsheets take the full-width signs for the plain ones.
bool LooksLikeFormula(absl::string_view text) {
  const std::string plain = CanonicalWord(
      text.substr(std::min(text.find_first_not_of('\''), text.size())));
  if (plain.empty() || !absl::StrContains("=+-@", plain.front())) return false;
  const bool negative_number =
      plain.size() > 1 && plain.front() == '-' &&
      std::all_of(plain.begin() + 1, plain.end(), absl::ascii_isdigit);
  return !negative_number;
}

}  // namespace

absl::Status ParseValue(absl::string_view text, ReportFormat& format) {
  return ParseWord(text, kFormatWords, format);
}

absl::Status ParseValue(absl::string_view text, Step& step) {
  return ParseWord(text, kStepWords, step);
}

absl::Status ParseValue(absl::string_view text, Rank& rank) {
  return ParseWord(text, kRankWords, rank);
}

absl::AnyInvocable<absl::StatusOr<std::string>()> FormatReport(
    Report report, ReportFormat format) {
  return Pieces(std::move(report), format);
}

Json ToJson(const Completeness& completeness, const Calendar& calendar) {
  return {{"state", std::string(completeness.StateName())},
          {"summary", completeness.Summary(calendar)},
          {"gaps", completeness.gaps},
          {"lag", completeness.lag},
          {"as_of", TimeOrNull(completeness.as_of, calendar)},
          {"newest_event", TimeOrNull(completeness.newest_event, calendar)},
          {"rejected", completeness.rejected}};
}

std::string JsonText(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/true,
                   Json::error_handler_t::replace);
}

std::string SpreadsheetCell(absl::string_view text) {
  std::string cell = absl::StrCat(LooksLikeFormula(text) ? "'" : "", text);
  if (cell.find_first_of("\",;\t\r\n") == cell.npos) return cell;
  return absl::StrCat("\"", absl::StrReplaceAll(cell, {{"\"", "\"\""}}), "\"");
}

}  // namespace stoa::ads
