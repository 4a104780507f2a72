// Configs and result files from C++: all that `mcsim run` does, but printing. Link mcsim::campaign.
#pragma once

#include <filesystem>

#include "model_list.hpp"

namespace mc {

/// A run's result file, which is also its checkpoint. New members only ever go at the end.
struct Storage {
  /// Empty for the config's output.file; without that too, nothing is written.
  std::filesystem::path file{};
  /// Carry on from the file, if there is one.
  bool resume = false;
  /// Keep no backup of an older file of that name.
  bool overwrite = false;
  /// Run part `shard` of so many, counting from 0. With 0 shards, run all.
  std::uint64_t shard = 0, shards = 0;
};

/// Hears how a campaign goes, on the thread that runs it. Any member may be left empty, and new ones go at the end.
struct Observer {
  /// Called about ten times a second. Return false to save what has been done and stop.
  std::function<bool(const Progress&)> progress{};
  /// What is worth knowing, such as why the run is on the CPU.
  std::function<void(const std::string&)> note{};
  /// Something went wrong, such as a checkpoint, and the run goes on.
  std::function<void(const std::string&)> trouble{};
};

/// The run ended, but its file could not be written. Its results are here.
class SaveError : public Error {
 public:
  SaveError(const std::string& message, ResultSet results)
      : Error(message), results_(std::make_shared<const ResultSet>(std::move(results))) {}
  [[nodiscard]] const ResultSet& results() const { return *results_; }

 private:
  std::shared_ptr<const ResultSet> results_;
};

namespace detail {
struct Recipe;
}

/// A config, and the models that it may name. Bad input throws InputError, at the latest from run().
class Campaign {
 public:
  /// `models` may be mc::built_in_models(). Formulas and model files need none.
  static Campaign from_file(const std::filesystem::path& config, std::vector<NamedModel> models = {});
  /// TOML. The files that it names are found from the working folder.
  static Campaign from_text(const std::string& config, std::vector<NamedModel> models = {});
  /// One of `models`, or a model file's path, with its default parameters.
  static Campaign from_name(const std::string& model, std::vector<NamedModel> models = {}, const Options& options = {});
  /// An embedded model, with the parameters that it has now. `Real` is as for Session::run.
  template <class Real = void, class Model, unsigned Build = detail::default_build>
  static Campaign from_model(const Model& model, const Options& options = {}) {
    return from_embedded(detail::embed<Real, Build>(model), options);
  }

  /// Changes a config key to a number, a flag, a text or a list of those: set("sweep.strike", {90, 100}).
  template <class T>
  Campaign& set(const std::string& key, const T& value) {
    return change(key, detail::Setting::of(value));
  }
  template <class T>
  Campaign& set(const std::string& key, std::initializer_list<T> values) {
    return set(key, std::vector<T>(values));
  }
  Campaign& set(const std::string& key, std::initializer_list<double> values) { return set(key, std::vector(values)); }

  /// Runs until the samples, the goal or the time limit is reached, or the observer stops it, with checkpoints on the
  /// way. Each point's stop_reason says which. Throws SaveError if the last write fails.
  ResultSet run(const Storage& storage = {}, const Observer& observer = {}) const;  // NOLINT(modernize-use-nodiscard)

 private:
  explicit Campaign(detail::Recipe recipe);
  static Campaign from_embedded(detail::EmbeddedModel model, const Options& options);
  Campaign& change(const std::string& key, detail::Setting value);

  /// Copies of a campaign share this, so a change replaces it.
  std::shared_ptr<const detail::Recipe> recipe_;
};

/// Writes a result file. Unless `overwrite`, an older file of that name is kept as FILE.1, or the next free number.
void save(const ResultSet& results, const std::filesystem::path& file, bool overwrite = false);

/// Reads a result file, which runs no model's code.
ResultSet load(const std::filesystem::path& file);

/// Adds up shards, or runs with different seeds. Throws InputError if they differ or overlap.
ResultSet merge(const std::vector<std::filesystem::path>& files);

}  // namespace mc
