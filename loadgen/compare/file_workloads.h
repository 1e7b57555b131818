#pragma once

#include "absl/strings/match.h"
#include "loadgen/workload/workload.h"

// What is asked of a file store. A record is a file of `value_bytes`.
namespace stoa::loadgen {

// A round of a `file-write` workload stores its records, however long that
// takes. They come to the flush size of four regions, so that each round pays
// for one flush of each.
inline constexpr Workload kFileWorkloads[] = {
    {.name = "file-stat", .dataset = {20'000, 1, 1000}},
    {.name = "file-list", .dataset = {20'000, 1, 1000}},
    {.name = "file-read-100k", .dataset = {2000, 1, 100'000}, .in_bytes = true},
    {.name = "file-read-1m", .dataset = {200, 1, 1'000'000}, .in_bytes = true},
    {.name = "file-read-10m", .dataset = {20, 1, 10'000'000}, .in_bytes = true},
    {.name = "file-create", .dataset = {1, 1, 1000}},
    {.name = "file-write-100k",
     .dataset = {5400, 1, 100'000},
     .in_bytes = true},
    {.name = "file-write-1m", .dataset = {540, 1, 1'000'000}, .in_bytes = true},
    {.name = "file-write-10m",
     .dataset = {54, 1, 10'000'000},
     .in_bytes = true}};

inline bool WritesContents(const Workload& workload) {
  return absl::StartsWith(workload.name, "file-write");
}

inline bool MakesFiles(const Workload& workload) {
  return WritesContents(workload) || workload.name == "file-create";
}

}  // namespace stoa::loadgen
