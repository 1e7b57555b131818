#pragma once

namespace stoa::apps {

// Settings of the libraries that hold for the whole process, and so are a
// program's to choose rather than the database's.
void TuneProcess();

}  // namespace stoa::apps
