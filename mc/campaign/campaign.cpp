#include "../campaign.hpp"

#include "../file/merge.hpp"
#include "../run/sweep_access.hpp"
#include "invocation.hpp"

namespace mc {
namespace detail {

struct Recipe {
  ConfigSource config;
  Catalogue catalogue;
  /// That of the options, which a config cannot hold.
  std::function<bool(const Progress&)> progress{};
};

}  // namespace detail

Campaign::Campaign(detail::Recipe recipe) : recipe_(std::make_shared<const detail::Recipe>(std::move(recipe))) {}

Campaign Campaign::from_file(const std::filesystem::path& config, std::vector<NamedModel> models) {
  return Campaign({detail::config_in_file(config), {std::move(models)}});
}

Campaign Campaign::from_text(const std::string& config, std::vector<NamedModel> models) {
  return Campaign({detail::config_in_text(config), {std::move(models)}});
}

Campaign Campaign::from_name(const std::string& model, std::vector<NamedModel> models, const Options& options) {
  return Campaign({detail::config_with(model, options, false), {std::move(models)}, options.progress});
}

Campaign Campaign::from_embedded(detail::EmbeddedModel model, const Options& options) {
  detail::ConfigSource config = detail::config_with(source_of(model).name, options, model.make().kernels->single);
  return Campaign({std::move(config), {.named = {}, .embedded = std::move(model)}, options.progress});
}

Campaign& Campaign::change(const std::string& key, detail::Setting value) {
  detail::Recipe changed = *recipe_;
  // The new value takes the place of any that was set for this key, or for a path into it.
  std::erase_if(changed.config.overrides, [&](const detail::Override& earlier) {
    return earlier.key == key || earlier.key.starts_with(key + ".") || earlier.key.starts_with(key + "[");
  });
  changed.config.overrides.push_back({key, std::move(value)});
  recipe_ = std::make_shared<const detail::Recipe>(std::move(changed));
  return *this;
}

ResultSet Campaign::run(const Storage& storage, const Observer& observer) const {
  Observer both = observer;
  if (recipe_->progress) {
    both.progress = [&](const Progress& progress) {
      const bool proceed = !observer.progress || observer.progress(progress);
      return recipe_->progress(progress) && proceed;
    };
  }
  detail::Invocation invocation(read_config(recipe_->config), recipe_->catalogue, storage, both);
  detail::Ending ending = invocation.complete();
  ResultSet results =
      detail::SweepAccess::results_of(std::move(invocation.simulation()).take_run(), std::move(ending.report));
  if (ending.failure) throw SaveError(*ending.failure, std::move(results));
  return results;
}

void save(const ResultSet& results, const std::filesystem::path& file, bool overwrite) {
  const detail::Run& run = detail::SweepAccess::run_of(results);
  detail::OutputFile(file, !overwrite).write(encode(run, estimate(run)));
}

ResultSet load(const std::filesystem::path& file) { return detail::SweepAccess::results_of(detail::read_result(file)); }

ResultSet merge(const std::vector<std::filesystem::path>& files) {
  return detail::SweepAccess::results_of(detail::merge_files({files.begin(), files.end()}));
}

}  // namespace mc
