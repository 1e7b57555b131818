#pragma once

#include <string>
#include <vector>

#include "apps/data/blob_column.h"
#include "apps/data/typed_table.h"
#include "stoa/buffered_writer.h"
#include "stoa/database.h"
#include "stoa/filter.h"
#include "stoa/status.h"
#include "stoa/timeline.h"

// What the manual's snippets take for granted. They are compiled, not linked.

using stoa::Filter;

struct Event {
  std::string id;
  std::string body;
};

extern stoa::apps::data::TypedTable<stoa::apps::data::Key<
    std::string, stoa::apps::data::Descending<absl::Time>>>
    invoices;
extern absl::Time monday, friday;
extern stoa::Table events;
extern stoa::Table orders;
extern stoa::Table table;
extern stoa::Table users;
extern std::vector<Event> input;

void Print(absl::string_view qualifier, absl::string_view value);
void ShowAsOutdated();
