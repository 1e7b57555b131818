#include <benchmark/benchmark.h>

#include <cstdint>
#include <fstream>
#include <mutex>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "apps/subprocess.h"
#include "stoa/bytes.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"
#include "tests/web/http_client.h"

namespace stoa::loadgen {
namespace {

using test::HttpClient;
using test::HttpRequest;
using test::HttpResponse;
using test::Must;

constexpr char kProgram[] = STOA_PROGRAM_DIR "/fsstore";
constexpr char kPassword[] = "correct horse";

// `fsstore serve` with its default settings on a new folder, and the user ann.
class FileServer {
 public:
  FileServer() {
    address_ = Must(process_.WaitUntilReady())["http"];
    Run({"user", "add", "ann"}, kPassword);
  }

  HttpClient WithPassword() const {
    return HttpClient(address_, {"ann", kPassword});
  }
  HttpClient WithToken() const {
    const std::string token = Run({"token", "create", "ann"});
    return HttpClient(
        address_, {.token = std::string(absl::StripAsciiWhitespace(token))});
  }

  double PeakResidentBytes() const {
    std::ifstream status(absl::StrCat("/proc/", process_.pid(), "/status"));
    std::string word;
    while (status >> word && word != "VmHWM:") {
    }
    double kilobytes = 0;
    status >> kilobytes;
    return kilobytes * 1024;
  }

 private:
  std::string Run(std::vector<std::string> command,
                  const std::string& input = "") const {
    command.insert(command.begin(), kProgram);
    command.insert(command.end(), {"--db", folder_ / "db"});
    const apps::Finished run =
        Must(apps::Subprocess::Run(command, {.input = input}));
    if (run.exit_code != 0) throw std::runtime_error(run.err);
    return run.out;
  }

