#include "cluster.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <utility>

#include "../config/toml.hpp"
#include "../file/identity.hpp"
#include "../file/run_text.hpp"
#include "../system/digest.hpp"

namespace mc::detail {
namespace {

/// A piece of work is sent as these words, of which the last counts its points, and then each point's chains.
constexpr std::size_t work_words = 7;
Words words_of(const Work& work, std::size_t points) {
  return {work.first_stream, work.streams, work.last_samples, work.first_step, work.end_step, work.first_point, points};
}
/// A shorter message says that the run has started again. Its text follows.
const Words starting_again{0};
Work work_in(const Words& words) {
  return {.first_stream = words.at(0),
          .streams = words.at(1),
          .last_samples = low_half(words.at(2)),
          .first_step = words.at(3),
          .end_step = words.at(4),
          .first_point = words.at(5)};
}

std::vector<Partial> read_partials(const Job& job, std::span<const u64> words) {
  std::vector<Partial> partials;
  while (!words.empty()) partials.push_back(Partial::read(shape_of(job), words));
  return partials;
}

class RemoteExecutor final : public Executor {
 public:
  RemoteExecutor(Ranks& ranks, int rank) : ranks_(ranks), rank_(rank) {
    const Words hello = reply();
    width_ = hello.at(1);
    description_ = text_at(hello, 2);
    mathematics_ = text_at(reply(), 1);
  }

  /// The rank's mathematics_digest().
  [[nodiscard]] const std::string& mathematics() const { return mathematics_; }

  void load(const Job& job) override { job_ = &job; }

  /// A pool always hands over empty partials, so only chains need to be sent.
  bool run(const Work& work, std::span<Partial> partials, const std::atomic<bool>& /*cancel*/) override {
    Words request = words_of(work, partials.size());
    for (const Partial& partial : partials) request.insert(request.end(), partial.chains.begin(), partial.chains.end());
    ranks_.send(rank_, request);
    const Words answer = reply();
    rejoin(*job_, partials, work, work, read_partials(*job_, std::span(answer).subspan(1)));
    return true;
  }

  RawSamples inspect(std::size_t /*point*/, const Streams& /*streams*/, const Work& /*work*/, std::span<u64> /*chains*/,
                     const std::atomic<bool>& /*cancel*/) override {
    throw std::logic_error("a pool asks only its first member to inspect");
  }
  u64 width() override { return width_; }
  [[nodiscard]] double nominal_speed() const override { return 0; }
  Facts facts() override { return {{"device", description_}}; }

 private:
  Words reply() {
    Words words = ranks_.receive(rank_);
    if (words.at(0) == reply_failed) throw Error(fmt::format("rank {} failed: {}", rank_, text_at(words, 1)));
    return words;
  }

