#pragma once

#include "tests/simulation/generator.h"
#include "tests/simulation/model.h"

namespace stoa::simulation {

// Which filters a read can take, beside those that judge each row by itself.
struct FilterChoice {
  bool ends_scan = false;
  // Needs one region, and one scanner from start to end.
  bool counts_rows = false;
  bool one_row = false;
};

// Gives the query a random filter that suits it, and that filter's meaning.
void AddFilter(Generator& generator, const ModelTable& table,
               FilterChoice choice, Query& query);

}  // namespace stoa::simulation
