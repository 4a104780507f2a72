// mcsim beside the textbook kernels.
#include "../../models/european.hpp"
#include "../jobs.hpp"
#include "gpu.hpp"
#include "textbook.hpp"

namespace bench {
namespace {

struct Case {
  std::string name;
  Job job;
  /// What a sample counts as: itself, or its steps.
  double units;
  Exact exact;
  double philox_target, xorwow_target;
  std::function<mc::Result(mc::Session&, const mc::Options&)> run;
};

template <class Real, class Model>
auto runner(Model model) {
  return [model](mc::Session& session, const mc::Options& options) { return session.run<Real>(model, options); };
}

std::vector<Case> cases() {
  return {
      {"pi", Job::pi, 1, exact_pi, 1.6, 1.0, runner<float>(Pi{})},
      {"european, single", Job::european_single, 1, exact_european<float>, 1.7, 1.3, runner<float>(European<float>{})},
      {"european, double", Job::european_double, 1, exact_european<double>, 1.5, 1.5,
       runner<double>(European<double>{})},
      {"asian, single", Job::asian_single, asian_steps, exact_asian<float>, 1.7, 1.25, runner<float>(Asian<float>{})},
      {"asian, double", Job::asian_double, asian_steps, exact_asian<double>, 1.5, 1.5, runner<double>(Asian<double>{})},
      {"slab", Job::slab, 1, exact_slab, 4, 2.5, runner<float>(Slab{})},
      {"asian, single, plain loop", Job::asian_single, asian_steps, exact_asian<float>, 1.25, 0,
       runner<float>(NaiveAsian{})}};
}

double our_rate(const Case& job, mc::Options options, double least = 0.3) {
  mc::Session session;
  options.backend = mc::Backend::cuda;
  return job.units / 1e9 *
         rate(
             job.name, job.exact,
             [&](double samples) {
               options.samples = static_cast<std::uint64_t>(samples);
               return answer_of(job.run(session, options));
             },
             least);
}

}  // namespace

double fastest_rate(const std::vector<Textbook>& kernels, const Exact& exact) {
  std::vector<double> rates;
  rates.reserve(kernels.size());
  for (const Textbook& kernel : kernels) rates.push_back(rate("textbook", exact, kernel, 0.02));
  return rate("textbook", exact, kernels[std::max_element(rates.begin(), rates.end()) - rates.begin()]);
}

double textbook_rate(Job job, bool xorwow, const Exact& exact) {
  std::vector<Textbook> kernels = textbook_precise(job, xorwow);
  for (const Textbook& kernel : textbook_fast(job, xorwow)) kernels.push_back(kernel);
  return fastest_rate(kernels, exact);
}

void compare_with_textbook() {
  for (const bool xorwow : {false, true}) {
    heading(xorwow ? "XORWOW, 1e9 a second" : "Philox, 1e9 a second", "mcsim", "Textbook");
    for (const Case& job : cases()) {
      const double ours = our_rate(job, {.generator = xorwow ? mc::Generator::xorwow : mc::Generator::philox});
      const double theirs = job.units / 1e9 * textbook_rate(job.job, xorwow, job.exact);
      row(job.name, ours, theirs, ours / theirs, xorwow ? job.xorwow_target : job.philox_target);
    }
  }
}

void search_launches() {
  heading("Launch plan, Philox, 1e9 a second", "Automatic", "Best found");
  int sms = 0;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  for (const Case& job : cases()) {
    // A shorter run than the table's, since there are many plans.
    const auto samples = static_cast<std::uint64_t>(our_rate(job, {}, 0.02) * 1e9 / job.units * 0.05);
    const auto speed = [&](int block_size, int blocks) {
      mc::Session session;
      const auto run = [&] { job.run(session, {.samples = samples, .block_size = block_size, .blocks = blocks}); };
      run();
      return job.units / 1e9 * static_cast<double>(samples) / median_seconds(1, run);
    };
    const double automatic = speed(0, 0);
    double best = 0;
    std::string plan;
    for (const int block_size : {64, 128, 256, 512}) {
      for (const int threads_per_sm : {512, 1024, 1536, 2048, 8192}) {
        const double found = speed(block_size, threads_per_sm / block_size * sms);
        if (found > best) plan = std::to_string(threads_per_sm / block_size * sms) + " x " + std::to_string(block_size);
        best = std::max(best, found);
      }
    }
    row(job.name + " (" + plan + ")", automatic, best, automatic / best, 0.97);
  }
}

void run_each_once() {
  for (const mc::Generator generator : {mc::Generator::philox, mc::Generator::xorwow}) {
    for (const Case& job : cases()) {
      mc::Session session;
      const double samples = job.job == Job::slab ? 1e8 : 4e9 / job.units;
      job.run(session, {.samples = static_cast<std::uint64_t>(samples), .generator = generator});
    }
  }
}

void xorwow_bias() {
  heading("XORWOW slab, worst of 8 seeds", "Bias", "Std. error");
  mc::Session session;
  const double truth = session.run<float>(Slab{}, {.samples = 5'000'000'000}).mean();
  for (const std::uint64_t length : {1, 16, 64, 256, 1024, 4096}) {
    double bias = 0, error = 0;
    for (std::uint64_t seed = 1; seed <= 8; ++seed) {
      const mc::Result result = session.run<float>(
          Slab{},
          {.samples = 1'000'000'000, .seed = seed, .generator = mc::Generator::xorwow, .samples_per_stream = length});
      bias = std::max(bias, std::abs(result.mean() - truth));
      error = result.error();
    }
    row("samples_per_stream = " + std::to_string(length), bias, error, bias / error, 0);
  }
}

void tally_rate() {
  mc::Session session;
  const double ours = rate("tally", {0.5, 1e-7}, [&](double samples) {
    const mc::Result result = session.run<float>(WeightedTally{}, {.samples = static_cast<std::uint64_t>(samples)});
    const mc::Estimate& bin = result.output("bins").elements[50];
    check("a tally's bin", {samples, bin.mean, bin.error}, {std::erf(0.08 / std::sqrt(2.0)) / 4, 1e-7});
    return answer_of(result);
  });
  heading("Tallies", "mcsim", "Goal");
  row("weighted 100-bin tally, 1e9 scores a second", ours / 1e9, 100, ours / 100e9, 1);
}

void session_latency() {
  mc::Session session;
  const auto time = [&](const std::string& name, const auto& model, double target, std::uint64_t length = 0) {
    mc::Result result;
    const auto run = [&] { result = session.run(model, {.samples = 100'000, .samples_per_stream = length}); };
    run();
    const double microseconds = 1e6 * median_seconds(1001, run);
    check(name, answer_of(result), exact_european<float>);
    row(name, microseconds, 100, 100 / microseconds, target);
  };
  heading("A warm session", "mcsim", "Goal");
  time("100,000 european samples, microseconds", DeclaredEuropean{}, 1);
  time("the built-in model, with delta and vega", mc::models::European<float>{}, 0);
  time("the same with samples_per_stream = 128", mc::models::European<float>{}, 0, 128);
  time("one output, without draws_per_sample", European<float>{}, 0);
}

}  // namespace bench
