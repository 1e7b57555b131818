#include "adaggregator/events/time_parser.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/types/span.h"
#include "adaggregator/text.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

constexpr size_t kMaxTimeBytes = 100;
constexpr int kNoOffset = 1 << 30;
// 1980. From here to kEndOfTime, no two units of an epoch number overlap.
constexpr int64_t kFirstEpochSeconds = 315'532'800;
constexpr absl::Duration kYear = absl::Hours(366 * 24);
// As ns these are times before 2002, and as the ticks of .NET or Windows today.
constexpr int64_t kFirstOf18Digits = 100'000'000'000'000'000;

struct Spelling {
  const char* format;
  int bytes = 0;  // Where nothing separates the numbers, their exact length.
  bool takes_fraction = false;
};

// None has both day and month as numbers before the year, but the dotted one:
// nobody writes that with the month first.
constexpr Spelling kDates[] = {
    {"%Y-%m-%d"}, {"%Y/%m/%d"},     {"%Y.%m.%d"},  {"%Y%m%d", 8},
    {"%d.%m.%Y"}, {"%d %b %Y"},     {"%d-%b-%Y"},  {"%d/%b/%Y"},
    {"%b %d %Y"}, {"%a, %d %b %Y"}, {"%b %d, %Y"}, {"%a, %b %d, %Y"}};
constexpr Spelling kClocks[] = {{"%H:%M:%S", 0, true}, {"%H:%M"},
                                {"%H.%M.%S", 0, true}, {"%H%M%S", 6, true},
                                {"%H%M", 4},           {"%H", 2}};

absl::Status Problem(absl::string_view text) {
  return absl::InvalidArgumentError(text);
}

absl::Status UnknownSpelling() {
  return Problem(
      "is not a time in a spelling that has only one meaning; give "
      "--time-format, such as '%d/%m/%Y %H:%M:%S'");
}

std::tm BlankTime() { return {.tm_mday = 1, .tm_gmtoff = kNoOffset}; }

const char* SkipAny(const char* text, const char* characters) {
  return text + std::strspn(text, characters);
}

const char* SkipDigits(const char* text) {
  while (absl::ascii_isdigit(*text)) ++text;
  return text;
}

bool IsDecimalMark(char c) { return c == '.' || c == ','; }

// The whole part of a number such as 1404165599.401.
std::optional<int64_t> WholePart(absl::string_view text) {
  int64_t number = 0;
  auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc()) return std::nullopt;
  if (rest != text.end() && IsDecimalMark(*rest)) ++rest;
  if (!std::all_of(rest, text.end(), absl::ascii_isdigit)) return std::nullopt;
  return number;
}

// Each Read function returns the rest of the text, or null if it does not fit.
const char* ReadSpelling(const char* text, const Spelling& spelling,
                         std::tm& time) {
  std::tm read = time;
  const char* rest = strptime(text, spelling.format, &read);
  if (rest == nullptr || read.tm_year + 1900 < 1000) return nullptr;
  if (spelling.bytes != 0 && rest - text != spelling.bytes) return nullptr;
  time = read;
  const bool fraction = spelling.takes_fraction && IsDecimalMark(*rest);
  return fraction ? SkipDigits(rest + 1) : rest;
}

const char* ReadAny(const char* text, absl::Span<const Spelling> spellings,
                    std::tm& time) {
  for (const Spelling& spelling : spellings) {
    if (const char* rest = ReadSpelling(text, spelling, time)) return rest;
  }
  return nullptr;
}

bool TakeWord(const char*& text, absl::string_view word) {
  if (!absl::StartsWithIgnoreCase(text, word)) return false;
  text = SkipAny(text + word.size(), " ");
  return true;
}

const char* ReadHalfOfDay(const char* text, std::tm& time) {
  const bool afternoon = TakeWord(text, "PM");
  if (!afternoon && !TakeWord(text, "AM")) return text;
  if (time.tm_hour < 1 || time.tm_hour > 12) return nullptr;
  time.tm_hour = time.tm_hour % 12 + (afternoon ? 12 : 0);
  return text;
}

const char* ReadOffset(const char* text, std::tm& time) {
  if (TakeWord(text, "Z") || TakeWord(text, "UTC") || TakeWord(text, "GMT")) {
    time.tm_gmtoff = 0;
  }
  if (*text != '+' && *text != '-') return text;
  text = strptime(text, "%z", &time);
  if (text == nullptr || std::abs(time.tm_gmtoff) > 18 * kHourSeconds) {
    return nullptr;
  }
  text = SkipAny(text, " ");
  if (time.tm_gmtoff == 0) TakeWord(text, "UTC");
  return text;
}

