#include "tests/web/browser.h"

#include <csignal>
#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

using Json = nlohmann::json;

constexpr absl::Duration kPatience = absl::Minutes(1);

// The driver listens on loopback unless it is told otherwise.
apps::Subprocess StartDriver(const TempFolder& folder) {
  return Must(apps::Subprocess::Start(
      {"chromedriver", "--port=0"},
      {.environment = {{"HOME", folder.path()},
                       {"XDG_CONFIG_HOME", folder.path()},
                       {"XDG_CACHE_HOME", folder.path()}}}));
}

std::string AddressOf(apps::Subprocess& driver) {
  while (true) {
    const std::string line = Must(driver.ReadLine());
    if (absl::StrContains(line, "started successfully on port ")) {
      return absl::StrCat(
          "127.0.0.1:",
          absl::StripSuffix(line.substr(line.rfind(' ') + 1), "."));
    }
  }
}

Json Capabilities(const TempFolder& folder, const std::string& downloads) {
  Json chromium;
  chromium["args"] = {
      "--headless=new", "--no-sandbox", "--disable-gpu",
      "--disable-dev-shm-usage", "--window-size=1280,900",
      "--user-data-dir=" + folder / "profile",
      // It ends with its driver, and has no port of its own.
      "--remote-debugging-pipe",
      // Nothing leaves this machine.
      "--disable-background-networking", "--disable-component-update",
      "--disable-sync", "--no-pings", "--no-proxy-server",
      "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, "
      "EXCLUDE 127.0.0.1, EXCLUDE localhost"};
  chromium["prefs"]["download.default_directory"] = downloads;
  chromium["prefs"]["credentials_enable_service"] = false;
  chromium["prefs"]["profile.password_manager_leak_detection"] = false;
  Json request;
  Json& wanted = request["capabilities"]["alwaysMatch"];
  wanted["acceptInsecureCerts"] = true;
  wanted["goog:chromeOptions"] = chromium;
  wanted["goog:loggingPrefs"]["browser"] = "SEVERE";
  return request;
}

std::string Plain(const std::string& json) {
  const Json value = Json::parse(json);
  return value.is_string() ? value.get<std::string>() : json;
}

// Tries again while the page is changing. Throws the last failure.
void Insist(absl::FunctionRef<void()> attempt) {
  std::string failure;
  const auto succeeds = [&] {
    try {
      attempt();
      return true;
    } catch (const std::runtime_error& error) {
      failure = error.what();
      absl::SleepFor(absl::Milliseconds(40));
      return false;
    }
  };
  if (!Eventually(succeeds, kPatience)) throw std::runtime_error(failure);
}

}  // namespace

Browser::Browser()
    : driver_(StartDriver(folder_)), client_(AddressOf(driver_)) {
  const Json session = Json::parse(
      Command("POST", "", Capabilities(folder_, download_folder()).dump()));
  session_ += "/" + session["sessionId"].get<std::string>();
}

Browser::~Browser() {
  client_.Send({"DELETE", session_});
  driver_.Signal(SIGTERM);
  driver_.Wait().IgnoreError();
}

void Browser::Open(const std::string& url) {
  Command("POST", "/url", Json{{"url", url}}.dump());
}

void Browser::LogIn(const std::string& url, const std::string& user,
                    const std::string& password) {
  Open(url + "/login");
  Type("#user", user);
  Type("#password", password + kEnter);
  WaitFor("location.pathname != '/login'");
}

std::string Browser::Evaluate(const std::string& expression) {
  const Json script = {{"script", "return (" + expression + "\n);"},
                       {"args", Json::array()}};
  return Plain(Command("POST", "/execute/sync", script.dump()));
}

void Browser::WaitFor(const std::string& expression) {
  Insist([&] {
    if (Evaluate("Promise.resolve(" + expression + ").then(Boolean)") !=
        "true") {
      throw std::runtime_error(
          absl::StrCat("still false: ", expression, "\nThe page shows: ",
                       Evaluate("document.body.innerText.slice(0, 1000)")));
    }
  });
}

std::string Browser::Text(const std::string& selector) {
  return Plain(OnElement(selector, "GET", "/text", ""));
}

int Browser::Count(const std::string& selector) {
  return std::stoi(Evaluate(absl::StrCat("document.querySelectorAll(",
                                         Json(selector).dump(), ").length")));
}

void Browser::Click(const std::string& selector) {
  OnElement(selector, "POST", "/click", "{}");
}

void Browser::Type(const std::string& selector, const std::string& text) {
  OnElement(selector, "POST", "/value", Json{{"text", text}}.dump());
}

void Browser::Press(const std::string& keys) {
  const Json focused = Json::parse(Command("GET", "/element/active"));
  Command("POST", "/element/" + focused.front().get<std::string>() + "/value",
          Json{{"text", keys}}.dump());
}

void Browser::Resize(int width, int height) {
  // A window cannot be as narrow as a phone.
  const Json command = {{"cmd", "Emulation.setDeviceMetricsOverride"},
                        {"params",
                         {{"width", width},
                          {"height", height},
                          {"deviceScaleFactor", 1},
                          {"mobile", false}}}};
  Command("POST", "/goog/cdp/execute", command.dump());
}

void Browser::Screenshot(const std::string& png_path) {
  std::string png;
  if (!absl::Base64Unescape(Plain(Command("GET", "/screenshot")), &png) ||
      !(std::ofstream(png_path, std::ios::binary) << png << std::flush)) {
    throw std::runtime_error("cannot write " + png_path);
  }
}

std::vector<std::string> Browser::ConsoleErrors() {
  std::vector<std::string> errors;
  for (const Json& entry :
       Json::parse(Command("POST", "/se/log", R"({"type": "browser"})"))) {
    errors.push_back(entry["message"]);
  }
  return errors;
}

std::string Browser::Command(const std::string& method, const std::string& path,
                             const std::string& json) {
  const HttpResponse response =
      client_.Send({method, session_ + path, {}, method == "POST" ? json : ""});
  if (response.status != 200) {
    throw std::runtime_error(absl::StrCat(
        method, " ", path, " ", json, ": ", response.error,
        response.body.substr(0, response.body.find("\"stacktrace\""))));
  }
  return Json::parse(response.body)["value"].dump();
}

std::string Browser::OnElement(const std::string& selector,
                               const std::string& method,
                               const std::string& action,
                               const std::string& json) {
  const Json query = {{"using", "css selector"}, {"value", selector}};
  std::string value;
  Insist([&] {
    const Json element = Json::parse(Command("POST", "/element", query.dump()));
    value = Command(method,
                    "/element/" + element.front().get<std::string>() + action,
                    json);
  });
  return value;
}

}  // namespace stoa::test
