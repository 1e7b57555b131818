#pragma once

#include <string>
#include <vector>

#include "apps/subprocess.h"
#include "tests/support/temp_folder.h"
#include "tests/web/http_client.h"

namespace stoa::test {

// Headless Chromium, which can reach loopback and nothing else. Every name that
// ends in ".test" leads there too. What goes wrong ends the test with an
// exception. An element is named by a CSS selector, and is waited for.
//
//   Browser browser;
//   browser.Open("http://" + addresses["http"]);
//   browser.Type("#search", "shoes");
//   browser.WaitFor("document.querySelectorAll('tr').length == 3");
//   EXPECT_THAT(browser.ConsoleErrors(), IsEmpty());
class Browser {
 public:
  // Keys, for Type and Press.
  static constexpr char kBackspace[] = "\uE003";
  static constexpr char kTab[] = "\uE004";
  static constexpr char kEnter[] = "\uE007";
  static constexpr char kEscape[] = "\uE00C";
  static constexpr char kUp[] = "\uE013";
  static constexpr char kDown[] = "\uE015";
  static constexpr char kDelete[] = "\uE017";

  Browser();
  ~Browser();

  void Open(const std::string& url);
  // Fills in a Service's login page, and waits until it has been left.
  void LogIn(const std::string& url, const std::string& user,
             const std::string& password);

  // The value of a JavaScript expression, or of its promise: a string as it is,
  // anything else as JSON.
  std::string Evaluate(const std::string& expression);
  // Until it is true. An expression that throws counts as false.
  void WaitFor(const std::string& expression);

  std::string Text(const std::string& selector);
  int Count(const std::string& selector);  // At once.
  void Click(const std::string& selector);
  // For a file input, `text` is a path, or several with "\n" between.
  void Type(const std::string& selector, const std::string& text);
  void Press(const std::string& keys);  // Wherever the focus is.

  // Of the page, in CSS pixels.
  void Resize(int width, int height);
  void Screenshot(const std::string& png_path);
  // Since the last call: exceptions, refusals by the CSP, and failed loads.
  std::vector<std::string> ConsoleErrors();
  std::string download_folder() const { return folder_ / "downloads"; }

  // Any command of WebDriver's, such as ("POST", "/alert/accept"). Returns its
  // value as JSON.
  std::string Command(const std::string& method, const std::string& path,
                      const std::string& json = "{}");

 private:
  std::string OnElement(const std::string& selector, const std::string& method,
                        const std::string& action, const std::string& json);

  const TempFolder folder_;
  apps::Subprocess driver_;
  HttpClient client_;
  std::string session_ = "/session";
};

}  // namespace stoa::test
