#pragma once

#include <string>
#include <vector>

#include "tests/web/browser.h"

namespace stoa::fsstore::web {

// The page as a user works it. Each call waits for what it needs.
class Page : public test::Browser {
 public:
  static constexpr char kShift[] = "\uE008";  // These two hold for one Press.
  static constexpr char kControl[] = "\uE009";
  static constexpr char kEnd[] = "\uE010";
  static constexpr char kF2[] = "\uE032";
  static constexpr char kF10[] = "\uE03A";

  // The selector of the row with this name.
  static std::string Row(const std::string& name);

  // Until these are all the rows, in this order.
  void AwaitRows(const std::vector<std::string>& names);
  void AwaitText(const std::string& selector, const std::string& text);
  void AwaitNoDialog();
  // Of a file that the browser has saved.
  std::string AwaitDownload(const std::string& name);

  void OpenItem(const std::string& name);
  void Select(const std::string& name);
  // Through the row's menu.
  void Act(const std::string& name, const std::string& action);
  // The button with this label, in the dialog on top if there is one.
  void Push(const std::string& label);
  // Drags local files and folders onto the page.
  void Drop(const std::vector<std::string>& paths);
  void Back() { Command("POST", "/back"); }
  void Reload() { Command("POST", "/refresh"); }
  // A command of Chromium's DevTools protocol.
  void DevTools(const std::string& command, const std::string& parameters);
};

}  // namespace stoa::fsstore::web
