#include "fsstore/serve/command.h"

#include <algorithm>
#include <iostream>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "apps/database.h"
#include "apps/shutdown.h"
#include "fsstore/cli/opening.h"
#include "fsstore/serve/server.h"
#include "stoa/accounts.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace {

struct ServeArguments {
  apps::DatabaseOptions db;
  // Files stream through, and the system caches what is read again.
  apps::ByteSize memory{64 << 20};
  ServerOptions server{.listen = {.http_port = 8080}};
};

std::string ShellWord(const std::string& text) {
  const bool plain = std::all_of(text.begin(), text.end(), [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("/.,:_-", c);
  });
  if (plain) return text;
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "'\\''"}}), "'");
}

absl::Status Greet(const Database& database, const FileStore& store,
                   const ServeArguments& arguments) {
  STOA_ASSIGN_OR_RETURN(const Retention kept, store.LoadRetention());
  std::string text = absl::StrCat("fsstore: keeping the trash for ",
                                  apps::DefaultText(kept.keep_trash),
                                  ", and earlier versions for ",
                                  apps::DefaultText(kept.keep_versions), "\n");
  STOA_ASSIGN_OR_RETURN(const auto users, Accounts(database).ListUsers());
  if (users.empty()) {
    absl::StrAppend(
        &text,
        "fsstore: nobody can log in yet. Leave this running, and make the "
        "first account with\n\n  fsstore user add NAME --db ",
        ShellWord(arguments.db.address), "\n\n");
  }
  std::cerr << text;
  return absl::OkStatus();
}

absl::Status Serve(const ServeArguments& arguments) {
  ServerOptions options = arguments.server;
  if (options.upkeep_every < absl::Seconds(1)) {
    return absl::InvalidArgumentError("--upkeep-every must be 1s or more");
  }
  apps::DatabaseOptions db = arguments.db;
  db.open.memory_bytes = arguments.memory.bytes;
  if (!absl::StrContains(db.address, "://")) options.dav.disk = db.address;

  apps::CatchStopSignals();
  STOA_ASSIGN_OR_RETURN(const Database database,
                        apps::OpenDatabase(db, apps::Access::kLongRunning));
  STOA_ASSIGN_OR_RETURN(const auto server, Server::Create(database, options));
  STOA_RETURN_IF_ERROR(Greet(database, server->store(), arguments));
  server->StartUpkeep();
  return server->service().Run();
}

}  // namespace

void AddServeCommand(apps::Command& program) {
  auto [serve, arguments] = AddStoreCommand(
      program, "serve",
      "Serves a web page at /, WebDAV at /dav/, and a gRPC API.", Serve);
  ServerOptions& server = arguments.server;
  serve
      .Option("--port", server.listen.http_port,
              "For the page and WebDAV: 8080 unless given; 0 picks a free one")
      .Range(0, 65535);
  serve
      .Option("--grpc-port", server.listen.grpc_port,
              "For the gRPC API, which is off unless this is given")
      .Range(0, 65535);
  server.listen.AddTo(serve);
  AddRetentionOptions(serve, server.store);
  serve.Option("--upkeep-every", server.upkeep_every,
               "How often to remove what has expired, and reclaim space");
  serve
      .Option("--max-uploads", server.store.max_large_uploads,
              "Uploads above 256 KiB at once, of up to 30 MiB of memory each")
      .Range(1, 512);
  serve.Option("--memory", arguments.memory,
               "For a database in a folder: its MemStores and block cache");
}

}  // namespace stoa::fsstore