  Ranks& ranks_;
  int rank_;
  u64 width_ = 0;
  std::string description_, mathematics_;
  const Job* job_ = nullptr;
};

/// The options that ranks which work together must share. Each may choose its own hardware.
Setting common_request(const Config& config, const Storage& storage) {
  Setting request = config_with("", config.options, config.single).written;
  if (config.random_seed) request.set_path("rng.seed", Setting::of("random"));
  for (const char* key : {"run.backend", "run.threads", "run.devices", "run.block_size", "run.blocks"})
    request.set_path(key, Setting::of(""));
  request.set_path("output.file", Setting::of(storage.file.empty() ? config.output_file : storage.file.string()));
  // As the other ranks get it.
  return parse_toml(write_toml(request), "the request");
}

/// Rank 0's messages are a greeting and then pieces of work, until an empty one says to stop. The greeting is the
/// digest of its model's source; its request and its run follow.
void work_for_rank_zero(Ranks& ranks, const Catalogue& catalogue, Config config, const Storage& storage,
                        const std::array<std::string, 3>& greeting) {
  const auto& [source_digest, request_text, run_text] = greeting;
  const std::string asked =
      first_difference(parse_toml(request_text, "the request"), common_request(config, storage), "");
  if (!asked.empty()) {
    throw Error("ranks share one run, unless each is given a shard; but from the first rank to this one, " + asked);
  }
  Run lead = read_run(run_text);
  config.options.seed = lead.plan.options.seed;
  take_own_device(ranks, config.options);
  Planner planner = plan_config(catalogue, config).planner;
  planner.inherit(lead.plan);
  lead.plan.source = digest(planner.plan.source) == source_digest ? planner.plan.source : "another";
  if (const std::string difference = plan_difference(lead.plan, planner.plan); !difference.empty()) {
    throw Error("its files are not those of rank 0: " + difference);
  }
  Hardware hardware;
  Simulation simulation(std::move(planner), hardware);
  if (hardware.backend() != lead.backend) {
    throw Error(fmt::format(
        "it would run on {} and rank 0 on {}, which would make the result depend on timing; set run.backend",
        hardware.backend(), lead.backend));
  }
  ranks.send(0, with_text({reply_ok, simulation.width()}, simulation.record_facts().front().second));
  ranks.send(0, with_text({reply_ok}, mathematics_digest()));

  const Job& job = simulation.job();
  for (Words request = ranks.receive(0); !request.empty(); request = ranks.receive(0)) {
    if (request == starting_again) {
      simulation.start_again(read_run(text_at(ranks.receive(0), 0)).plan);
      continue;
    }
    const Work work = work_in(request);
    std::vector<Partial> partials = fresh_partials(job, request.at(work_words - 1), work);
    const std::size_t cells = (request.size() - work_words) / partials.size();
    for (std::size_t point = 0; point < partials.size(); ++point) {
      const u64* first = request.data() + work_words + point * cells;
      partials[point].chains.assign(first, first + cells);
    }
    simulation.help(work, partials);
    Words answer{reply_ok};
    for (const Partial& partial : partials) partial.write(answer);
    ranks.send(0, answer);
  }
}

}  // namespace

void take_own_device(const Ranks& ranks, Options& options) {
  std::string ignored;
  const int count = options.backend != Backend::cpu ? cuda_device_count(ignored) : 0;
  if (count > 0 && options.devices.empty()) options.devices = {ranks.local_rank % count};
}

Cluster::~Cluster() {
  try {
    for (int rank = 1; rank < ranks_.size; ++rank) ranks_.send(rank, {});
  } catch (const std::exception&) {
    ranks_.abort(EXIT_FAILURE);
  }
}

void Cluster::enlist(Simulation& simulation, const Config& config, const Storage& storage) {
  if (ranks_.size == 1) return;
  if (std::exchange(enlisted_, true)) {
    for (int rank = 1; rank < ranks_.size; ++rank) {
      ranks_.send(rank, starting_again);
      ranks_.send(rank, with_text({}, write_run(simulation.run())));
    }
    return;
  }
  for (const std::string& text :
       {digest(simulation.plan().source), write_toml(common_request(config, storage)), write_run(simulation.run())}) {
    for (int rank = 1; rank < ranks_.size; ++rank) ranks_.send(rank, with_text({}, text));
  }
  bool unlike = false;
  std::vector<std::shared_ptr<Executor>> helpers;
  // Every reply is taken, so that no rank is left waiting to send one.
  std::string failure;
  for (int rank = 1; rank < ranks_.size; ++rank) {
    try {
      const auto helper = std::make_shared<RemoteExecutor>(ranks_, rank);
      unlike = unlike || helper->mathematics() != mathematics_digest();
      helpers.push_back(helper);
    } catch (const Error& error) {
      if (failure.empty()) failure = error.what();
    }
  }
  if (!failure.empty()) throw Error(failure);
  simulation.add_helpers(std::move(helpers));
  if (!unlike || simulation.plan().portable()) return;
  simulation.add_warning({codes::mixed_builds,
                          "the ranks' processors or C libraries round their mathematics differently, so the last bits "
                          "depend on timing; the statistics are sound"});
}

void serve(Ranks& ranks, const Catalogue& catalogue, const std::function<std::pair<Config, Storage>()>& load) {
  const Words first = ranks.receive(0);
  if (first.empty()) return;
  const std::array greeting{text_at(first, 0), text_at(ranks.receive(0), 0), text_at(ranks.receive(0), 0)};
  try {
    auto [config, storage] = load();
    work_for_rank_zero(ranks, catalogue, std::move(config), storage, greeting);
  } catch (const std::exception& error) {
    ranks.send(0, with_text({reply_failed}, error.what()));
    ranks.receive(0);
  }
}

}  // namespace mc::detail
