// Carrying on from a result file.
#pragma once

#include <filesystem>

#include "../plan/run.hpp"
#include "../run/planner.hpp"

namespace mc::detail {

/// The run in a file, made ready to go on under a new plan.
class Resumption {
 public:
  /// Reads the file, and has the planner inherit its plan. With `random_seed` the seed is the file's too. Throws
  /// InputError, naming the change, if the two are not one run.
  Resumption(std::filesystem::path file, Planner& planner, const Shard& shard, bool random_seed);

  /// Once only.
  Run take_run() { return std::move(run_); }

  /// Refuses a model that has changed, which shows only when the new run's pilots are done.
  void check_model(const Run& now) const;

  /// Whether the file would say something else even with no more samples.
  [[nodiscard]] bool changes_file() const { return changes_file_; }
  /// What took the file's latest samples.
  [[nodiscard]] const BuildInfo& build() const { return build_; }

 private:
  void refuse_if(bool wrong, const std::string& why) const;

  std::filesystem::path file_;
  Run run_;
  BuildInfo build_;
  std::string backend_;
  std::vector<double> fingerprint_;
  bool changes_file_ = false;
};

}  // namespace mc::detail