absl::StatusOr<std::tm> ReadUsualSpelling(const char* text,
                                          bool allow_date_alone) {
  std::tm time = BlankTime();
  text = ReadAny(text, kDates, time);
  if (text == nullptr) return UnknownSpelling();
  if (*text == '\0') {
    if (allow_date_alone) return time;
    return Problem("has no time of day");
  }
  const char* clock = SkipAny(text, "Tt _:,");
  text = clock == text ? nullptr : ReadAny(clock, kClocks, time);
  if (text != nullptr) text = ReadHalfOfDay(SkipAny(text, " "), time);
  if (text != nullptr) text = ReadOffset(text, time);
  if (text == nullptr || *text != '\0') return UnknownSpelling();
  return time;
}

// strptime has no %f, and cannot read a time in two calls. So the fraction's
// digits are found first and taken out.
absl::StatusOr<std::tm> ReadFormat(std::string text,
                                   const std::string& format) {
  std::tm time = BlankTime();
  std::string plain_format = format;
  if (const size_t fraction = format.find("%f"); fraction != format.npos) {
    const std::string before = format.substr(0, fraction);
    if (const char* digits = strptime(text.c_str(), before.c_str(), &time)) {
      text.erase(digits - text.c_str(), SkipDigits(digits) - digits);
    }
    plain_format.erase(fraction, 2);
  }
  const char* rest = strptime(text.c_str(), plain_format.c_str(), &time);
  if (rest == nullptr || *rest != '\0') {
    return Problem(absl::StrCat("does not fit --time-format ", Quoted(format)));
  }
  return time;
}

absl::StatusOr<int64_t> ToSeconds(const std::tm& time, absl::TimeZone zone) {
  // A leap second belongs to the hour that it ends.
  const absl::CivilSecond civil(time.tm_year + 1900, time.tm_mon + 1,
                                time.tm_mday, time.tm_hour, time.tm_min,
                                std::min(time.tm_sec, 59));
  if (civil.day() != time.tm_mday) return Problem("is not in the calendar");
  if (time.tm_gmtoff != kNoOffset) {
    return civil - absl::CivilSecond(1970) - time.tm_gmtoff;
  }
  const absl::TimeZone::TimeInfo local = zone.At(civil);
  if (local.kind == absl::TimeZone::TimeInfo::UNIQUE) {
    return absl::ToUnixSeconds(local.pre);
  }
  return Problem(absl::StrCat(
      local.kind == absl::TimeZone::TimeInfo::SKIPPED ? "never happened"
                                                      : "happened twice",
      " in ", zone.name(), ", whose clocks changed then; it needs an offset"));
}

bool IsEpochFormat(absl::string_view format) {
  return format == "%s" || format == "%s.%f";
}

// strptime accepts all of these, and then gives a wrong time.
absl::Status CheckFormat(const std::string& format) {
  if (format.empty() || IsEpochFormat(format)) return absl::OkStatus();
  const std::string plain = absl::StrReplaceAll(
      format, {{"%%", ""}, {"%-", "%"}, {"%_", "%"}, {"%0", "%"}});
  const auto has = [&plain](absl::string_view letters) {
    return std::any_of(letters.begin(), letters.end(), [&plain](char letter) {
      return absl::StrContains(plain, std::string{'%', letter});
    });
  };
  if (has("s")) return Problem("%s must stand alone");
  if (has("Z")) {
    return Problem(
        "%Z is ambiguous; write the zone's name as plain text, and give "
        "--time-zone");
  }
  if (has("Il") != has("p")) return Problem("%I and %p need each other");
  if (!has("FDcx") &&
      !(has("Yy") && (has("j") || (has("mbBh") && has("de"))))) {
    return Problem("it needs a year, a month and a day, as in %Y-%m-%d");
  }
  return absl::OkStatus();
}

// Abseil would open any path, and remember every name that failed.
bool IsInZoneDatabase(const std::string& name) {
  const char* folder = std::getenv("TZDIR");
  std::error_code ignored;
  return IsPlainText(name) && !absl::StrContains(name, '.') &&
         !absl::StrContains("/" + name, "//") &&
         std::filesystem::is_regular_file(
             absl::StrCat(folder ? folder : "/usr/share/zoneinfo", "/", name),
             ignored);
}

// strptime wants two digits for the hours of an offset.
std::string WithPaddedOffset(std::string zone) {
  const size_t sign = zone.find_first_of("+-");
  if (sign != zone.npos && SkipDigits(&zone[sign + 1]) == &zone[sign + 1] + 1) {
    zone.insert(sign + 1, 1, '0');
  }
  return zone;
}

