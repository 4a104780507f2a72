// Several executors as one.
#include <algorithm>
#include <map>
#include <mutex>

#include "executor.hpp"
#include "parallel.hpp"

namespace mc::detail {
namespace {

class Pool final : public Executor {
 public:
  explicit Pool(std::vector<std::shared_ptr<Executor>> members) : members_(std::move(members)) {}

  void load(const Job& job) override {
    job_ = &job;
    for (const auto& member : members_) member->load(job);
  }

  bool run(const Work& work, std::span<Partial> partials, const std::atomic<bool>& cancel) override {
    // Up to four pieces a member, so long as each fills a device.
    const u64 rounds = std::clamp<u64>(work.streams / width(), 1, 4);
    const u64 size = divide_up<u64>(work.streams, rounds * members_.size());
    TaskQueue queue(divide_up(work.streams, size));
    std::mutex lock;
    std::atomic<bool> finished = true;
    queue.run(members_.size(), [&](std::size_t member) {
      for (std::size_t task = 0; finished && queue.take(task);) {
        const Work piece =
            work.part(task * size, std::min(work.streams, (task + 1) * size), job_->streams.samples_per_stream);
        std::vector<Partial> done = split_off(*job_, partials, work, piece);
        if (!members_[member]->run(piece, done, cancel)) finished = false;
        const std::lock_guard guard(lock);
        rejoin(*job_, partials, work, piece, done);
      }
    });
    return finished;
  }

  RawSamples inspect(std::size_t point, const Streams& streams, const Work& work, std::span<u64> chains,
                     const std::atomic<bool>& cancel) override {
    return members_.front()->inspect(point, streams, work, chains, cancel);
  }

  u64 width() override {
    u64 total = 0;
    for (const auto& member : members_) total += member->width();
    return total;
  }

  u64 enough_chains() override { return members_.front()->enough_chains() * members_.size(); }

  [[nodiscard]] u64 lanes() const override { return members_.front()->lanes(); }

  [[nodiscard]] double nominal_speed() const override {
    return members_.front()->nominal_speed() * static_cast<double>(members_.size());
  }

  Facts facts() override {
    Facts facts = members_.front()->facts();
    std::map<std::string, int> kinds;
    for (const auto& member : members_) ++kinds[member->facts().front().second];
    std::string all;
    for (const auto& [name, count] : kinds) all += (all.empty() ? "" : " and ") + std::to_string(count) + " x " + name;
    facts.front().second = all;
    return facts;
  }

 private:
  std::vector<std::shared_ptr<Executor>> members_;
  const Job* job_ = nullptr;
};

}  // namespace

std::shared_ptr<Executor> make_pool(std::vector<std::shared_ptr<Executor>> members) {
  if (members.size() == 1) return std::move(members.front());
  return std::make_shared<Pool>(std::move(members));
}

std::vector<Partial> split_off(const Job& job, std::span<const Partial> partials, const Work& whole,
                               const Work& piece) {
  std::vector<Partial> parts = fresh_partials(job, partials.size(), piece);
  const u64 before = (piece.first_stream - whole.first_stream) * job.chain_cells().size;
  for (std::size_t point = 0; job.rules.layout.chain && point < parts.size(); ++point)
    std::copy_n(partials[point].chains.data() + before, parts[point].chains.size(), parts[point].chains.data());
  return parts;
}

void rejoin(const Job& job, std::span<Partial> partials, const Work& whole, const Work& piece,
            std::span<const Partial> done) {
  for (std::size_t point = 0; point < done.size(); ++point) {
    partials[point].merge(done[point]);
    if (!job.rules.layout.chain) continue;
    std::ranges::copy(done[point].chains, partials[point].chains.data() +
                                              (piece.first_stream - whole.first_stream) * job.chain_cells().size);
  }
}

}  // namespace mc::detail
