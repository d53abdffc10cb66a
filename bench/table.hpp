// The Markdown table that ends a run: for each work, fluidpde against its fastest peer.
#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "contest.hpp"

namespace bench {

class Table {
 public:
  void record(const Work& work, const std::string& who, const Result& result) {
    Row& row = row_for(work);
    if (who == ours) {
      if (!row.own || result.seconds < row.own->seconds) row.own = result;
    } else if (!row.peer || result.seconds < row.peer->seconds) {
      row.peer = result;
      row.peer_name = who;
    }
  }

  void record_failure(const Work& work, const std::string& who, const std::string& why) {
    row_for(work);
    failures_.push_back(work.name + " " + work.size + ", " + who + ": " + why);
    ours_failed_ = ours_failed_ || who == ours;
  }

  bool ours_failed() const { return ours_failed_; }

  void print() const {
    if (rows_.empty()) return;
    std::puts("\nTimes are in ns per cell. The last three columns are fluidpde's.\n");
    std::puts("| Work | Size | fluidpde | Best peer | Its time | Ratio | Bar | Iterations | Set-up | Bytes per cell |");
    std::puts("| --- | --- | ---: | --- | ---: | ---: | ---: | ---: | ---: | ---: |");
    for (const Row& row : rows_) {
      for (const std::string& cell : cells_of(row)) std::printf("| %s ", cell.c_str());
      std::puts("|");
    }
    if (!failures_.empty()) std::puts("\nNot counted:");
    for (const std::string& failure : failures_) std::printf("- %s\n", failure.c_str());
  }

 private:
  struct Row {
    Work work;
    std::optional<Result> own{}, peer{};
    std::string peer_name{};
  };

  Row& row_for(const Work& work) {
    const auto same = [&](const Row& row) { return row.work.name == work.name && row.work.size == work.size; };
    const auto found = std::find_if(rows_.begin(), rows_.end(), same);
    return found != rows_.end() ? *found : rows_.emplace_back(Row{work});
  }

  // Three significant figures, or nothing for zero.
  static std::string figure(double value, const char* unit = "") {
    if (value == 0) return "";
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), value < 999.5 ? "%.3g%s" : "%.0f%s", value, unit);
    return text.data();
  }

  static std::vector<std::string> cells_of(const Row& row) {
    const Result own = row.own.value_or(Result{}), peer = row.peer.value_or(Result{});
    const double to_ns_per_cell = 1e9 / row.work.cells;
    const double ratio = row.own && row.peer ? peer.seconds / own.seconds : 0;
    return {row.work.name,
            row.work.size,
            figure(own.seconds * to_ns_per_cell),
            row.peer_name,
            figure(peer.seconds * to_ns_per_cell),
            figure(ratio, ratio < row.work.bar ? "x (short)" : "x"),
            figure(row.work.bar, "x"),
            figure(own.iterations),
            figure(own.setup_seconds * to_ns_per_cell),
            figure(own.peak_bytes / row.work.cells)};
  }

  std::vector<Row> rows_;
  std::vector<std::string> failures_;
  bool ours_failed_ = false;
};

}  // namespace bench
