// One go at a campaign: from its config, through checkpoints, to its result file. mc::Campaign::run and `mcsim run` are
// both this.
#pragma once

#include "../campaign.hpp"
#include "../run/simulation.hpp"
#include "../system/output_file.hpp"
#include "catalogue.hpp"
#include "resume.hpp"

namespace mc::detail {

/// How an invocation ended.
struct Ending {
  Report report;
  /// False if the file says all this already, or there is none.
  bool needed_writing = false;
  /// Why the file could not be written, if it could not.
  std::optional<std::string> failure;
};

/// What the command line adds to a run.
struct Hooks {
  /// Called once the plan is complete, to bring in helpers.
  std::function<void()> enlist{};
  /// Told when the run turns from sampling to saving, and back.
  std::function<void(bool)> saving{};
};

class Invocation {
 public:
  /// A rehearsal plans the run, but takes no hold of its file and cannot complete.
  enum class Mode { real, rehearsal };

  /// Refuses all bad input: finds the model, takes the file, reads it if the run is resumed, and plans the run.
  Invocation(Config config, const Catalogue& catalogue, const Storage& storage, Observer observer,
             Mode mode = Mode::real);

  /// Runs until the run is finished, out of time or stopped, and writes the file. Once only.
  Ending complete(const std::atomic<bool>* interrupt = nullptr, const Hooks& hooks = {});

  Simulation& simulation() { return *simulation_; }
  [[nodiscard]] const Config& config() const { return config_; }
  /// Each is empty if there is none: the result file, and where an older file of that name went.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path backup() const { return file_ ? file_->backup() : std::filesystem::path(); }

 private:
  void check_storage(const Storage& storage) const;
  void prepare(const Catalogue& catalogue, const Storage& storage, Mode mode);
  void note(const std::string& text) const;
  void warn_if_builds_mixed();
  void checkpoint();

  double started_ = seconds_now();
  Config config_;
  Observer observer_;
  std::filesystem::path path_;
  std::optional<OutputFile> file_;
  std::optional<Resumption> resumption_;
  std::optional<Simulation> simulation_;

  /// Set while the samples so far are all of another build; those are so many.
  std::string other_build_;
  u64 samples_at_start_ = 0;
  double next_checkpoint_ = 0;
};

}  // namespace mc::detail
