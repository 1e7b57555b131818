#include "adaggregator/report/calendar.h"

#include <cstdlib>
#include <limits>

namespace stoa::ads {
namespace {

// absl::FormatTime would take most of a report's time.
void AppendTwoDigits(int64_t number, std::string& text) {
  text += static_cast<char>('0' + number / 10);
  text += static_cast<char>('0' + number % 10);
}

void AppendField(char separator, int64_t number, std::string& text) {
  text += separator;
  AppendTwoDigits(number, text);
}

}  // namespace

absl::CivilDay Calendar::DayOf(int64_t time) const {
  return absl::ToCivilDay(absl::FromUnixSeconds(time), zone_);
}

int64_t Calendar::StartOf(absl::CivilDay day) const {
  return absl::ToUnixSeconds(absl::FromCivil(day, zone_));
}

Span Calendar::PeriodOf(int64_t hour, Step step) const {
  if (step == Step::kHour) return {hour, hour + kHourSeconds};
  if (step == Step::kTotal) return {hour, std::numeric_limits<int64_t>::max()};
  absl::CivilDay day = DayOf(hour);
  // Clocks have gone back across midnight; a day that has begun goes on.
  if (StartOf(day + 1) <= hour) ++day;
  return {StartOf(day), StartOf(day + 1)};
}

std::optional<int64_t> Calendar::FirstCut(Span span) const {
  for (int64_t time = span.from; time < span.to;) {
    const absl::Time instant = absl::FromUnixSeconds(time);
    if ((zone_.At(instant).offset + hour_offset_) % kHourSeconds != 0) {
      return time;
    }
    // Newfoundland's clocks used to go back from 00:01 to the day before.
    const bool mid_hour = (time - hour_offset_) % kHourSeconds != 0;
    if (mid_hour && DayOf(time) != DayOf(time - 1)) return time;
    absl::TimeZone::CivilTransition change;
    if (!zone_.NextTransition(instant, &change)) break;
    time = absl::ToUnixSeconds(zone_.At(change.to).trans);
  }
  return std::nullopt;
}

std::string Calendar::TimeText(int64_t time) const {
  std::string text;
  AppendLabel(time, Step::kHour, text);
  return text;
}

void Calendar::AppendLabel(int64_t start, Step step, std::string& text) const {
  if (step == Step::kTotal) return;
  const absl::TimeZone::CivilInfo local =
      zone_.At(absl::FromUnixSeconds(start));
  AppendTwoDigits(local.cs.year() / 100, text);
  AppendTwoDigits(local.cs.year() % 100, text);
  AppendField('-', local.cs.month(), text);
  AppendField('-', local.cs.day(), text);
  if (step == Step::kDay) return;
  AppendField('T', local.cs.hour(), text);
  AppendField(':', local.cs.minute(), text);
  AppendField(':', local.cs.second(), text);
  if (local.offset == 0 && zone_ == absl::UTCTimeZone()) {
    text += 'Z';
    return;
  }
  const int minutes = std::abs(local.offset) / 60;
  AppendField(local.offset < 0 ? '-' : '+', minutes / 60, text);
  AppendField(':', minutes % 60, text);
}

}  // namespace stoa::ads
