#include "cluster.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <cstring>

#include "../file/identity.hpp"
#include "../file/run_text.hpp"
#include "../system/digest.hpp"
#include "../system/process.hpp"

namespace mc::detail {
namespace {

using Words = std::vector<u64>;

/// A message from rank 0 is the plan, a piece of work, or nothing, which means stop. A reply starts with one of these.
enum Reply : u64 { reply_ok, reply_failed };

Words with_text(Words words, const std::string& text) {
  const std::size_t start = words.size();
  words.resize(start + text.size() / sizeof(u64) + 1);
  std::memcpy(&words[start], text.data(), text.size());
  return words;
}

std::string text_at(const Words& words, std::size_t start) { return reinterpret_cast<const char*>(&words.at(start)); }

/// A piece of work is sent as these words, and then each point's chains.
constexpr std::size_t work_words = 5;
Words words_of(const Work& work) {
  return {work.first_stream, work.streams, work.last_samples, work.first_step, work.end_step};
}
Work work_in(const Words& words) { return {words.at(0), words.at(1), low_half(words.at(2)), words.at(3), words.at(4)}; }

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
  }

  void load(const Job& job) override { job_ = &job; }

  /// A team always hands over empty partials, so only chains need to be sent.
  bool run(const Work& work, std::vector<Partial>& partials, const std::atomic<bool>& /*cancel*/) override {
    Words request = words_of(work);
    for (const Partial& partial : partials) request.insert(request.end(), partial.chains.begin(), partial.chains.end());
    ranks_.send(rank_, request);
    const Words answer = reply();
    rejoin(*job_, partials, work, work, read_partials(*job_, std::span(answer).subspan(1)));
    return true;
  }

  RawSamples inspect(std::size_t /*point*/, const Streams& /*streams*/, const Work& /*work*/,
                     const std::atomic<bool>& /*cancel*/) override {
    throw std::logic_error("a team asks only its first member to inspect");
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
  std::string description_;
  const Job* job_ = nullptr;
};

/// Returns when rank 0 says to stop. The greeting is a line with the digest of its model's source, then its run.
void work_for_rank_zero(Ranks& ranks, const Catalogue& catalogue, Config config, const Words& greeting) {
  const std::string text = text_at(greeting, 0);
  const std::size_t line_end = text.find('\n');
  Run lead = read_run(text.substr(line_end + 1));
  config.options.seed = lead.plan.options.seed;
  take_own_device(ranks, config.options);
  Planner planner = plan_config(catalogue, config).planner;
  planner.inherit(lead.plan);
  lead.plan.source = digest(planner.plan.source) == text.substr(0, line_end) ? planner.plan.source : "another";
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

  const Job& job = simulation.job();
  for (Words request = ranks.receive(0); !request.empty(); request = ranks.receive(0)) {
    const Work work = work_in(request);
    std::vector<Partial> partials(job.points.size(), Partial(shape_of(job)));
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

bool launched_as_rank() {
  const auto several = [](const char* variable) { return std::strtol(environment(variable).c_str(), nullptr, 10) > 1; };
  return several("OMPI_COMM_WORLD_SIZE") || several("PMI_SIZE") ||
         (!environment("PMIX_RANK").empty() && several("SLURM_STEP_NUM_TASKS"));
}

std::unique_ptr<Ranks> start_ranks(const std::vector<std::filesystem::path>& prefixes) {
  std::string problem = "this mcsim was built without MPI";
  std::error_code error;
  for (const auto& prefix : prefixes) {
    const auto path = prefix / "lib/mcsim/libmcsim_mpi.so";
    if (!std::filesystem::exists(path, error)) continue;
    // Open MPI's own plug-ins need its symbols to be global.
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
    if (void* start = library != nullptr ? dlsym(library, "mcsim_start_mpi") : nullptr) {
      return std::unique_ptr<Ranks>(reinterpret_cast<Ranks* (*)()>(start)());
    }
    problem = dlerror();
  }
  throw Error("started as one of several MPI ranks, but " + problem);
}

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

void Cluster::enlist(Simulation& simulation) {
  const Words greeting = with_text({}, digest(simulation.plan().source) + "\n" + write_run(simulation.run()));
  for (int rank = 1; rank < ranks_.size; ++rank) ranks_.send(rank, greeting);
  std::vector<std::shared_ptr<Executor>> helpers;
  // Every reply is taken, so that no rank is left waiting to send one.
  std::string failure;
  for (int rank = 1; rank < ranks_.size; ++rank) {
    try {
      helpers.push_back(std::make_shared<RemoteExecutor>(ranks_, rank));
    } catch (const Error& error) {
      if (failure.empty()) failure = error.what();
    }
  }
  if (!failure.empty()) throw Error(failure);
  simulation.add_helpers(std::move(helpers));
}

void serve(Ranks& ranks, const Catalogue& catalogue, const std::function<Config()>& load) {
  const Words greeting = ranks.receive(0);
  if (greeting.empty()) return;
  try {
    work_for_rank_zero(ranks, catalogue, load(), greeting);
  } catch (const std::exception& error) {
    ranks.send(0, with_text({reply_failed}, error.what()));
    ranks.receive(0);
  }
}

}  // namespace mc::detail