  test::TempFolder folder_;
  apps::Subprocess process_ = Must(apps::Subprocess::Start(
      {kProgram, "serve", "--db", folder_ / "db", "--port", "0"}));
  std::string address_;
};

HttpResponse Require(HttpClient& client, const HttpRequest& request) {
  HttpResponse response = client.Send(request);
  if (response.status / 100 != 2 || !response.error.empty()) {
    throw std::runtime_error(absl::StrCat(request.method, ": ", response.status,
                                          " ", response.error, response.body));
  }
  return response;
}

std::string RandomBytes(size_t count) {
  std::mt19937 random(1);
  std::string bytes(count, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

HttpRequest Propfind(std::string path, std::string depth) {
  return {"PROPFIND", std::move(path), {{"Depth", std::move(depth)}}};
}

// With 1,000 files of 4 KiB in /dav/a/b/.
const FileServer& Filled() {
  static const FileServer server;
  static std::once_flag filled;
  std::call_once(filled, [] {
    HttpClient client = server.WithPassword();
    Require(client, {"MKCOL", "/dav/a"});
    Require(client, {"MKCOL", "/dav/a/b"});
    for (int i = 0; i < 1000; ++i) {
      Require(client,
              {"PUT", absl::StrCat("/dav/a/b/", i), {}, RandomBytes(4096)});
    }
  });
  return server;
}

void FirstLogin(benchmark::State& state) {
  const FileServer server;
  HttpClient client = server.WithPassword();
  for (auto _ : state) Require(client, {"OPTIONS", "/dav/"});
}

void Repeat(benchmark::State& state, const HttpRequest& request) {
  HttpClient client = Filled().WithPassword();
  for (auto _ : state) Require(client, request);
}

void StatWithToken(benchmark::State& state) {
  HttpClient client = Filled().WithToken();
  for (auto _ : state) Require(client, Propfind("/dav/a/b/7", "0"));
}

void StatOnNewConnection(benchmark::State& state) {
  Filled();
  for (auto _ : state) {
    HttpClient client = Filled().WithPassword();
    Require(client, Propfind("/dav/a/b/7", "0"));
  }
}

void Create(benchmark::State& state) {
  static int next = 0;
  HttpClient client = Filled().WithPassword();
  const std::string content = RandomBytes(4096);
  for (auto _ : state) {
    Require(client, {"PUT", absl::StrCat("/dav/a/", next++), {}, content});
  }
}

void LockAndUnlock(benchmark::State& state) {
  HttpClient client = Filled().WithPassword();
  for (auto _ : state) {
    const HttpResponse locked = Require(
        client, {"LOCK",
                 "/dav/a/b/7",
                 {},
                 "<lockinfo xmlns='DAV:'><lockscope><exclusive/></lockscope>"
                 "<locktype><write/></locktype></lockinfo>"});
    Require(client, {"UNLOCK",
                     "/dav/a/b/7",
                     {{"Lock-Token", locked.Header("lock-token")}}});
  }
}

// 2 GiB in and out. Each MiB is the same random bytes after its own number.
void LargeFile(benchmark::State& state) {
  constexpr int64_t kBlockBytes = 1 << 20;
  constexpr int64_t kBlocks = 2048;
  std::string block = RandomBytes(kBlockBytes);
  const auto numbered = [&block](int64_t number) -> const std::string& {
    StoreBigEndian<int64_t>(number, block.data());
    return block;
  };
  int64_t sent = 0;
  const auto source = [&] { return sent < kBlocks ? numbered(sent++) : ""; };
  int64_t received = 0;
  const auto compare = [&](absl::string_view piece) {
    while (!piece.empty()) {
      const absl::string_view wanted =
          absl::string_view(numbered(received / kBlockBytes))
              .substr(received % kBlockBytes, piece.size());
      if (piece.substr(0, wanted.size()) != wanted) return false;
      piece.remove_prefix(wanted.size());
      received += std::ssize(wanted);
    }
    return true;
  };

  const FileServer server;
  HttpClient client = server.WithPassword();
  const auto megabytes_a_second = [&](const HttpRequest& request) {
    const absl::Time start = absl::Now();
    Require(client, request);
    return kBlocks * kBlockBytes / 1e6 /
           absl::ToDoubleSeconds(absl::Now() - start);
  };
  for (auto _ : state) {
    state.counters["put_MB/s"] = megabytes_a_second(
        {.method = "PUT", .path = "/dav/large", .source = source});
    state.counters["get_MB/s"] =
        megabytes_a_second({.path = "/dav/large", .sink = compare});
  }
  if (received != kBlocks * kBlockBytes)
    state.SkipWithError("it was cut short");
  state.counters["peak_MB"] = server.PeakResidentBytes() / 1e6;
}

void Timed(benchmark::internal::Benchmark* run) {
  run->UseRealTime()->Unit(benchmark::kMicrosecond);
}

BENCHMARK(FirstLogin)->Apply(Timed)->Iterations(1);
BENCHMARK_CAPTURE(Repeat, NoLogin, {"GET", "/healthz"})->Apply(Timed);
BENCHMARK_CAPTURE(Repeat, Options, {"OPTIONS", "/dav/"})->Apply(Timed);
BENCHMARK_CAPTURE(Repeat, Stat, Propfind("/dav/a/b/7", "0"))->Apply(Timed);
BENCHMARK(StatWithToken)->Apply(Timed);
BENCHMARK(StatOnNewConnection)->Apply(Timed);
BENCHMARK_CAPTURE(Repeat, Get, {"GET", "/dav/a/b/7"})->Apply(Timed);
BENCHMARK_CAPTURE(Repeat, List, Propfind("/dav/a/b", "1"))->Apply(Timed);
BENCHMARK(Create)->Apply(Timed);
BENCHMARK(LockAndUnlock)->Apply(Timed);
BENCHMARK(LargeFile)->Apply(Timed)->Iterations(1);

}  // namespace
}  // namespace stoa::loadgen
