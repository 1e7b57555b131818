#include "apps/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "db/base/mutex.h"

namespace stoa::apps {
namespace {

constexpr absl::Duration kRedrawPeriod = absl::Milliseconds(200);
constexpr int kBarColumns = 20;
constexpr int kLeastLabelColumns = 12;

// A bar that is too long is cut at the edge; it never runs onto a second line.
constexpr char kWipe[] = "\r\x1b[K";
constexpr char kNoWrap[] = "\x1b[?7l";
constexpr char kWrap[] = "\x1b[?7h";

bool CanDraw() {
  const char* const terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || absl::string_view(terminal) != "dumb");
}

int TerminalColumns() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col > 0 ? size.ws_col : 80;
}

// The end of `label`, with "?" for whatever a terminal might obey.
std::string FitLabel(absl::string_view label, size_t columns) {
  const auto continues = [&](size_t i) {
    return i < label.size() && (label[i] & 0xC0) == 0x80;
  };
  std::string text;
  size_t characters = 0;
  for (size_t end = label.size(); end > 0 && columns > 0;) {
    size_t start = end - 1;
    while (start > 0 && continues(start)) --start;
    const absl::string_view character = label.substr(start, end - start);
    const auto first = static_cast<uint8_t>(character.front());
    const size_t length = first < 0x80 ? 1 : std::countl_one(first);
    const bool control = first < 0x20 || (first >= 0x7F && first < 0xC2) ||
                         (first == 0xC2 && character < "\xC2\xA0");
    if (++characters == columns && start > 0) return "~" + text;
    text.insert(0, control || length != character.size()
                       ? "?"
                       : std::string(character));
    end = start;
  }
  return text;
}

std::string Amount(const ProgressOptions& options, double amount) {
  if (options.unit.empty()) return ReadableBytes(amount);
  const int decimals = amount < 10 && amount != std::floor(amount) ? 1 : 0;
  return absl::StrFormat("%.*f", decimals, amount);
}

}  // namespace

std::string ReadableBytes(double bytes) {
  if (bytes < 1024) return absl::StrFormat("%.0f B", bytes);
  absl::string_view prefixes = "KMGTPE";
  for (bytes /= 1024; bytes >= 1024 && prefixes.size() > 1; bytes /= 1024) {
    prefixes.remove_prefix(1);
  }
  return absl::StrFormat("%.1f %cB", bytes, prefixes.front());
}

std::string ProgressLine(const ProgressOptions& options, int64_t done,
                         absl::Duration elapsed, int columns) {
  const int64_t total = options.total.value_or(0);
  std::string figures = Amount(options, done);
  if (total > 0) absl::StrAppend(&figures, " of ", Amount(options, total));
  if (!options.unit.empty()) absl::StrAppend(&figures, " ", options.unit);
  if (done > options.done && elapsed > absl::ZeroDuration()) {
    const double rate = (done - options.done) / absl::ToDoubleSeconds(elapsed);
    absl::StrAppend(&figures, "  ", Amount(options, rate), "/s");
    if (done < total) {
      const absl::Duration left =
          absl::Seconds(std::ceil((total - done) / rate));
      absl::StrAppend(&figures, "  ", absl::FormatDuration(left), " left");
    }
  }
  if (total > 0) {
    const double part = std::clamp(1.0 * done / total, 0.0, 1.0);
    figures =
        absl::StrFormat("%3d%%  %s", static_cast<int>(part * 100), figures);
    if (std::ssize(figures) + kBarColumns + kLeastLabelColumns + 4 <= columns) {
      const std::string filled(static_cast<size_t>(part * kBarColumns), '#');
      figures = absl::StrFormat("[%-*s] %s", kBarColumns, filled, figures);
    }
  }
  figures.resize(std::min<size_t>(figures.size(), columns));
  const std::string label = FitLabel(
      options.label, std::max<int>(columns - std::ssize(figures) - 1, 0));
  return label.empty() ? figures : absl::StrCat(label, " ", figures);
}

class Progress::Bar {
 public:
  explicit Bar(ProgressOptions options)
      : done(options.done), options_(std::move(options)) {}

  ~Bar() {
    {
      MutexLock lock(mu_);
      ended_ = true;
    }
    wake_.NotifyOne();
    painter_.join();
    Clear();
  }

  template <typename Function>
  void Change(Function change) {
    MutexLock lock(mu_);
    change(options_);
  }

  void Clear() {
    MutexLock lock(mu_);
    if (std::exchange(shown_, false)) std::fputs(kWipe, stderr);
    next_draw_ = absl::Now() + kRedrawPeriod;
  }

  std::atomic<int64_t> done;

 private:
  void Paint() {
    MutexLock lock(mu_);
    while (!ended_) {
      const absl::Time now = absl::Now();
      if (now < next_draw_) {
        wake_.WaitFor(mu_, next_draw_ - now);
        continue;
      }
      const std::string line =
          ProgressLine(options_, done, now - start_, TerminalColumns() - 1);
      std::fputs(absl::StrCat(kWipe, kNoWrap, line, kWrap).c_str(), stderr);
      shown_ = true;
      next_draw_ = now + kRedrawPeriod;
    }
  }

  const absl::Time start_ = absl::Now();
  Mutex mu_;
  CondVar wake_;
  ProgressOptions options_ ABSL_GUARDED_BY(mu_);
  absl::Time next_draw_ ABSL_GUARDED_BY(mu_) = start_ + kRedrawPeriod;
  bool shown_ ABSL_GUARDED_BY(mu_) = false;
  bool ended_ ABSL_GUARDED_BY(mu_) = false;
  std::thread painter_{[this] { Paint(); }};
};

Progress::Progress(ProgressOptions options)
    : bar_(CanDraw() ? std::make_unique<Bar>(std::move(options)) : nullptr) {}

Progress::~Progress() = default;

void Progress::Add(int64_t amount) {
  if (bar_) bar_->done.fetch_add(amount, std::memory_order_relaxed);
}

void Progress::Set(int64_t done) {
  if (bar_) bar_->done.store(done, std::memory_order_relaxed);
}

void Progress::SetTotal(int64_t total) {
  if (!bar_) return;
  bar_->Change([&](ProgressOptions& options) { options.total = total; });
}

void Progress::SetLabel(std::string label) {
  if (!bar_) return;
  bar_->Change([&](ProgressOptions& options) { options.label.swap(label); });
}

void Progress::Clear() {
  if (bar_) bar_->Clear();
}

}  // namespace stoa::apps
