#include <algorithm>

#include "../work/executor.hpp"
#include "../work/parallel.hpp"
#include "census.hpp"

namespace mc::detail {
namespace {

class CpuCensus final : public Census {
 public:
  void generate(const SchemeStreams& streams, u64 first, u32 count, u32 draws) override {
    first_ = first;
    count_ = count;
    words_.resize(std::size_t{count} * draws);
    // Rows lie a power of two apart, so they are written a cache line at a time.
    constexpr u32 piece = 4096, line = 16;
    parallel_for(divide_up(count, piece), threads_, [&](std::size_t task) {
      StreamWalk walk(streams, first + task * piece);
      std::vector<u32> tile(std::size_t{line} * draws);
      for (std::size_t k = task * piece; k < std::min<std::size_t>((task + 1) * piece, count); k += line) {
        const std::size_t width = std::min<std::size_t>(line, count - k);
        for (std::size_t i = 0; i < width; ++i) {
          WordStream stream = walk.next();
          for (std::size_t draw = 0; draw < draws; ++draw) tile[draw * line + i] = stream.next();
        }
        for (std::size_t draw = 0; draw < draws; ++draw) std::copy_n(&tile[draw * line], width, at(draw) + k);
      }
    });
  }

  void take(std::span<const u32> words, u64 first, u32 count) override {
    first_ = first;
    count_ = count;
    words_.assign(words.begin(), words.end());
  }

  std::vector<u32> row(u32 draw) override { return {at(draw), at(draw) + count_}; }

  void count(std::span<DrawCounts> counts) override {
    parallel_for(counts.size(), threads_, [&](std::size_t draw) {
      i64 products[DrawCounts::lag_count]{};
      const auto add = [cells = counts[draw].cells](u32 cell) { ++cells[cell]; };
      for (u32 k = 0; k < count_; ++k) count_word(at(draw), k, count_, add, products);
      for (int i = 0; i < DrawCounts::lag_count; ++i) counts[draw].products[i] += products[i];
    });
  }

  void count(std::span<AlongCounts> counts) override {
    parallel_for(counts.size(), threads_, [&](std::size_t draw) {
      const auto add = [cells = counts[draw].cells](u32 cell) { ++cells[cell]; };
      for (u32 k = 0; k < count_; ++k) count_along(at(draw) + k, count_, low_half(counts.size() - 1 - draw), add);
    });
  }

  void clear_heads(u32 size, u32 passes, u32 pass) override {
    slots_.assign(size, {HeadTable::empty, HeadTable::empty});
    heads_ = {slots_.data(), size, passes, pass};
  }

  void insert_heads() override {
    for (u32 k = 0; k < count_; ++k) heads_.insert(at(0) + k, count_, first_ + k);
  }

  void look_up(Overlaps& found) override {
    std::vector<Overlaps> by_draw(words_.size() / count_ - 2);
    parallel_for(by_draw.size(), threads_, [&](std::size_t draw) {
      Overlaps own;
      for (u32 k = 0; k < count_; ++k) heads_.look_up(at(draw) + k, count_, first_ + k, low_half(draw), own);
      by_draw[draw] = own;
    });
    for (const Overlaps& more : by_draw) found = {found.count + more.count, std::min(found.first, more.first)};
  }

 private:
  u32* at(std::size_t draw) { return words_.data() + draw * count_; }

  std::size_t threads_ = usable_cores();
  u64 first_ = 0;
  u32 count_ = 0;
  std::vector<u32> words_;
  std::vector<HeadTable::Slot> slots_;
  HeadTable heads_{};
};

}  // namespace

std::unique_ptr<Census> make_cpu_census() { return std::make_unique<CpuCensus>(); }

}  // namespace mc::detail
