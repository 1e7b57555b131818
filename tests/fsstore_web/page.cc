#include "tests/fsstore_web/page.h"

#include <unistd.h>

#include <fstream>
#include <sstream>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "apps/http/message.h"
#include "tests/support/eventually.h"

namespace stoa::fsstore::web {
namespace {

using apps::http::JsonString;

std::string JsonList(const std::vector<std::string>& texts) {
  const auto append = [](std::string* list, const std::string& text) {
    list->append(JsonString(text));
  };
  return absl::StrCat("[", absl::StrJoin(texts, ",", append), "]");
}

std::string All(const std::string& selector) {
  return absl::StrCat("[...document.querySelectorAll(", JsonString(selector),
                      ")]");
}

}  // namespace

std::string Page::Row(const std::string& name) {
  return absl::StrCat(".row:has(bdi[title=", JsonString(name), "])");
}

void Page::AwaitRows(const std::vector<std::string>& names) {
  WaitFor(absl::StrCat(
      "!document.querySelector('#message.waiting:not([hidden])') && ",
      All(".row bdi"), ".map((e) => e.textContent).join('/') === ",
      JsonList(names), ".join('/')"));
}

void Page::AwaitText(const std::string& selector, const std::string& text) {
  // Less the marks that isolate a name's writing direction.
  WaitFor(absl::StrCat(All(selector),
                       R"(.some((e) => e.checkVisibility() &&
                          e.innerText.replace(/[\u2068\u2069]/g, '').includes()",
                       JsonString(text), "))"));
}

void Page::AwaitNoDialog() { WaitFor("!document.querySelector('dialog')"); }

std::string Page::AwaitDownload(const std::string& name) {
  const std::string path = absl::StrCat(download_folder(), "/", name);
  std::ostringstream content;
  // The name is reserved by an empty file first.
  if (!test::Eventually([&] {
        content.clear();
        return !(content << std::ifstream(path).rdbuf()).fail();
      })) {
    throw std::runtime_error("the browser did not save " + name);
  }
  unlink(path.c_str());
  return content.str();
}

void Page::OpenItem(const std::string& name) { Click(Row(name) + " a"); }

void Page::Select(const std::string& name) { Click(Row(name) + " input"); }

void Page::Act(const std::string& name, const std::string& action) {
  Click(Row(name) + " button");
  Push(action);
}

void Page::Push(const std::string& label) {
  WaitFor(absl::StrCat(R"((() => {
    document.querySelector('[data-next]')?.removeAttribute('data-next');
    const scope = )",
                       All("dialog[open]"), R"(.at(-1) ?? document.body;
    return !scope.hasAttribute('aria-busy') &&
        [...scope.querySelectorAll('button, .button')].find(
            (e) => e.checkVisibility() && e.textContent.trim() === )",
                       JsonString(label), R"()?.toggleAttribute('data-next');
  })())"));
  Click("[data-next]");
}

void Page::Drop(const std::vector<std::string>& paths) {
  for (const char* type : {"dragEnter", "dragOver", "drop"}) {
    DevTools("Input.dispatchDragEvent",
             absl::StrCat(R"({"x": 600, "y": 400, "type": ")", type,
                          R"(", "data": {"items": [], "dragOperationsMask": 1,
                                         "files": )",
                          JsonList(paths), "}}"));
  }
}

void Page::DevTools(const std::string& command, const std::string& parameters) {
  Command("POST", "/goog/cdp/execute",
          absl::StrCat(R"({"cmd": ")", command, R"(", "params": )", parameters,
                       "}"));
}

}  // namespace stoa::fsstore::web