// Whether ten digits also read as YYYYMMDDHH.
bool LooksLikeDateAndHour(int64_t number) {
  const int64_t year = number / 1'000'000;
  const int64_t month = number / 10'000 % 100;
  const int64_t day = number / 100 % 100;
  return year >= 1970 && year < 2100 && month >= 1 && month <= 12 && day >= 1 &&
         day <= 31 && number % 100 < 24;
}

absl::StatusOr<int64_t> FromEpochNumber(int64_t number, absl::Time written_by) {
  constexpr absl::string_view kHint =
      "; for other numbers give --time-format, such as '%Y%m%d%H%M%S' or '%s'";
  int64_t seconds = number;
  while (seconds >= kEndOfTime) seconds /= 1000;
  const bool far_ahead = absl::FromUnixSeconds(seconds) > written_by + kYear;
  if ((far_ahead || written_by == absl::InfiniteFuture()) &&
      LooksLikeDateAndHour(number)) {
    return Problem(
        "may be a date or epoch seconds; give --time-format '%Y%m%d%H' or "
        "'%s'");
  }
  if (seconds < kFirstEpochSeconds) {
    return Problem(absl::StrCat(
        "is not an epoch time from 1980 to 2099 in seconds, ms, us or ns",
        kHint));
  }
  if (number >= kFirstOf18Digits && number < 10 * kFirstOf18Digits) {
    return Problem(
        absl::StrCat("has 18 digits, like the ticks of .NET, and is not taken "
                     "for an epoch time",
                     kHint));
  }
  if (!far_ahead) return seconds;
  return Problem(absl::StrCat("would be ", FormatTime(seconds),
                              " as an epoch time, over a year ahead", kHint));
}

}  // namespace

std::string FormatTime(int64_t seconds) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(seconds),
                          absl::UTCTimeZone());
}

absl::StatusOr<absl::TimeZone> LoadZone(const std::string& name,
                                        absl::string_view option) {
  std::tm time = BlankTime();
  const std::string padded = WithPaddedOffset(name);
  const char* rest = ReadOffset(padded.c_str(), time);
  if (rest != nullptr && *rest == '\0' && time.tm_gmtoff != kNoOffset) {
    return absl::FixedTimeZone(static_cast<int>(time.tm_gmtoff));
  }
  absl::TimeZone zone;
  if (IsInZoneDatabase(name) && absl::LoadTimeZone(name, &zone)) return zone;
  return Problem(absl::StrCat("unknown ", option, " ", Quoted(name),
                              "; give one such as Europe/Berlin or +05:30"));
}

absl::StatusOr<TimeParser> TimeParser::Create(TimeOptions options) {
  STOA_RETURN_IF_ERROR(
      WithContext(CheckFormat(options.format),
                  absl::StrCat("--time-format ", Quoted(options.format))));
  STOA_ASSIGN_OR_RETURN(const absl::TimeZone zone,
                        LoadZone(options.zone, "--time-zone"));
  return TimeParser(std::move(options), zone);
}

TimeParser::TimeParser(TimeOptions options, absl::TimeZone zone)
    : options_(std::move(options)), zone_(zone) {}

absl::StatusOr<int64_t> TimeParser::Parse(absl::string_view text,
                                          absl::Time written_by) const {
  STOA_ASSIGN_OR_RETURN(const int64_t seconds,
                        ParseUnchecked(text, written_by));
  if (seconds < 0 || seconds >= kEndOfTime) {
    return Problem("is not in the years 1970 to 2099");
  }
  return seconds;
}

absl::StatusOr<int64_t> TimeParser::ParseUnchecked(
    absl::string_view text, absl::Time written_by) const {
  if (IsEpochFormat(options_.format)) {
    if (const auto number = WholePart(text)) return *number;
    return Problem("is not a number of seconds");
  }
  if (options_.format.empty()) {
    if (const auto number = WholePart(text))
      return FromEpochNumber(*number, written_by);
  }
  if (text.size() > kMaxTimeBytes || absl::StrContains(text, '\0')) {
    return Problem("is not a time");
  }
  char terminated[kMaxTimeBytes + 1];
  *std::copy(text.begin(), text.end(), terminated) = '\0';
  STOA_ASSIGN_OR_RETURN(
      const std::tm time,
      options_.format.empty()
          ? ReadUsualSpelling(terminated, options_.allow_date_alone)
          : ReadFormat(terminated, options_.format));
  return ToSeconds(time, zone_);
}

}  // namespace stoa::ads
